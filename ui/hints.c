#include "ui/hints.h"

#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/panes/panes.h"

#define MOST_HINTS 24

struct hint_list {
	struct hint hints[MOST_HINTS + 1];
	size_t count;
};

/* Adds a hint if it @applies, unless its key has one already. */
static void add(struct hint_list *list, bool applies, enum action action, const char *word)
{
	for (size_t i = 0; i < list->count; i++)
		applies &= list->hints[i].action != action;
	if (applies && list->count < MOST_HINTS)
		list->hints[list->count++] = (struct hint){ action, word };
}

/* How to go on with, or take back, what the user has begun. */
static void add_follow_ups(const struct ui_context *ui, struct hint_list *list)
{
	const enum range_state range = selection_range_state(ui->selection);

	add(list, range == RANGE_MARKING, ACTION_RANGE, N_("end the range"));
	add(list, range == RANGE_SET, ACTION_REPORT, N_("report on the range"));
	add(list, selection_line(ui->selection, LINE_SEARCH), ACTION_SEARCH_NEXT, N_("find next"));
	add(list, selection_steps(ui->selection), ACTION_UNDO, N_("undo"));
}

static void add_for_timeline(const struct ui_context *ui, struct hint_list *list)
{
	add(list, true, ACTION_ZOOM_IN, N_("zoom in"));
	add(list, true, ACTION_ZOOM_OUT, N_("zoom out"));
	add(list, true, ACTION_FIT, N_("fit"));
	add(list, true, ACTION_OPEN, N_("go there"));
	add(list, ui->doc->set->clock != CLOCK_KIND_NONE, ACTION_WHY, N_("why"));
	add(list, true, ACTION_PLOT, N_("plot"));
	add(list, ui->doc->whole.has_schedule, ACTION_LANE, N_("add a lane"));
	add(list, true, ACTION_RANGE, N_("select"));
}

static void add_for_event(struct ui_context *ui, const struct event *event, struct hint_list *list)
{
	const struct summary *whole = &ui->doc->whole.summary;
	const bool in_tree = ui->workspace->tab == TAB_TREE;
	const bool is_call = event->kind == EVENT_ENTER || event->kind == EVENT_EXIT;
	const bool has_wakeups = summary_has_role(whole, ROLE_WAKE);
	const bool is_timed = ui->doc->set->clock != CLOCK_KIND_NONE;
	const bool has_children = is_call && !cursor_preview(ui->cursor) &&
				  call_facts_at(ui, cursor_ordinal(ui->cursor)).has_children;

	add(list, in_tree && tree_pane_is_on_group(ui->workspace->tabs[TAB_TREE]), ACTION_OPEN,
	    N_("fold or unfold"));
	add(list, whole->draws, ACTION_NEXT_DRAW, N_("next draw"));
	add(list, ui->doc->set->has_frames, ACTION_NEXT_FRAME, N_("next frame"));
	add(list, event->role == ROLE_DRAW, ACTION_STATE, N_("state"));
	add(list, is_timed && has_children, ACTION_LONGEST_CHILD, N_("longest child"));
	add(list, is_timed && is_call, ACTION_WHY, N_("why"));
	add(list, true, ACTION_OPEN,
	    is_call || event->flags & EVENT_WHOLE_CALL ? N_("arguments") : N_("fields"));
	add(list, has_wakeups && event->role == ROLE_WAKE, ACTION_WAKEE, N_("who is woken"));
	add(list, has_wakeups && !in_tree, ACTION_WAKER, N_("who woke it"));
	add(list, has_wakeups && !in_tree, ACTION_TASKS, N_("who ran"));
	add(list, in_tree && is_call && !has_children && event->depth, ACTION_PARENT, N_("caller"));
	add(list, !in_tree, ACTION_GREP, N_("filter"));
	add(list, true, ACTION_REPORT, N_("totals"));
	add(list, true, ACTION_SEARCH, N_("search"));
	add(list, true, ACTION_GO_TO, N_("go to"));
	add(list, is_call, ACTION_CALLERS, N_("callers"));
	add(list, in_tree && is_call, ACTION_FOCUS, N_("focus"));
	add(list, is_timed && ui->doc->whole.tasks.count > 1, ACTION_STACKS, N_("all stacks"));
	add(list, true, ACTION_RANGE, N_("select"));
}

void hints_draw(struct ui_context *ui, struct pen *pen)
{
	static const struct hint questions[] = { { ACTION_COMMAND, N_("ask") }, { 0 } };
	const struct event *event = cursor_event(ui->cursor);
	struct hint_list list = { 0 };

	add_follow_ups(ui, &list);
	if (ui->workspace->tab == TAB_TIMELINE) {
		add_for_timeline(ui, &list);
	} else if (event) {
		const struct event kept = *event; /* looking up its call uses the reader again */

		add_for_event(ui, &kept, &list);
	}

	/* The way to everything else is never crowded out. */
	const int32_t right = pen_reserve(pen, string_width(action_key(questions->action)) +
						       string_width(_(questions->word)) + 4);

	draw_hints(pen, list.hints);
	pen_release(pen, right);
	pen_string(pen, STYLE_PLAIN, " ");
	draw_hints(pen, questions);
}
