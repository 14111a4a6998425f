/* What spans.c shares with the ways of pairing: the open spans, and how one is closed. */
#pragma once

#include <sys/queue.h>

#include "index/spans/spans.h"
#include "lib/span.h"

struct open_span {
	LIST_ENTRY(open_span) peers; /* in a list of its method's, which it leaves when dropped */
	TAILQ_ENTRY(open_span) by_age;
	struct event first;
	struct block *payload; /* the event's own copy, once its slice has passed */
	uint64_t ordinal, frame;
	uint32_t name, task, comm;
	bool is_cut; /* the cuts do not keep it */
	uint32_t key_length;
	char key[];
};

LIST_HEAD(open_list, open_span);

struct span_walk;

/* How one source of spans pairs events. */
struct span_method {
	/* Sets the walk's `own`. The error is that of spans_visit(). */
	struct error *(*begin)(struct span_walk *walk);
	/* False if no event of a node with this @summary begins or ends a span. */
	bool (*wants)(const struct span_walk *walk, const struct summary *summary);
	/* Optional. Notes in the piece's text what follow() needs. Runs on several at once. */
	void (*mark)(const struct span_walk *walk, struct piece *piece);
	/* Opens and closes spans, for one piece at a time in order. */
	void (*follow)(struct span_walk *walk, const struct piece *piece);
	/* Frees `own`, also after an error. No span is open any more. */
	struct error *(*end)(struct span_walk *walk);
};

extern const struct span_method pair_method, state_method, frame_method;

struct span_walk {
	struct span_scan *request;
	const struct trace_set *set;
	struct summary whole; /* without tasks */
	uint64_t start;	      /* the ordinal at which the walk begins */
	void *own;
	struct field_source source; /* for follow() */

	/* The rest is private. */
	struct scan scan;
	const struct span_method *method;
	struct gaps *gaps;
	TAILQ_HEAD(open_queue, open_span) open; /* the oldest first */
	size_t open_count, open_bytes;
	struct regex_scratch *scratch;
	struct text text;
	bool stopped;
};

/*
 * Opens a span at the event @at of the piece, with that event's task, and puts it in @list. That
 * may drop the oldest, which are then counted.
 */
struct open_span *walk_open(struct span_walk *walk, struct open_list *list,
			    const struct piece *piece, size_t at, struct span key);

/* Fills in @span from @open to the event @at of the piece. Its CPU is that of its first event. */
void walk_describe(struct span_walk *walk, const struct open_span *open, const struct piece *piece,
		   size_t at, struct trace_span *span);

/* Whether events were lost anywhere in the traces of @span while it lasted. */
bool walk_crosses_gap(const struct span_walk *walk, const struct trace_span *span);

/* Visits @span if it is sound and selected, and drops @open. */
void walk_close(struct span_walk *walk, struct open_span *open, const struct trace_span *span,
		bool crosses_gap);

/* Counts a span of @task, or TASK_NONE, between these ordinals whose begin or end is not seen. */
void walk_count_unpaired(struct span_walk *walk, uint32_t task, uint64_t first, uint64_t last);

/* Drops @open, and counts it as one that had no end by @ordinal. */
void walk_abandon(struct span_walk *walk, struct open_span *open, uint64_t ordinal);

/* Drops @open without a word. */
void walk_drop(struct span_walk *walk, struct open_span *open);
