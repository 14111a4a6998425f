/* Turns tracked events, in order, into whole calls: the base of reports, graphs and exports. */
#pragma once

#include "index/decode/trace_state.h"
#include "loaders/trace_set.h"

#define RECURSION_BUCKETS 128

struct call {
	int64_t start;
	int64_t duration; /* once it is closed */
	int64_t children; /* the time in the calls that it made, and in waits */
	uint64_t entry;	  /* an ordinal; the exit's, if only that is in the trace */
	uint32_t function;
	uint32_t tag;	      /* the handler's own */
	uint16_t same_bucket; /* 1 + the depth of the next call out whose function hashes alike */
	bool unseen, wait;    /* see enum stack_frame_flag */
	bool clipped;	      /* it began before the walk, and `start` is where the walk did */
	bool selected;	      /* its entry or its exit is */
	bool opaque;	      /* open() may set it, to be spared all that happens inside */
	bool recursive;	      /* inside another call of its function */
};

struct call_stack {
	ARRAY(struct call) calls;
	uint32_t
		opaque_height; /* 1 + the depth of the outermost opaque call, if it is still open */
	bool is_known;	       /* the walker has met its task */
	/* 1 + the depth of the innermost call, by the hash of its function. NULL while it is idle.
	 */
	uint16_t *buckets;
};

struct call_walker;

/*
 * Each may be NULL. @parent is NULL at the top. An @event is NULL for a call that was open before
 * the walk began, or that ended with no exit. Unseen calls are not shown, except that an exit that
 * records its own duration is opened and closed at once.
 */
struct call_handlers {
	void (*open)(struct call_walker *walker, uint32_t task, struct call *call,
		     const struct call *parent, const struct event *event);
	void (*close)(struct call_walker *walker, uint32_t task, const struct call *call,
		      const struct event *event);
	/* Only for selected events. */
	void (*instant)(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			const struct call *parent);
	bool ignores_payloads; /* no handler asks for an event's text or fields */
	bool ignores_places;   /* none asks for an ordinal, or for an event's CPU or task name */
	bool conserves_time;   /* the self time of a call that is not selected is its caller's */
};

/* Set the first two; zero is right for the rest. */
struct call_walker {
	const struct trace_set *set;
	const struct call_handlers *handlers;
	bool stop; /* a handler may set it to end scan_calls() early */
	/* A handler may set or lower it, once calls at that depth are all opaque. 0 for no limit.
	 */
	_Atomic uint32_t deepest;
	ARRAY(struct call_stack) tasks;
	ARRAY(uint32_t) busy; /* the tasks that were given buckets since stacks were last shrunk */
	size_t newcomers;     /* how many of those were new */
};

static inline int64_t call_self(const struct call *call)
{
	return MAX(call->duration - call->children, 0);
}

/*
 * Starts inside the trace, at @ordinal: the @open calls of @task count from @time, unless it has no
 * further event in @whole and is not in a wait. @whole need have no other task.
 */
void call_walker_seed(struct call_walker *walker, uint32_t task, const struct stack *open,
		      uint64_t ordinal, int64_t time, const struct summary *whole, bool selected);

/* Walks the events of @slice from @begin up to @end. @selected is by event, or NULL for all. */
void call_walker_feed(struct call_walker *walker, const struct slice *slice, size_t begin,
		      size_t end, const uint8_t *selected);

/* An event of a tree from which calls were cut. Its `depth` is that in the tree that is left. */
struct call_step {
	struct event event;
	uint64_t ordinal;
	bool selected;
	bool only_ends_calls; /* it was cut itself, but ends the calls from its depth up */
};

/* Walks such a tree, in place of call_walker_feed(). */
void call_walker_feed_steps(struct call_walker *walker, const struct call_step *steps,
			    size_t count);

/*
 * When the calls of @task that have no exit in @whole end: at its last event. A task that is in a
 * wait, or was switched out with no gap since, is known to stay so, and its calls last until the
 * end of @whole.
 */
int64_t open_calls_end(const struct trace_set *set, const struct summary *whole, uint32_t task);

static inline bool call_walker_has_open_calls(const struct call_walker *walker, uint32_t task)
{
	return task < walker->tasks.count && walker->tasks.items[task].calls.count;
}

/*
 * Closes the open calls of @task: at @time, or at open_calls_end() if that is earlier. @whole need
 * have no other task.
 */
void call_walker_finish(struct call_walker *walker, int64_t time, const struct summary *whole,
			uint32_t task);

void call_walker_free(struct call_walker *walker);
