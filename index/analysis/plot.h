/*
 * A number over time, as the least and the greatest value in each column of a view. One scan, the
 * survey, sums the trace up in a fixed number of buckets. A view then rescans only the buckets that
 * straddle the edge of a column.
 */
#pragma once

#include "index/select/formula.h"
#include "index/select/scan.h"

/* The samples of one line in a bucket or a column. */
struct plot_cell {
	long double last;     /* the latest, or NAN if events were lost after it */
	double min, max;      /* `min` is the greater if there is no value */
	uint64_t max_ordinal; /* of the first greatest; ORDINAL_NONE if it is only held over */
	int64_t least_time, greatest_time;
	bool is_used; /* it has a sample or a gap, so `last` and the times are set */
};

struct plot_line {
	struct text key; /* see group_key.h */
	char *label;	 /* the key's values as text, not yet sanitised */
	uint64_t since;	 /* the ordinal of its first sample */
	struct plot_cell *buckets;
};

/* Set the first paragraph; zero is right for the rest. A call's sample is at its entry. */
struct plot {
	struct index *index;
	struct filter filter;	  /* borrowed */
	struct formula *value;	  /* these two are freed with the plot */
	struct formula_list keys; /* a line for each of their combinations; may be empty */
	uint32_t name;		  /* unless 0, only events of this name are samples */
	enum event_role role;	  /* likewise, unless ROLE_NONE */
	bool per_frame;		  /* a sample is the sum over a frame, at the frame's start */
	bool holds;		  /* a value lasts until the next, or until events are lost */

	/* Set by plot_survey(), and then only read. */
	ARRAY(struct plot_line) lines; /* in the order of their keys */
	bool has_more_keys;	       /* than LIMIT_PLOT_LINES; those met last are left out */
	uint64_t bucket_events, bucket_count;
};

/* Set the first three; zero is right for the rest. free() the cells' items. */
struct plot_view {
	int64_t start, span;
	uint32_t columns;
	ARRAY(struct plot_cell) cells; /* `columns` for each line */
};

/* Scans the complete index for the lines. Returns false if @job was cancelled. */
bool plot_survey(struct plot *plot, struct job *job);

/* Fills the cells of @view exactly. Returns false if @job was cancelled. */
bool plot_fill(const struct plot *plot, struct plot_view *view, struct job *job);

/* Fills them with no scan. A column may then show values that belong to its neighbours. */
void plot_sketch(const struct plot *plot, struct plot_view *view);

/*
 * Stores in @values, for each line, its latest sample at or before the event at @ordinal, or NAN.
 * Returns false if @job was cancelled.
 */
bool plot_values_at(const struct plot *plot, uint64_t ordinal, long double *values,
		    struct job *job);

void plot_free(struct plot *plot);

static inline bool plot_cell_has_value(const struct plot_cell *cell)
{
	return cell->min <= cell->max;
}

/* A cell with no samples. */
struct plot_cell plot_cell_empty(void);

/* Extends @cell by the samples of @next, which come later. */
void plot_cell_add(struct plot_cell *cell, const struct plot_cell *next);
