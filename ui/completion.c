#include "ui/completion.h"

#include "index/request/words.h"
#include "index/spans/kind.h"
#include "lib/i18n.h"
#include "ui/draw/columns.h"
#include "ui/model/format.h"
#include "ui/openers.h"
#include "ui/panes/timeline/timeline.h"

static void offer_names(struct ui_context *ui, struct prompt *prompt)
{
	for (uint32_t name = 1; name < ui->doc->set->catalog->name_count; name++) {
		if (name_filter_has(&ui->doc->whole.summary.names, name))
			prompt_offer(prompt, catalog_name(ui->doc->set->catalog, name)->text);
	}
}

static void offer_fields(struct ui_context *ui, struct prompt *prompt)
{
	const struct field_names *field_names = selection_field_names(ui->selection);

	for (size_t i = 0; i < field_names->fields.count; i++)
		prompt_offer(prompt, field_names->fields.items[i]);
}

static void offer_values(struct ui_context *ui, struct prompt *prompt)
{
	const struct field_names *field_names = selection_field_names(ui->selection);

	offer_names(ui, prompt);
	for (size_t i = 0; i < field_names->labels.count; i++)
		prompt_offer(prompt, field_names->labels.items[i]);
}

void complete_pattern(void *context, struct prompt *prompt)
{
	struct ui_context *ui = context;

	offer_values(ui, prompt);
	offer_fields(ui, prompt);
}

/* The expression begins at byte @start of the line. */
static void offer_in_expression(struct ui_context *ui, struct prompt *prompt, size_t start)
{
	const char *line = prompt->line.data + start;
	size_t at = prompt->word_start - start;

	while (at && strchr(" \"'^", line[at - 1]))
		at--;
	if (at && (strchr("=~<>", line[at - 1]) ||
		   (line[at - 1] == '&' && (at < 2 || line[at - 2] != '&')))) {
		offer_values(ui, prompt);
		return;
	}
	for (const char *const *word = field_builtins; *word; word++)
		prompt_offer(prompt, *word);
	offer_fields(ui, prompt);
}

void complete_expression(void *context, struct prompt *prompt)
{
	offer_in_expression(context, prompt, 0);
}

/* What the words before the one at the caret say. */
struct line_so_far {
	const struct command *command;
	bool has_operand;
	const struct option_row *wants_value; /* or NULL */
};

/* The option in @word that takes a value, or NULL. *@value is that value if the word holds it. */
static const struct option_row *valued_option(const char *word, const char **value)
{
	const struct option_row *const end = option_rows + OPTION_ID_COUNT;
	const size_t length = strcspn(word, "=");

	*value = NULL;
	if (!strncmp(word, "--", 2)) {
		*value = word[length] ? word + length + 1 : NULL;
		for (const struct option_row *row = option_rows; row < end; row++) {
			if (row->argument && strlen(row->name) == length - 2 &&
			    !strncmp(row->name, word + 2, length - 2))
				return row;
		}
		return NULL;
	}
	for (const char *letter = word + 1; *word == '-' && *letter; letter++) {
		*value = letter[1] ? letter + 1 : NULL;
		for (const struct option_row *row = option_rows; row < end; row++) {
			if (row->argument && row->letter == *letter)
				return row;
		}
	}
	return NULL;
}

static struct line_so_far read_words(const struct typed_words *words)
{
	struct line_so_far line = { .command = &commands[COMMAND_BROWSE] };

	for (size_t i = 0; i + words->ends_in_word < words->list.count; i++) {
		const char *word = words->list.items[i].text, *value;

		if (line.wants_value) {
			line.wants_value = NULL;
		} else if (*word == '-') {
			line.wants_value = valued_option(word, &value);
			line.wants_value = value ? NULL : line.wants_value;
		} else if (!line.has_operand && (i || strcmp(word, PACKAGE) != 0)) {
			line.has_operand = true;
			line.command = command_find(word) ? command_find(word) : line.command;
		}
	}
	return line;
}

static void offer_commands(const struct ui_context *ui, struct prompt *prompt)
{
	for (enum command_id id = 0; id < COMMAND_ID_COUNT; id++) {
		if (command_opens(&commands[id]))
			prompt_offer_described(prompt, commands[id].name, _(commands[id].purpose));
	}
	for (const struct view_command *command = view_commands; command->run; command++)
		prompt_offer_described(prompt, action_rows[command->action].name,
				       _(action_rows[command->action].help));
	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		const struct action_row *row = &action_rows[ACTION_EVENTS + tab];

		if (ui->workspace->tabs[tab] && !command_find(row->name))
			prompt_offer_described(prompt, row->name,
					       format_string(_("turn to this pane, as %s does"),
							     action_key(ACTION_EVENTS + tab)));
	}
}

