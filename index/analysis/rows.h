/*
 * The rows of a selection, as tables count them: each call once and each plain event, or else the
 * spans of a kind. A call is selected if its entry or its exit is, and it stands at its entry. Gaps
 * are no rows.
 */
#pragma once

#include "index/spans/spans.h"

/* A fold has one part for each thread of a scan, and one for the work that is done in order. */
#define ROW_PARTS 17

/* Valid during the call that it is passed to. */
struct selected_row {
	struct field_source *source; /* for formulas */
	const struct event *event;   /* its first */
	uint64_t ordinal;	     /* of that event */
	uint32_t name;		     /* a call's function, or else its own name */
	uint32_t part;		     /* below ROW_PARTS; no two threads have the same one at once */
	const struct trace_span *span; /* or NULL */
};

/* Embed it in what the rows are folded into. */
struct row_fold {
	struct index *index;
	const struct selection *selection;
	const struct span_kind *spans; /* or NULL */
	struct job *job;	       /* or NULL */
	/* Runs on all cores at once, with the rows in no particular order. */
	void (*take)(struct row_fold *fold, const struct selected_row *row);
	/*
	 * Optional, as a pair, if a row's name, time and own fields mostly do. try_row() gets the
	 * rows of a thin slice (select/thinner.h), each with the slice's first ordinal, and returns
	 * false if it needs to know more. end_try() then keeps all of them or, unless @keeps, none:
	 * they will come to take().
	 */
	bool (*try_row)(struct row_fold *fold, const struct selected_row *row);
	void (*end_try)(struct row_fold *fold, uint32_t part, bool keeps);

	struct span_counts counts; /* set by a fold of spans */
};

/* Waits for the whole index and folds every row. The error is that of spans_visit(). */
struct error *rows_fold(struct row_fold *fold);
