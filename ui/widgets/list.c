#include "ui/widgets/list.h"

#include "lib/macros.h"

/* A blob has millions of rows, and a search through them would hold up the keys. */
#define MOST_ROWS_SEARCHED 300000
#define SIDEWAYS_STEP 16

void *list_new(struct ui_context *ui, const struct pane_operations *operations, size_t size,
	       void (*draw_row)(struct list *list, size_t row, struct pen *pen),
	       int32_t heading_lines)
{
	struct list *list = pane_new(ui, operations, size);

	list->draw_row = draw_row;
	list->heading_lines = heading_lines;
	return list;
}

static size_t page_of(const struct list *list)
{
	return (size_t)MAX(list->pane.area.height - list->heading_lines, 1);
}

void list_scroll(struct list *list)
{
	const size_t page = page_of(list);

	if (list->count && list->carried_cursor) {
		list->cursor = list->cursor ? list->cursor : list->carried_cursor;
		list->top =
			list->cursor - MIN(list->cursor, list->carried_cursor - list->carried_top);
		list->carried_cursor = 0;
	}
	list->cursor = list->count ? MIN(list->cursor, list->count - 1) : 0;
	/* After a jump, show what is around the row too. */
	if (list->cursor + 1 < list->top || list->cursor > list->top + page)
		list->top = list->cursor - MIN(list->cursor, page * 2 / 5);
	list->top = CLAMP(list->top, list->cursor - MIN(list->cursor, page - 1), list->cursor);
	list->top = MIN(list->top, list->count - MIN(list->count, page));
}

void list_draw(struct list *list)
{
	list_scroll(list);
	list->has_more_text = false;
	for (size_t row = list->top; row < MIN(list->count, list->top + page_of(list)); row++) {
		struct pen pen =
			pen_in(list->pane.area, list->heading_lines + (int32_t)(row - list->top));

		pen.cover =
			list->pane.has_focus && row == list->cursor ? STYLE_SELECTED : STYLE_PLAIN;
		list->draw_row(list, row, &pen);
		list->has_more_text |= pen_room(&pen) <= 0;
		pen.skip = 0;
		pen_finish(&pen);
	}
}

void list_begin_text(const struct list *list, struct pen *pen)
{
	if (list->sideways && !pen->capture) {
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_ELLIPSIS));
		pen->skip = list->sideways;
	}
}

static void capture_row(struct list *list, size_t row, struct text *out)
{
	struct pen pen = pen_capturing(out);

	list->draw_row(list, row, &pen);
}

static bool row_matches(struct list *list, size_t row, const struct text_search *search)
{
	struct text drawn = { 0 };

	if (!list->search_text)
		capture_row(list, row, &drawn);

	const char *text =
		list->search_text ? list->search_text(list, row) : text_terminate(&drawn);
	const bool matches = search->matches(search->context, text);

	text_free(&drawn);
	return matches;
}

bool list_find(struct pane *pane, const struct text_search *search, size_t *rows_tried)
{
	return list_find_within(pane, search, MOST_ROWS_SEARCHED, rows_tried);
}

bool list_find_within(struct pane *pane, const struct text_search *search, size_t most_rows,
		      size_t *rows_tried)
{
	struct list *list = (struct list *)pane;

	for (size_t step = 1; step <= MIN(list->count, most_rows); step++) {
		const size_t row = (list->cursor + (search->backward ? list->count - step : step)) %
				   list->count;

		if (row_matches(list, row, search)) {
			list->cursor = row;
			return true;
		}
	}
	*rows_tried = list->count > most_rows ? most_rows : 0;
	return false;
}

bool list_act(struct pane *pane, enum action action)
{
	struct list *list = (struct list *)pane;
	const size_t page = MAX(page_of(list) - 1, 1), last = list->count ? list->count - 1 : 0;

	switch (action) {
	case ACTION_DOWN:
		list->cursor = MIN(list->cursor + 1, last);
		return true;
	case ACTION_UP:
		list->cursor -= list->cursor > 0;
		return true;
	case ACTION_PAGE_DOWN:
		list->cursor = MIN(list->cursor + page, last);
		list->top += page;
		return true;
	case ACTION_PAGE_UP:
		list->cursor -= MIN(list->cursor, page);
		list->top -= MIN(list->top, page);
		return true;
	case ACTION_LEFT:
		list->sideways = MAX(list->sideways - SIDEWAYS_STEP, 0);
		return true;
	case ACTION_RIGHT:
		list->sideways += list->has_more_text ? SIDEWAYS_STEP : 0;
		return true;
	case ACTION_FIRST:
	case ACTION_LAST:
		list->cursor = action == ACTION_FIRST ? 0 : last;
		return true;
	default:
		return false;
	}
}

bool list_mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x)
{
	struct list *list = (struct list *)pane;
	const size_t row = list->top + (size_t)(y - list->heading_lines);

	(void)x;
	if (kind != INPUT_CLICK)
		return false;
	if (y < list->heading_lines || row >= list->count)
		return true;

	const bool again = row == list->cursor || !pane->has_focus;

	list->cursor = row;
	if (again)
		pane->operations->act(pane, ACTION_OPEN);
	return true;
}

void list_copy(struct pane *pane, struct text *out)
{
	struct list *list = (struct list *)pane;

	if (list->cursor < list->count)
		capture_row(list, list->cursor, out);
}

void list_carry_over(struct pane *pane, const struct pane *old)
{
	struct list *list = (struct list *)pane;
	const struct list *before = (const struct list *)old;

	list->carried_cursor = before->carried_cursor ? before->carried_cursor : before->cursor;
	list->carried_top = MIN(before->carried_cursor ? before->carried_top : before->top,
				list->carried_cursor);
	list->sideways = before->sideways;
}
