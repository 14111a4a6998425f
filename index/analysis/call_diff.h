/*
 * Compares two runs, or two parts of one, call by call. Threads interleave as they please, so each
 * is compared with its own counterpart: the one that has the same rank by tid.
 */
#pragma once

#include "index/analysis/call_align.h"
#include "index/analysis/diff.h"
#include "index/select/scan.h"

/* Two calls in the same place, or one that has no counterpart. */
struct call_pair {
	enum call_change change;
	uint64_t ordinals[DIFF_SIDES]; /* ORDINAL_NONE on the side that lacks it */
	uint64_t numbers[DIFF_SIDES];
	const char *name;
	const char *const *fields; /* of a changed call: the names of those that differ */
	size_t field_count;
};

/* Embed it in the data that the callbacks need. Zero is right for the results. */
struct call_diff {
	/* One index on both sides stands for one trace, where another handle is a difference. */
	struct index *indexes[DIFF_SIDES];
	struct selection selections[DIFF_SIDES];
	struct job *job; /* or NULL */
	/* The next pairs are of these tasks. One may be TASK_NONE. */
	void (*start_tasks)(struct call_diff *diff, const uint32_t tasks[DIFF_SIDES]);
	/* Takes every pair in order, equal ones too. Returns false to end the comparison. */
	bool (*take)(struct call_diff *diff, const struct call_pair *pair);

	/* The results. */
	uint64_t counts[CALL_CHANGES];
	size_t task_count;     /* set before start_tasks() is first called */
	bool saw_loss;	       /* events were lost, so calls may only seem to be missing */
	bool left_out_handles; /* there were more than LIMIT_DIFF_HANDLES objects */
};

/* Waits for both indexes. Returns false if it was cancelled. */
bool call_diff_run(struct call_diff *diff);

/* What the user should know about the results, or NULL. */
const char *call_diff_caveat(const struct call_diff *diff);

/* Narrows the range of @selection to @frame, or fails if the complete @index has no such frame. */
struct error *selection_narrow_to_frame(struct selection *selection, struct index *index,
					uint64_t frame);
