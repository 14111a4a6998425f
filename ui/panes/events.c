/* Every event, in the merged order. */
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/panes/panes.h"
#include "ui/widgets/pager.h"

#define MOST_INDENT 24

struct events_pane {
	struct pane pane;
	struct pager pager; /* in a preview, its ordinals are places in that */
	bool previewing;
};

static enum found step(struct pager *pager, struct row *row, bool backward)
{
	struct ui_context *ui = CONTAINER_OF(pager, struct events_pane, pager)->pane.ui;
	uint64_t next = row->ordinal + (backward ? (uint64_t)-1 : 1);
	enum found found;

	if (!cursor_preview(ui->cursor))
		found = selection_find_shown(ui->selection, row->ordinal + !backward, backward,
					     &next);
	else if (next < cursor_preview(ui->cursor)->slice.events.count)
		found = FOUND;
	else
		found = FOUND_NONE;
	if (found == FOUND)
		row->ordinal = next;
	return found;
}

static void follow_cursor(struct events_pane *events)
{
	const struct ui_context *ui = events->pane.ui;
	const struct row row = { .ordinal = cursor_preview(ui->cursor)
						    ? cursor_preview(ui->cursor)->at
						    : cursor_ordinal(ui->cursor) };

	/* The same event under another number stays where it is on the screen. */
	if (events->previewing)
		events->pager.selected = row;
	else if (!same_row(&row, &events->pager.selected))
		pager_select(&events->pager, row);
	events->previewing = cursor_preview(ui->cursor);
}

static void draw_row(struct events_pane *events, const struct row_columns *columns,
		     uint64_t ordinal, struct pen *pen)
{
	struct ui_context *ui = events->pane.ui;
	const bool previewing = cursor_preview(ui->cursor);
	const struct event *event =
		previewing ? &cursor_preview(ui->cursor)->slice.events.items[ordinal]
			   : event_at(&ui->doc->reader, ordinal);
	struct call_facts facts = { .duration = event ? event->duration : DURATION_UNKNOWN,
				    .may_end = previewing };

	if (!event)
		return;
	facts.may_end &= event_bounds_call(event);
	if (!previewing && columns->duration && event->kind == EVENT_ENTER && event->duration < 0) {
		facts = call_facts_at(ui, ordinal);
		event = event_at(&ui->doc->reader, ordinal);
	}
	draw_columns(ui, pen, columns, event, previewing ? ORDINAL_NONE : ordinal, &facts);
	pen->skip = pen->capture ? 0 : events->pager.sideways;
	/* Indentation helps only where most events are calls; elsewhere it is noise. */
	if (ui->doc->set->opens_on_calls && !previewing) {
		pen_repeat(pen, STYLE_PLAIN, " ",
			   MIN(event->depth, MIN(MOST_INDENT, pen_room(pen) / 4)));
		pen_string(pen, STYLE_FAINT,
			   event->flags & EVENT_WHOLE_CALL ? ""
			   : event->kind == EVENT_ENTER	   ? "> "
			   : event->kind == EVENT_EXIT	   ? "< "
							   : "  ");
	}
	draw_event(ui, pen, event);
	if (event_bounds_call(event) && event->function != event->name && event->function &&
	    !(event->flags & (EVENT_WAIT | EVENT_WHOLE_CALL)))
		pen_printf(pen, STYLE_FAINT, "  %s", format_name(ui->doc, event->function));
}

static void draw(struct pane *pane)
{
	struct events_pane *events = (struct events_pane *)pane;
	struct ui_context *ui = pane->ui;
	struct pager *pager = &events->pager;
	const struct row_columns columns = row_columns_for(ui, pane->area.width, true);

	if (!cursor_preview(ui->cursor) && draw_if_no_event(ui, pane->area))
		return;
	follow_cursor(events);
	pager_lay_out(pager, pane->area.height);
	ui->doc->turn.wants_another |= pager->incomplete;

	const bool hidden = !cursor_preview(ui->cursor) &&
			    !selection_shows(ui->selection, cursor_ordinal(ui->cursor));

	if (hidden && pager->rows.count == 1) {
		draw_no_matches(pane->area, !pager->incomplete);
		return;
	}
	for (size_t i = 0; i < pager->rows.count; i++) {
		struct pen pen = pen_in(pane->area, (int32_t)i);
		const bool selected = (int32_t)i == pager->offset;
		const char *note = selected && hidden ? _("(filtered out)") : "";
		const int32_t right = pen_reserve(&pen, string_width(note));

		pen.cover = selected ? STYLE_SELECTED : STYLE_PLAIN;
		draw_row(events, &columns, pager->rows.items[i].ordinal, &pen);
		pen_release(&pen, right);
		pen_string(&pen, STYLE_PLAIN, note);
	}
}

static void move_by_rows(struct events_pane *events, enum action action)
{
	struct ui_context *ui = events->pane.ui;
	const uint64_t before = events->pager.selected.ordinal;
	const enum found found = pager_move(&events->pager, action);

	if (cursor_preview(ui->cursor))
		cursor_move_in_preview(ui->cursor,
				       (int64_t)(events->pager.selected.ordinal - before));
	else if (found == FOUND)
		cursor_move_to(ui->cursor, events->pager.selected.ordinal);
	else if (found == FOUND_PENDING)
		cursor_retry_later(ui->cursor, action);
}

static bool act(struct pane *pane, enum action action)
{
	struct events_pane *events = (struct events_pane *)pane;
	struct ui_context *ui = pane->ui;

	if (!cursor_event(ui->cursor))
		return false;
	follow_cursor(events);
	switch (action) {
	case ACTION_DOWN:
	case ACTION_UP:
	case ACTION_PAGE_DOWN:
	case ACTION_PAGE_UP:
		move_by_rows(events, action);
		return true;
	case ACTION_LEFT:
	case ACTION_RIGHT:
		pager_move_sideways(&events->pager, action == ACTION_LEFT);
		return true;
	default:
		return false;
	}
}

static bool mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x)
{
	struct events_pane *events = (struct events_pane *)pane;
	struct ui_context *ui = pane->ui;

	(void)x;
	if (kind != INPUT_CLICK || (size_t)y >= events->pager.rows.count)
		return false;
	if (cursor_preview(ui->cursor))
		cursor_move_in_preview(ui->cursor, y - events->pager.offset);
	else if (y == events->pager.offset)
		workspace_push(ui->workspace, inspector_pane_new(ui, false));
	else
		cursor_move_to(ui->cursor, events->pager.rows.items[y].ordinal);
	events->pager.offset = y;
	return true;
}

static void free_members(struct pane *pane)
{
	pager_free(&((struct events_pane *)pane)->pager);
}

struct pane *events_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = mouse,
		.lists_events = true,
	};
	struct events_pane *events = pane_new(ui, &operations, sizeof(*events));

	events->pager.step = step;
	return &events->pane;
}
