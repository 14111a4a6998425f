/*
 * Scrolls through rows that can only be stepped to, one from another, because there may be
 * billions. It holds the selected row and the rows on screen, no more.
 */
#pragma once

#include "lib/found.h"
#include "lib/memory.h"
#include "ui/term/keys.h"

struct row {
	uint64_t ordinal;
	uint32_t kind, task; /* the pane's own */
};

struct pager {
	/*
	 * Replaces @row with the next or previous one. Leaves it alone unless the result is FOUND.
	 */
	enum found (*step)(struct pager *pager, struct row *row, bool backward);
	/* Optional. How many lines are drawn above @top when it is the first row. */
	int32_t (*lines_above)(struct pager *pager, const struct row *top);
	/* Optional. How many lines @row takes, from 1 to @most; without it, one. */
	int32_t (*lines_of)(struct pager *pager, const struct row *row, int32_t most);
	/* Optional. Whether the step from @row had better wait for the next turn. */
	bool (*must_wait)(struct pager *pager, const struct row *row, bool backward);

	struct row selected;
	int32_t offset; /* how many rows are shown above it */
	ARRAY(struct row) rows;
	ARRAY(int32_t) lines; /* how many each of those takes */
	int32_t height;
	int32_t sideways; /* how many columns of each row's text are scrolled out of sight */
	bool incomplete;  /* more rows may turn up */
	bool cut_short;	  /* by must_wait() */
	int32_t owed;	  /* how many more rows belong above, if it was cut short */
};

static inline bool same_row(const struct row *a, const struct row *b)
{
	return a->ordinal == b->ordinal && a->kind == b->kind && a->task == b->task;
}

/* Selects @row. If it is on screen nothing scrolls; otherwise it goes to the upper middle. */
void pager_select(struct pager *pager, struct row row);

/* Fills `rows` for a pane of @height lines. The last may not fit whole. */
void pager_lay_out(struct pager *pager, int32_t height);

/* The index in `rows` of the one that has @line, counted from the first row's; else their count. */
size_t pager_row_on_line(const struct pager *pager, int32_t line);

/* Moves by a line or a page. Returns FOUND if it moved at all. */
enum found pager_move(struct pager *pager, enum action action);

/* Scrolls the rows' text by a step. */
void pager_move_sideways(struct pager *pager, bool left);
void pager_free(struct pager *pager);
