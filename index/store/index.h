/*
 * The index of a set of traces: a tree of summaries over slices of the merged order, on disk. It is
 * loaded from the cache, or built or extended in the background, and answers for what exists so
 * far. Every function is thread-safe. One that finds the file damaged removes it and calls
 * restart().
 */
#pragma once

#include "index/store/node_run.h"

#define SLICE_NONE UINT64_MAX

struct index;
struct report;

struct index_options {
	bool rebuild;
	bool only_cached; /* fail instead of building one */
	bool shows_start; /* the first slices will be asked for, so the builder hands them over */
	/* An open index of the same traces as they were, to go on from in place of the cached one.
	 */
	struct index *earlier;
	/* If not NULL, takes the error that is otherwise fatal: see index_open(). */
	struct error **failure;
	/* Called from the builder when the first slice is there, and when it is done. */
	void (*notify)(void *context);
	void *context;
};

struct index_progress {
	uint64_t slices, events, frames;
	int64_t start; /* the first event's time */
	int64_t reach; /* the greatest time so far */
	uint32_t percent;
	bool complete;
	bool preparing; /* the events are being put in order, and `percent` is of that */
};

/*
 * Must come before anything else reads an event of @set, or keeps an id of its catalog. To go on
 * with an index that was interrupted, or whose traces have grown, it uses trace_set_reopen().
 * Returns NULL only if that fails and `failure` is set, or with `only_cached`.
 */
struct index *index_open(struct trace_set *set, const struct index_options *options);

/* Abandons a build that is under way. */
void index_close(struct index *index);

/* The traces that it was opened on. */
const struct trace_set *index_set(const struct index *index);
struct index_progress index_progress(struct index *index);

/* If it went on with an earlier index, how many events it took over from that; otherwise 0. */
uint64_t index_reused_events(const struct index *index);

/* How many of its first slices are those of the open index @earlier, which it went on from; or 0.
 */
uint64_t index_shared_slices(const struct index *index, const struct index *earlier);

/* Calls the options' notify function, if any. */
void index_notify(struct index *index);

/* Waits, at most @milliseconds, until there are more than @slices or the index is complete. */
struct index_progress index_wait(struct index *index, uint64_t slices, uint32_t milliseconds);

/* The file that holds the complete index, to be freed; NULL if it could not be kept. */
char *index_path(struct index *index);
uint64_t index_size(struct index *index);

/* The totals per name over the whole trace, added to the zeroed @report. Needs a complete index. */
void index_report(struct index *index, struct report *report);

/* Reads every record, and returns false if one is damaged. Needs a complete index. */
bool index_is_sound(struct index *index);

enum index_key {
	KEY_ORDINAL, /* the slice that holds this event */
	KEY_TIME,    /* the first with an event at or after this time */
	KEY_FRAME,   /* the one in which this frame ends */
};

/* Bisects. Returns SLICE_NONE if the answer lies beyond what is indexed. */
uint64_t index_locate(struct index *index, enum index_key key, int64_t value);

/* These hold what they return until it is released. It must be within what is indexed. */
const struct node *index_node(struct index *index, uint32_t level, uint64_t number);
void index_release_node(struct index *index, const struct node *node);
const struct slice *index_slice(struct index *index, uint64_t number);
/* The same if that needs no decoding; else NULL. */
const struct slice *index_slice_at_hand(struct index *index, uint64_t number);
void index_release_slice(struct index *index, const struct slice *slice);

/* Replaces @list with where the events of a slice's @node lie in the set's streams. */
void index_read_extents(const struct index *index, const struct node *node,
			struct extent_list *list);

/* Takes the node of slice @number out of the cache, unless it is held. */
void index_drop_node(struct index *index, uint64_t number);

/* See node_work(). */
uint64_t index_slice_work(struct index *index, uint64_t number);

/* The mean over the slices so far, and at least 1. */
uint64_t index_usual_slice_events(struct index *index);

enum walk_step {
	WALK_OVER, /* go on after this node */
	WALK_INTO, /* visit its children; at a slice, the same as WALK_OVER */
	WALK_STOP,
};

/* A node as a walk shows it. */
struct visit {
	const struct node *node;
	struct summary *summary; /* it has only the tasks that were asked for last, see below */
	uint64_t slice, slices;	 /* the first that it covers, and how many */
	bool is_slice;
};

/* NULL if nothing happened to @task. Its calls are in the visit's summary until the next is asked
 * for. */
static inline const struct task_summary *visit_task(const struct visit *visit, uint32_t task)
{
	return node_read_task(visit->node, task, visit->summary);
}

/* The summary with all its tasks. */
static inline const struct summary *visit_whole(const struct visit *visit)
{
	node_read_tasks(visit->node, visit->summary);
	return visit->summary;
}

typedef enum walk_step walk_visitor(void *context, const struct visit *visit);

/*
 * Visits, in order or @backward, the fewest nodes that cover the slices from @from up to @to.
 * Returns the first slice of the node at which the visitor stopped, or SLICE_NONE.
 */
uint64_t index_walk(struct index *index, uint64_t from, uint64_t to, bool backward,
		    walk_visitor *visitor, void *context);

/* What a visitor that looks for a slice answers about a node that may hold it, or cannot. */
static inline enum walk_step walk_search(const struct visit *visit, bool possible)
{
	return !possible ? WALK_OVER : visit->is_slice ? WALK_STOP : WALK_INTO;
}

/* Replaces the nodes that @run holds with the fewest that cover the slices from @from up to @to. */
void index_hold_run(struct index *index, uint64_t from, uint64_t to, struct node_run *run);
/* Releases its nodes, and frees @run. */
void index_release_run(struct index *index, struct node_run *run);
