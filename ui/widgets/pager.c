#include "ui/widgets/pager.h"

#define SIDEWAYS_STEP 16

void pager_select(struct pager *pager, struct row row)
{
	pager->selected = row;
	pager->owed = 0;
	pager->offset = pager->height ? pager->height * 2 / 5 : 8;
	for (size_t i = 0; i < pager->rows.count; i++) {
		if (same_row(&pager->rows.items[i], &row))
			pager->offset = (int32_t)i;
	}
}

/* No row takes more than half of the pane. */
static void insert_row(struct pager *pager, size_t at, struct row row)
{
	const size_t after = pager->rows.count - at;
	const int32_t lines =
		pager->lines_of ? pager->lines_of(pager, &row, MAX(pager->height / 2, 1)) : 1;

	*ARRAY_ADD(&pager->rows) = row;
	*ARRAY_ADD(&pager->lines) = lines;
	memmove(pager->rows.items + at + 1, pager->rows.items + at, after * sizeof(row));
	memmove(pager->lines.items + at + 1, pager->lines.items + at, after * sizeof(lines));
	pager->rows.items[at] = row;
	pager->lines.items[at] = lines;
}

/* Of the first @count rows. */
static int32_t lines_taken(const struct pager *pager, size_t count)
{
	int32_t lines = 0;

	for (size_t i = 0; i < count; i++)
		lines += pager->lines.items[i];
	return lines;
}

static bool add_row(struct pager *pager, bool above)
{
	struct row row = pager->rows.items[above ? 0 : pager->rows.count - 1];
	const bool waits = pager->must_wait && pager->must_wait(pager, &row, above);
	const enum found found = waits ? FOUND_PENDING : pager->step(pager, &row, above);

	pager->cut_short |= waits;
	pager->incomplete |= found == FOUND_PENDING;
	if (found != FOUND)
		return false;
	insert_row(pager, above ? 0 : pager->rows.count, row);
	pager->offset += above;
	return true;
}

static void drop_top_row(struct pager *pager)
{
	memmove(pager->rows.items, pager->rows.items + 1, --pager->rows.count * sizeof(struct row));
	memmove(pager->lines.items, pager->lines.items + 1, --pager->lines.count * sizeof(int32_t));
	pager->offset--;
}

static int32_t room_for_rows(struct pager *pager)
{
	const int32_t above =
		pager->lines_above ? pager->lines_above(pager, &pager->rows.items[0]) : 0;

	return MAX(pager->height - above, 1);
}

void pager_lay_out(struct pager *pager, int32_t height)
{
	const int32_t wanted = MIN(pager->offset + pager->owed, height - 1);

	pager->height = height;
	pager->incomplete = pager->cut_short = false;
	pager->rows.count = pager->lines.count = 0;
	pager->offset = 0;
	insert_row(pager, 0, pager->selected);
	while (pager->offset < wanted && add_row(pager, true))
		continue;
	pager->owed = pager->cut_short ? wanted - pager->offset : 0;

	int32_t room = room_for_rows(pager);

	for (; pager->offset && lines_taken(pager, pager->rows.count) > room;
	     room = room_for_rows(pager))
		drop_top_row(pager);
	while (lines_taken(pager, pager->rows.count) < room && add_row(pager, false))
		continue;
	/* At the end of the list, fill the pane from above. */
	while (!pager->incomplete && lines_taken(pager, pager->rows.count) < room &&
	       add_row(pager, true)) {
		room = room_for_rows(pager);
		if (lines_taken(pager, pager->rows.count) > room) {
			drop_top_row(pager);
			break;
		}
	}
}

size_t pager_row_on_line(const struct pager *pager, int32_t line)
{
	size_t row = 0;

	while (row < pager->rows.count && (line -= pager->lines.items[row]) >= 0)
		row++;
	return row;
}

enum found pager_move(struct pager *pager, enum action action)
{
	const bool backward = action == ACTION_UP || action == ACTION_PAGE_UP;
	const bool paging = action == ACTION_PAGE_DOWN || action == ACTION_PAGE_UP;
	const int32_t page = pager->cut_short ? pager->height : (int32_t)pager->rows.count;
	const int32_t least = pager->lines_of ? 1 : MAX(pager->height / 2, 1);
	const int32_t steps = paging ? MAX(page - 1, least) : 1;
	enum found found = FOUND;
	int32_t moved = 0;

	while (moved < steps && (found = pager->step(pager, &pager->selected, backward)) == FOUND)
		moved++;
	if (!paging)
		pager->offset = MAX(pager->offset + (backward ? -moved : moved), 0);
	return moved ? FOUND : found;
}

void pager_move_sideways(struct pager *pager, bool left)
{
	pager->sideways = MAX(pager->sideways + (left ? -SIDEWAYS_STEP : SIDEWAYS_STEP), 0);
}

void pager_free(struct pager *pager)
{
	free(pager->rows.items);
	free(pager->lines.items);
}
