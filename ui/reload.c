#include "ui/reload.h"

#include "ui/openers.h"

/* If the same event is not indexed yet, its number counts, as long as that has the same time. */
static void carry_cursor_over(const struct ui_context *old, struct ui_context *new)
{
	const uint64_t same =
		cursor_preview(old->cursor)
			? ORDINAL_NONE
			: document_same_event(new->doc, old->doc, cursor_ordinal(old->cursor));
	const struct event *event = cursor_event(old->cursor),
			   *found = event_at(&new->doc->reader, same);
	struct cursor *cursor = new->cursor;

	if (event && found)
		cursor_jump_to_same_event(cursor, event_number(new->doc->set, found, same),
					  found->time);
	else if (event && cursor_preview(old->cursor))
		cursor_jump_to_position(
			cursor, (struct position){ .kind = POSITION_TIME, .value = event->time });
	else if (event)
		cursor_jump_to_same_event(
			cursor, event_number(old->doc->set, event, cursor_ordinal(old->cursor)),
			event->time);
}

static void carry_pane_over(struct pane *pane, const struct pane *old)
{
	if (pane->operations == old->operations && pane->operations->carry_over)
		pane->operations->carry_over(pane, old);
}

static void carry_over(const struct ui_context *old, struct ui_context *new, bool at_end)
{
	document_carry_over(new->doc, old->doc);
	new->workspace->last_listing = old->workspace->last_listing;
	new->workspace->tab = old->workspace->tab;
	workspace_complain(new->workspace, selection_carry_over(new->selection, old->selection));
	if (at_end)
		cursor_jump_to_end(new->cursor);
	else
		carry_cursor_over(old, new);
	cursor_copy_jumps(new->cursor, old->cursor);
	bookmarks_carry_over(cursor_bookmarks(new->cursor), cursor_bookmarks(old->cursor));
	for (enum tab tab = 0; tab < TAB_DIFF; tab++)
		carry_pane_over(new->workspace->tabs[tab], old->workspace->tabs[tab]);

	/* The comparison is not there yet, and needs no opening. */
	const struct pane *pane = workspace_pane(old->workspace);

	if (pane->command && pane != old->workspace->tabs[TAB_DIFF] &&
	    (old->workspace->overlays.count || !pane->operations->carry_over)) {
		workspace_complain(new->workspace, run_command_line(new, pane->command));
		carry_pane_over(workspace_pane(new->workspace), pane);
	}
}

struct browser *browser_succeed(struct browser *old, struct edition next, bool at_end)
{
	struct browser *new = browser_new(next, old->ui.doc->fold_loops);

	new->maximised = old->maximised;
	new->shows_hints = old->shows_hints;
	carry_over(&old->ui, &new->ui, at_end);
	return new;
}

struct browser *browser_reload(struct browser *old)
{
	const struct document *doc = old->ui.doc;
	struct edition next = { 0 };
	struct error *error = trace_set_open_again(doc->set, &doc->set->options, &next.set);

	if (!error)
		next.index =
			index_open(next.set, &(struct index_options){ .shows_start = true,
								      .earlier = doc->index,
								      .failure = &error,
								      .notify = terminal_wake });
	if (error) {
		edition_close(&next);
		workspace_complain(&old->workspace, error);
		return NULL;
	}

	struct browser *new = browser_succeed(old, next, false);

	if (!new->workspace.message)
		workspace_say(&new->workspace, "%s", _("reloaded"));
	return new;
}
