#include "ui/prompts.h"

#include "lib/i18n.h"
#include "ui/completion.h"
#include "ui/draw/column_choice.h"
#include "ui/examples.h"
#include "ui/model/format.h"
#include "ui/openers.h"
#include "ui/panes/timeline/timeline.h"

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

static struct error *accept_command_line(void *context, const char *line)
{
	return run_command_line(context, line);
}

const struct prompt_kind command_prompt = {
	.label = ":",
	.hint = N_("A command line without its trace. Down picks an example, Tab completes."),
	.history = "command",
	.accept = accept_command_line,
	.complete = complete_command_line,
	.propose = propose_command_lines,
};

static struct error *accept_plot(void *context, const char *line)
{
	return *skip_spaces(line) ? timeline_add_plot(context, line) : NULL;
}

static struct error *accept_lane(void *context, const char *line)
{
	return *skip_spaces(line) ? timeline_add_lane(context, line) : NULL;
}

const struct prompt_kind plot_prompt = {
	.label = N_("Plot: "),
	.hint = N_("A number or expression, then perhaps --by KEY or --per-frame. Tab completes."),
	.history = "plot",
	.accept = accept_plot,
	.complete = complete_plot,
};

const struct prompt_kind lane_prompt = {
	.label = N_("Lane: "),
	.hint = N_("A kind of span, such as runnable, or BEGIN..END:KEY. Tab lists them."),
	.history = "lane",
	.accept = accept_lane,
	.complete = complete_lane,
};

static struct error *accept_columns(void *context, const char *line)
{
	return columns_choose(context, line);
}

void columns_prompt_open(struct ui_context *ui)
{
	static const struct prompt_kind kind = {
		.label = N_("Columns: "),
		.hint = N_("Fields or expressions, with commas. Empty for the usual ones, Tab "
			   "completes."),
		.history = "columns",
		.accept = accept_columns,
		.complete = complete_columns,
	};
	struct text list = { 0 };

	columns_describe(ui, &list);
	prompt_open(&ui->workspace->prompt, &kind, ui, text_terminate(&list));
	text_free(&list);
}
