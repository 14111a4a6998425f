/*
 * Pairs the calls that begin and end within one slice, knowing nothing of the slices before it. So
 * several slices can be paired at once, and tracker_stitch() is left with the calls at their edges.
 */
#pragma once

#include "index/decode/slice.h"

/* An event that may change its task's calls. */
struct call_mark {
	uint32_t at;   /* in the slice */
	uint32_t task; /* a place in the slice's summary */
};

/*
 * Consecutive marks of one task that are whole calls, each properly within its caller. The
 * outermost ones have the same domain and level, so a stack that takes the first takes them all.
 */
struct nest {
	uint32_t from, to; /* in `by_task` */
	uint32_t height;   /* how many of its calls are open at most */
	uint64_t time;	   /* the sum of the outermost calls' durations */
	int64_t longest;   /* from an entry to its exit */
};

struct nested_call {
	int64_t duration, children;
	uint32_t function;
	bool recursive; /* false may only mean that the outer call began earlier */
};

/* Of one slice. Zero is ready for use. */
struct nesting {
	/* From tracker_skim(). */
	ARRAY(struct call_mark) marks;
	size_t task_count;

	/* From nesting_find(). */
	ARRAY(uint32_t) by_task;	 /* each mark's `at`, one task after another */
	ARRAY(uint32_t) task_ends;	 /* where each task's marks end there */
	ARRAY(struct nest) nests;	 /* in order; marks in none are left to the tracker */
	ARRAY(struct nested_call) calls; /* those of each nest in turn */
};

/* The working memory of nesting_find(), for one thread. Zero is ready for use. */
struct nest_finder {
	ARRAY(struct nest_finder_frame) frames;
	ARRAY(uint32_t) open_calls; /* how many of each function are in `frames` */
};

static inline uint32_t nest_calls(const struct nest *nest)
{
	return (nest->to - nest->from) / 2;
}

void nesting_find(struct nesting *nesting, const struct slice *slice, struct nest_finder *finder);

void nesting_free(struct nesting *nesting);
void nest_finder_free(struct nest_finder *finder);