static void offer_options(const struct command *command, struct prompt *prompt)
{
	for (enum option_id id = 0; id < OPTION_ID_COUNT; id++) {
		const struct option_row *row = &option_rows[id];

		if (command_line_options(command) >> id & 1)
			prompt_offer_described(
				prompt, format_string("--%s", row->name),
				format_string("%-2s  %s",
					      row->letter ? format_string("-%c", row->letter) : "",
					      _(row->help)));
	}
}

/* Outside quotes, a name's blanks and quotes get a backslash. */
static void offer_functions(struct ui_context *ui, struct prompt *prompt, bool quoted)
{
	struct text word = { 0 };

	for (uint32_t name = 1; name < ui->doc->set->catalog->name_count; name++) {
		if (!name_filter_has(&ui->doc->whole.summary.names, name))
			continue;
		word.length = 0;
		for (const char *at = format_name(ui->doc, name); *at; at++) {
			text_repeat(&word, '\\', !quoted && strchr(" '\"\\", *at));
			text_char(&word, *at);
		}
		prompt_offer(prompt, text_terminate(&word));
	}
	text_free(&word);
}

static void offer_span_kinds(struct ui_context *ui, struct prompt *prompt)
{
	struct span_kinds list = { 0 };

	error_free(span_kinds_list(&list));
	if (ui->doc->progress.complete)
		span_kinds_narrow(&list, ui->doc->index);
	for (size_t i = 0; i < list.kinds.count; i++)
		prompt_offer(prompt, list.kinds.items[i]->name);
	span_kinds_free(&list);
}

void complete_plot(void *context, struct prompt *prompt)
{
	const char *line = text_terminate(&prompt->line);
	size_t start = prompt->at;

	while (start && line[start - 1] != ' ')
		start--;
	if (line[start] == '-') {
		prompt->word_start = start;
		prompt_offer_described(prompt, "--by", _("a line for each value of these keys"));
		prompt_offer_described(prompt, "--per-frame", _("the sum over each frame"));
		return;
	}
	timeline_offer_plots(context, prompt);
	offer_in_expression(context, prompt, prompt->word_start);
}

void complete_columns(void *context, struct prompt *prompt)
{
	const char *line = text_terminate(&prompt->line);

	prompt->word_start +=
		MIN(strspn(line + prompt->word_start, "+-"), prompt->at - prompt->word_start);
	for (const char *const *name = column_names; *name; name++) {
		if (field_kind_of(*name) == FIELD_OWN)
			prompt_offer(prompt, *name);
	}
	offer_in_expression(context, prompt, prompt->word_start);
}

void complete_lane(void *context, struct prompt *prompt)
{
	offer_span_kinds(context, prompt);
	if (!prompt->offers.count && prompt->word_start < prompt->at)
		offer_names(context, prompt);
}

/* What a value is follows from what the usage calls it. It begins at byte @start of the line. */
static void offer_value(struct ui_context *ui, struct prompt *prompt,
			const struct line_so_far *line, size_t start, bool quoted)
{
	const char *kind = line->wants_value->argument;

	prompt->word_start = MAX(prompt->word_start, start);
	if (!strcmp(kind, "REGEX")) {
		complete_pattern(ui, prompt);
	} else if (!strcmp(kind, "EXPR") || !strcmp(kind, "VALUE") || !strncmp(kind, "KEY", 3)) {
		offer_in_expression(ui, prompt, start);
	} else if (!strcmp(kind, "F") || !strncmp(kind, "FUNC", 4)) {
		prompt->word_start = start;
		offer_functions(ui, prompt, quoted);
	} else if (!strcmp(kind, "KIND")) {
		offer_span_kinds(ui, prompt);
	} else if (!strcmp(kind, "FORMAT")) {
		for (const char *const *format = line->command->formats; format && *format;
		     format++)
			prompt_offer(prompt, *format);
	}
}

void complete_command_line(void *context, struct prompt *prompt)
{
	static void (*const completers[ACTION_COUNT])(void *, struct prompt *) = {
		[ACTION_PLOT] = complete_plot,
		[ACTION_LANE] = complete_lane,
		[ACTION_COLUMNS] = complete_columns,
	};
	char *typed = xstrndup(prompt->line.data, prompt->at);
	struct typed_words words;

	error_free(words_split(typed, &words));

	struct line_so_far line = read_words(&words);
	const char *word = words.ends_in_word ? words.list.items[words.list.count - 1].text : "";
	const char *value = word;

	if (!line.wants_value) {
		line.wants_value = valued_option(word, &value);
		line.wants_value = value ? line.wants_value : NULL;
	}
	if (view_command_of(typed) && words.list.count > words.ends_in_word)
		completers[view_command_of(typed)->action](context, prompt);
	else if (line.wants_value)
		offer_value(context, prompt, &line,
			    *value ? (size_t)words_column(&words, value) : prompt->at,
			    words.open_quote);
	else if (*word == '-' || line.has_operand)
		offer_options(line.command, prompt);
	else
		offer_commands(context, prompt);
	words_free(&words);
	free(typed);
}
