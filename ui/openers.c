#include "ui/openers.h"

#include "index/request/cut_options.h"
#include "index/request/question.h"
#include "index/request/words.h"
#include "lib/i18n.h"
#include "ui/browser.h"
#include "ui/draw/column_choice.h"
#include "ui/panes/graphics/graphics.h"
#include "ui/panes/panes.h"
#include "ui/panes/table/table.h"
#include "ui/panes/timeline/timeline.h"
#include "ui/panes/why.h"
#include "ui/save.h"

/* These say how the program starts. */
#define START_OPTIONS                                                                              \
	(TAKES(DATA) | TAKES(SHIFT) | TAKES(SYSROOT) | TAKES(FRAME_END) | TAKES(ASCII) |           \
	 TAKES(OPEN) | TAKES(FOLLOW) | TAKES(VERSION))

static struct error *open_nothing(struct ui_context *ui, const struct options *options)
{
	(void)ui;
	(void)options;
	return NULL;
}

static struct error *open_events(struct ui_context *ui, const struct options *options)
{
	if (options->values[OPTION_SPANS])
		return spans_pane_open(ui, options);
	workspace_show(ui->workspace, TAB_EVENTS);
	return NULL;
}

static struct error *open_report(struct ui_context *ui, const struct options *options)
{
	enum report_figure order;

	if (question_wants_groups(options))
		return table_pane_open(ui, options);

	struct error *error = question_report_order(options, &order);

	if (error)
		return error;
	workspace_show(ui->workspace, TAB_REPORT);
	if (options->values[OPTION_SORT])
		report_pane_sort(workspace_pane(ui->workspace), order);
	return NULL;
}

static struct error *open_graph(struct ui_context *ui, const struct options *options)
{
	struct graph_root root;
	struct error *error = graph_root_compile(options, &root);

	if (!error && root.functions.patterns.count)
		workspace_push(ui->workspace, rooted_graph_pane_new(ui, root));
	else if (!error)
		workspace_show(ui->workspace, TAB_GRAPH);
	return error;
}

static struct error *open_stacks(struct ui_context *ui, const struct options *options)
{
	(void)options;
	workspace_push(ui->workspace, stacks_pane_new(ui));
	return NULL;
}

static struct error *open_state(struct ui_context *ui, const struct options *options)
{
	(void)options;
	return state_pane_open(ui);
}

static struct error *open_info(struct ui_context *ui, const struct options *options)
{
	(void)options;
	workspace_push(ui->workspace, info_pane_new(ui));
	return NULL;
}

static struct error *open_export(struct ui_context *ui, const struct options *options)
{
	struct span_kind *spans;
	struct error *error = question_span_kind(options, &spans);

	if (error)
		return error;
	return saver_export_as(CONTAINER_OF(ui, struct browser, ui)->saver,
			       strcmp(options->format, "folded") != 0 ? EXPORT_CHROME
								      : EXPORT_FOLDED,
			       spans, options->values[OPTION_OUTPUT]);
}

static struct error *open_comparison(struct ui_context *ui, const struct options *options)
{
	if (options->values[OPTION_CALLS] || options->values[OPTION_FRAMES])
		return calls_pane_open(ui, options);
	if (!ui->workspace->tabs[TAB_DIFF])
		return error_new("%s", _("there is no second run; start 'tracenav diff OLD NEW'"));
	workspace_show(ui->workspace, TAB_DIFF);
	return NULL;
}

/*
 * What each command does in the browser. Its SELECTION is in force by then, and the cursor is on
 * its way to --at. @options last only for the call. Return an error before changing anything, and
 * through option_error() if a value is at fault.
 */
// clang-format off
static struct error *(*const openers[COMMAND_ID_COUNT])(struct ui_context *ui,
							const struct options *options) = {
	[COMMAND_BROWSE] = open_nothing,
	[COMMAND_DUMP] = open_events,
	[COMMAND_REPORT] = open_report,
	[COMMAND_GRAPH] = open_graph,
	[COMMAND_WHY] = why_pane_open,
	[COMMAND_STACKS] = open_stacks,
	[COMMAND_STATE] = open_state,
	[COMMAND_INFO] = open_info,
	[COMMAND_EXPORT] = open_export,
	[COMMAND_DIFF] = open_comparison,
};
// clang-format on

bool command_opens(const struct command *command)
{
	return openers[command_id(command)];
}

uint64_t command_line_options(const struct command *command)
{
	return (command->options | TAKES(HELP)) & ~START_OPTIONS;
}

enum tab tab_named(const char *word)
{
	enum tab tab = 0;

	while (tab < TAB_COUNT && strcmp(word, action_rows[ACTION_EVENTS + tab].name) != 0)
		tab++;
	return tab;
}

