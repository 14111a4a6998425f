#include "ui/reload.h"

#include "ui/openers.h"
#include "ui/panes/timeline/timeline.h"

/* The same event by its number if the trace has only grown, which is known once it is indexed. */
static void carry_cursor_over(const struct ui_context *old, struct cursor *cursor)
{
	const struct event *event = cursor_event(old->cursor);

	if (event && cursor_preview(old->cursor))
		cursor_jump_to_position(
			cursor, (struct position){ .kind = POSITION_TIME, .value = event->time });
	else if (event)
		cursor_jump_to_same_event(
			cursor, event_number(old->doc->set, event, cursor_ordinal(old->cursor)),
			event->time);
}

static void carry_over(const struct ui_context *old, struct ui_context *new)
{
	new->doc->time_mode =
		old->doc->time_mode == TIME_WALL_CLOCK && !new->doc->set->to_unix.known
			? TIME_ABSOLUTE
			: old->doc->time_mode;
	new->doc->time_mode_is_chosen = true;
	new->workspace->last_listing = old->workspace->last_listing;
	new->workspace->tab = old->workspace->tab;
	workspace_say(new->workspace, "%s", _("reloaded"));
	workspace_complain(new->workspace, selection_carry_over(new->selection, old->selection));
	carry_cursor_over(old, new->cursor);
	cursor_copy_jumps(new->cursor, old->cursor);
	timeline_carry_over(new, old);

	/* The comparison is not there yet, and needs no opening. */
	const struct pane *pane = workspace_pane(old->workspace);

	if (pane->command && pane != old->workspace->tabs[TAB_DIFF])
		workspace_complain(new->workspace, run_command_line(new, pane->command));
}

struct browser *browser_reload(struct browser *old)
{
	const struct trace_set *before = old->ui.doc->set;
	struct trace_request requests[LIMIT_TRACES];
	struct trace_set *set;

	for (uint32_t i = 0; i < before->count; i++)
		requests[i] = (struct trace_request){ trace_name(before->members[i].trace),
						      before->members[i].user_shift };

	struct error *error = trace_set_open(requests, before->count, &before->options, &set);

	if (error) {
		workspace_complain(&old->workspace, error);
		return NULL;
	}

	struct browser *new = browser_new(set, old->ui.doc->fold_loops);

	new->maximised = old->maximised;
	new->shows_hints = old->shows_hints;
	carry_over(&old->ui, &new->ui);
	return new;
}
