/* Every event, in the merged order. */
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/listing.h"
#include "ui/model/row_settings.h"
#include "ui/panes/panes.h"

#define MOST_INDENT 24

struct events_pane {
	struct pane pane;
	struct pager pager; /* in a preview, its ordinals are places in that */
	struct listing listing;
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

static void draw_row(struct events_pane *events, struct row_columns *columns, uint64_t ordinal,
		     struct pen *pen)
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
	if (!previewing && row_columns_find(columns, SHOWS_DURATION) &&
	    event->kind == EVENT_ENTER && event->duration < 0) {
		facts = call_facts_at(ui, ordinal);
		event = event_at(&ui->doc->reader, ordinal);
	}
	draw_columns(ui, pen, columns, event, previewing ? ORDINAL_NONE : ordinal, &facts);
	pen->skip = pen->capture || row_settings_wrap() ? 0 : events->pager.sideways;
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
	draw_event_and_function(ui, pen, event);
}

static int32_t lines_of(struct pager *pager, const struct row *row, int32_t most)
{
	struct events_pane *events = CONTAINER_OF(pager, struct events_pane, pager);
	struct row_columns columns = events->listing.columns;
	struct pen pen = pen_in(events->pane.area, 0);

	pen.is_dry = true;
	listing_wrap(&pen, most);
	draw_row(events, &columns, row->ordinal, &pen);
	return most - pen.more_lines;
}

/* Returns where the rows go. */
static struct rect lay_out(struct events_pane *events)
{
	struct listing *listing = &events->listing;
	struct pager *pager = &events->pager;
	const struct rect area = events->pane.area;

	pager->lines_of = row_settings_wrap() ? lines_of : NULL;
	listing_update(listing, events->pane.ui, area.width);
	pager_lay_out(pager, listing_rows_area(listing, area).height);
	if (listing_fit(listing, events->pane.ui, pager, area.width, 0, 0))
		pager_lay_out(pager, listing_rows_area(listing, area).height);
	return listing_rows_area(listing, area);
}

static void draw(struct pane *pane)
{
	struct events_pane *events = (struct events_pane *)pane;
	struct ui_context *ui = pane->ui;
	struct pager *pager = &events->pager;

	if (!cursor_preview(ui->cursor) && draw_if_no_event(ui, pane->area))
		return;
	follow_cursor(events);

	const struct rect area = lay_out(events);

	ui->doc->turn.wants_another |= pager->incomplete;

	const bool hidden = !cursor_preview(ui->cursor) &&
			    !selection_shows(ui->selection, cursor_ordinal(ui->cursor));

	if (hidden && pager->rows.count == 1) {
		draw_no_matches(pane->area, !pager->incomplete);
		return;
	}
	listing_draw_heading(&events->listing, pane->area);
	for (int32_t i = 0, line = 0; i < (int32_t)pager->rows.count;
	     line += pager->lines.items[i++]) {
		struct pen pen = pen_in(area, line);
		const bool selected = i == pager->offset;
		const char *note = selected && hidden ? _("(filtered out)") : "";
		const int32_t right = pen_reserve(&pen, string_width(note));

		pen.cover = selected ? STYLE_SELECTED : STYLE_PLAIN;
		listing_wrap(&pen, MIN(pager->lines.items[i], area.height - line));
		draw_row(events, &events->listing.columns, pager->rows.items[i].ordinal, &pen);
		pen.more_lines = 0;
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
	const int32_t line = y + pane->area.y - listing_rows_area(&events->listing, pane->area).y;
	const int32_t row = (int32_t)pager_row_on_line(&events->pager, line);

	(void)x;
	if (kind != INPUT_CLICK || line < 0 || (size_t)row >= events->pager.rows.count)
		return false;
	if (cursor_preview(ui->cursor))
		cursor_move_in_preview(ui->cursor, row - events->pager.offset);
	else if (row == events->pager.offset)
		workspace_push(ui->workspace, inspector_pane_new(ui, false));
	else
		cursor_move_to(ui->cursor, events->pager.rows.items[row].ordinal);
	events->pager.offset = row;
	return true;
}

static void carry_over(struct pane *pane, const struct pane *old)
{
	struct pager *pager = &((struct events_pane *)pane)->pager;
	const struct pager *before = &((const struct events_pane *)old)->pager;

	pager->selected = (struct row){ .ordinal = cursor_ordinal(pane->ui->cursor) };
	pager->offset = before->offset;
	pager->sideways = before->sideways;
}

static void free_members(struct pane *pane)
{
	pager_free(&((struct events_pane *)pane)->pager);
	listing_free(&((struct events_pane *)pane)->listing);
}

struct pane *events_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = mouse,
		.carry_over = carry_over,
		.lists_events = true,
	};
	struct events_pane *events = pane_new(ui, &operations, sizeof(*events));

	events->pager.step = step;
	events->listing.tab = TAB_EVENTS;
	return &events->pane;
}
