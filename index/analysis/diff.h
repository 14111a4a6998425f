/* Two runs side by side, per name and per call path. Names are matched by their text. */
#pragma once

#include "index/analysis/table.h"
#include "index/select/scan.h"

#define DIFF_NO_PARENT UINT32_MAX

enum diff_side {
	DIFF_OLD,
	DIFF_NEW,
	DIFF_SIDES,
};

/* All zero on a side that lacks the row. */
struct diff_figures {
	uint64_t count;
	int64_t total, self; /* as in a report; 0 unless the row is `timed` */
	uint32_t name;	     /* in this side's catalog; of a path, its innermost function */
};

struct diff_row {
	/* The name, or a path's innermost function. It lasts as long as both traces are open. */
	const char *text;
	struct diff_figures sides[DIFF_SIDES];
	uint32_t parent; /* a path's caller, in the same table; else DIFF_NO_PARENT */
	bool timed;	 /* it has calls whose durations can be compared */
};

/* A table's figures are DIFF_FIGURE() of these; with DIFF_CHANGE, the new less the old. */
enum diff_figure {
	DIFF_TOTAL, /* these two only in a row that is `timed` */
	DIFF_SELF,
	DIFF_COUNT,
	DIFF_EVENTS, /* the count, only in a row that is not */
	DIFF_RATE,
	/* These have no sides. */
	DIFF_NAME,
	DIFF_PATH,
	DIFF_ONLY, /* "old" or "new" if the other side lacks the row */
	DIFF_FIGURES,
};

#define DIFF_CHANGE DIFF_SIDES
#define DIFF_FIGURE(side, figure) (DIFF_##side * DIFF_FIGURES + DIFF_##figure)

struct diff_table {
	struct diff_row *items;
	size_t count, capacity;
	struct table table;
	const struct diff *diff;
	ARRAY(const char *) path;
};

/* What a count is divided by, to compare runs of different lengths. */
enum diff_rate {
	RATE_NONE,
	RATE_PER_SECOND,
	RATE_PER_FRAME,
};

/* Of the selection's range. */
struct diff_run {
	uint64_t events, frames;
	int64_t span; /* in the unit of its own clock */
};

/* Zero is an empty one. */
struct diff {
	struct diff_table names, paths;
	struct diff_run runs[DIFF_SIDES];
	enum clock_kind clock; /* CLOCK_KIND_NONE unless both sides count time alike */
	enum diff_rate rate;
	uint32_t depth_limit; /* deeper paths were too many and are left out; 0 if none is */
};

enum diff_order {
	DIFF_BY_TOTAL,
	DIFF_BY_SELF,
	DIFF_BY_COUNT, /* per frame, with RATE_PER_FRAME */
};

/*
 * Fills the zeroed @diff for each side's selection, and sorts it DIFF_BY_TOTAL. Waits for both
 * indexes. Returns false if cancelled; free it either way. @job may be NULL.
 */
bool diff_gather(struct diff *diff, struct index *const indexes[DIFF_SIDES],
		 const struct selection selections[DIFF_SIDES], struct job *job);

/*
 * Largest change first, whether up or down. Ties go by the other orders, and by time, rows that
 * are not timed come last.
 */
void diff_sort(struct diff *diff, enum diff_order order);

void diff_free(struct diff *diff);
