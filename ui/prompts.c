#include "ui/prompts.h"

#include "lib/i18n.h"
#include "ui/model/format.h"

static struct error *accept_position(void *context, const char *line)
{
	struct ui_context *ui = context;
	const struct pane *pane = workspace_pane(ui->workspace);
	struct position position;

	if (!*skip_spaces(line))
		return NULL;

	struct error *error = position_parse(line, ui->doc->set, &position);

	if (error)
		return error;
	cursor_jump_to_position(ui->cursor, position);
	if (cursor_preview(ui->cursor))
		workspace_show(ui->workspace, TAB_EVENTS);
	else if (!pane->operations->lists_events && pane != ui->workspace->tabs[TAB_TIMELINE])
		workspace_show_cursor(ui->workspace);
	return NULL;
}

const struct prompt_kind position_prompt = {
	.label = N_("Go to: "),
	.hint = N_("A timestamp, @4.13, +1.5ms, -2s, 12:30:01, 90%, #NUMBER or fFRAME."),
	.history = "position",
	.accept = accept_position,
};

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

static void complete_pattern(void *context, struct prompt *prompt)
{
	struct ui_context *ui = context;

	offer_values(ui, prompt);
	offer_fields(ui, prompt);
}

/* After an operator comes a value; anywhere else, a field. */
static void complete_expression(void *context, struct prompt *prompt)
{
	struct ui_context *ui = context;
	const char *line = prompt->line.data;
	size_t at = prompt->word_start;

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

void search_in_pane(struct ui_context *ui, bool backward)
{
	struct pane *pane = workspace_pane(ui->workspace);
	const struct text_search search = { selection_search_finds, ui->selection, backward };
	size_t rows_tried = 0;

	if (!pane->operations->find)
		cursor_search(ui->cursor, backward);
	else if (selection_line(ui->selection, LINE_SEARCH) &&
		 pane->operations->find(pane, &search, &rows_tried))
		return;
	else if (rows_tried)
		workspace_say(ui->workspace, _("not found in the next %s rows"),
			      format_count(rows_tried));
	else
		workspace_complain(ui->workspace, selection_search_failure(ui->selection));
}

static struct error *accept_search(void *context, const char *line)
{
	struct ui_context *ui = context;
	struct error *error = selection_set_line(ui->selection, LINE_SEARCH, line);

	if (!error && *line)
		search_in_pane(ui, false);
	return error;
}

static struct error *accept_grep(void *context, const char *line)
{
	return selection_set_line(((struct ui_context *)context)->selection, LINE_GREP, line);
}

static struct error *accept_where(void *context, const char *line)
{
	return selection_set_line(((struct ui_context *)context)->selection, LINE_WHERE, line);
}

const struct prompt_kind grep_prompt = {
	.label = "&",
	.hint = N_("Show only what matches a regex; !regex hides it. Empty clears, Tab completes."),
	.history = "pattern",
	.accept = accept_grep,
	.complete = complete_pattern,
};

const struct prompt_kind where_prompt = {
	.label = "=",
	.hint = N_("Such as: duration > 5ms && name =~ \"^db_\". Empty clears, Tab completes."),
	.history = "where",
	.accept = accept_where,
	.complete = complete_expression,
};

const struct prompt_kind search_prompt = {
	.label = "/",
	.hint = N_("Search for a regex. Tab completes."),
	.history = "pattern",
	.accept = accept_search,
	.complete = complete_pattern,
};
