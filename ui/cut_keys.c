#include "ui/cut_keys.h"

#include "lib/i18n.h"
#include "ui/model/format.h"
#include "ui/openers.h"

static const struct cut_key {
	enum action action;
	enum option_id option;
	const char *message; /* takes the function, and the key that undoes it */
} cut_keys[] = {
	{ ACTION_FOCUS, OPTION_FILTER, N_("only %s and what it calls; %s undoes that") },
	{ ACTION_DROP, OPTION_NOTRACE, N_("dropped %s and what it calls; %s undoes that") },
	{ ACTION_HIDE, OPTION_HIDE, N_("hid %s, and its children moved up; %s undoes that") },
	{ ACTION_CALLERS_GRAPH, OPTION_ROOT, NULL },
};

/* 0 if the selected row has none. */
static uint32_t selected_function(struct ui_context *ui)
{
	struct pane *pane = workspace_pane(ui->workspace);
	const uint32_t name =
		pane->operations->name ? pane->operations->name(pane) : cursor_name(ui->cursor);
	const struct event *event = cursor_event(ui->cursor);

	return event && event->name == name && !event_callee(event) ? 0 : name;
}

/* The nearest event that is kept may well be another task's, which is not where the user was. */
static void stay_in_task(struct ui_context *ui)
{
	const struct event *event = cursor_indexed_event(ui->cursor);
	struct matches *shown = selection_shown(ui->selection);
	const uint64_t at = cursor_ordinal(ui->cursor);
	uint64_t nearest;

	if (!event || !shown)
		return;

	const uint32_t task = event->task;
	const int64_t deadline = ui->doc->turn.deadline;
	enum found found = matches_find(shown, task, at, ORDINAL_NONE, false, deadline, &nearest);

	if (found == FOUND_NONE)
		found = matches_find(shown, task, 0, at, true, deadline, &nearest);
	if (found == FOUND)
		cursor_move_to(ui->cursor, nearest);
}

/* A further -F would keep more calls, and the key is to keep fewer: so it replaces those before. */
static void cut(struct ui_context *ui, const struct cut_key *key, uint32_t function,
		const char *pattern)
{
	struct selection_step step = step_copy(selection_step(ui->selection),
					       key->action == ACTION_FOCUS ? TAKES(FILTER) : 0);

	step_add(&step, key->option, pattern);

	struct error *error = selection_push(ui->selection, step);

	if (error) {
		workspace_complain(ui->workspace, error);
		return;
	}
	stay_in_task(ui);
	workspace_say(ui->workspace, _(key->message), format_name(ui->doc, function),
		      action_key(ACTION_UNDO));
}

static void graph_callers(struct ui_context *ui, const char *pattern)
{
	struct text line = { 0 };

	text_string(&line, "graph --callers --root");
	word_append(pattern, &line);
	workspace_complain(ui->workspace, run_command_line(ui, text_terminate(&line)));
	text_free(&line);
}

bool cut_keys_act(struct ui_context *ui, enum action action)
{
	const struct cut_key *key = cut_keys;

	while (key < cut_keys + COUNT_OF(cut_keys) && key->action != action)
		key++;
	if (key == cut_keys + COUNT_OF(cut_keys))
		return false;

	const uint32_t function = selected_function(ui);
	struct text pattern = { 0 };

	if (!function) {
		workspace_say(ui->workspace, "%s", _("select a call or a function first"));
		return true;
	}
	function_pattern_quote(catalog_name(ui->doc->set->catalog, function), &pattern);
	if (action == ACTION_CALLERS_GRAPH)
		graph_callers(ui, text_terminate(&pattern));
	else
		cut(ui, key, function, text_terminate(&pattern));
	text_free(&pattern);
	return true;
}