/* Sets *@tab if the one operand is a pane's name. */
static struct error *check_words(const struct options *options, enum tab *tab)
{
	const bool has_command = options->command != &commands[COMMAND_BROWSE];

	for (size_t i = 0; i < options->traces.count; i++) {
		const char *word = options->traces.items[i].path;

		if (i || has_command)
			return options_error_at(options, word,
						error_new(_("'%s' is one word too many; quote a "
							    "value that has blanks"),
							  word));
		if ((*tab = tab_named(word)) == TAB_COUNT)
			return options_error_at(
				options, word,
				error_new(_("'%s' is no command or pane; Tab lists them"), word));
	}
	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if (START_OPTIONS >> value->id & 1)
			return options_error_at(options, value->word,
						error_new(_("--%s works only when tracenav starts"),
							  option_rows[value->id].name));
	}
	return command_opens(options->command)
		       ? NULL
		       : error_new(_("'%s' is not for the browser"), options->command->name);
}

/* Notes in an opened pane the command and options that say what it shows, for `Y` to copy. */
static void note_command(struct pane *pane, const struct options *options)
{
	const uint64_t left_out = TAKES_SELECTION | TAKES(AT) | TAKES(FORMAT) | TAKES(COUNT);
	const struct selection_step given = { .values = { options->given.items,
							  options->given.count, 0 } };
	struct text words = { 0 };

	text_string(&words, options->command->name);
	step_append_words(&given, ~left_out | own_selection_options(options), &words);
	free(pane->command);
	pane->command = text_take(&words);
}

/* Applies the SELECTION among @options, but for what the command's pane keeps to itself. */
static struct error *apply_selection(struct ui_context *ui, const struct options *options)
{
	const uint64_t own = own_selection_options(options);
	struct options shared = *options;

	memset(&shared.given, 0, sizeof(shared.given));
	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if (own >> value->id & 1)
			shared.values[value->id] = NULL;
		else
			*ARRAY_ADD(&shared.given) = *value;
	}

	struct error *error = selection_apply(ui->selection, &shared);

	free(shared.given.items);
	return error;
}

static struct error *carry_out(struct ui_context *ui, const struct options *options)
{
	const enum command_id id = command_id(options->command);
	const size_t steps = selection_steps(ui->selection);
	enum tab tab = TAB_COUNT;
	struct position at;
	struct error *error = check_words(options, &tab);

	if (!error && options->values[OPTION_AT])
		error = option_error(options, OPTION_AT,
				     position_parse(options->values[OPTION_AT], ui->doc->set, &at));
	if (error || (error = apply_selection(ui, options)))
		return error;
	if (options->values[OPTION_AT])
		cursor_jump_to_position(ui->cursor, at);
	else if (step_value(selection_step(ui->selection), OPTION_FROM) &&
		 options->values[OPTION_FROM])
		cursor_jump_from_start(ui->cursor, selection_request(ui->selection)->from);
	if ((error = openers[id](ui, options))) {
		if (options->values[OPTION_AT] || options->values[OPTION_FROM])
			cursor_jump_back(ui->cursor);
		if (selection_steps(ui->selection) > steps)
			selection_undo(ui->selection);
		return error;
	}
	if (tab != TAB_COUNT)
		workspace_show(ui->workspace, tab);
	else if (id != COMMAND_BROWSE && id != COMMAND_EXPORT)
		note_command(workspace_pane(ui->workspace), options);
	return NULL;
}

const struct view_command view_commands[] = {
	{ ACTION_PLOT, timeline_add_plot },
	{ ACTION_LANE, timeline_add_lane },
	{ ACTION_COLUMNS, columns_choose },
	{ 0 },
};

const struct view_command *view_command_of(const char *line)
{
	const char *word = skip_spaces(line);
	const size_t length = strcspn(word, " \t");

	for (const struct view_command *command = view_commands; command->run; command++) {
		const char *name = action_rows[command->action].name;

		if (strlen(name) == length && !strncmp(word, name, length))
			return command;
	}
	return NULL;
}

static struct error *run_view_command(struct ui_context *ui, const struct view_command *command,
				      const char *line)
{
	const char *rest = skip_spaces(line) + strlen(action_rows[command->action].name);
	struct error *error = command->run(ui, rest);

	if (error && error->column >= 0)
		error->column += (int32_t)(rest - line);
	return error;
}

struct error *run_command_line(struct ui_context *ui, const char *line)
{
	if (view_command_of(line))
		return run_view_command(ui, view_command_of(line), line);

	struct typed_words words;
	struct options options = { 0 };
	struct error *error = words_split(line, &words);

	if (!error)
		error = options_parse_typed(&options, &words);
	if (!error && options.values[OPTION_HELP])
		workspace_push(ui->workspace, command_help_pane_new(ui, options.command));
	else if (!error)
		error = carry_out(ui, &options);
	options_free(&options);
	words_free(&words);
	return error;
}
