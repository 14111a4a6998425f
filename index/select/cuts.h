/*
 * Cuts: which calls of the call tree are kept. Unlike the other parts of a filter they judge a call
 * by its callers and callees too, and what they remove leaves paths and recursion as well.
 */
#pragma once

#include "index/select/sightings.h"

enum cut_kind {
	CUT_FOCUS,   /* keeps the calls of these functions, and all inside them */
	CUT_DROP,    /* keeps everything but that */
	CUT_HIDE,    /* removes their own rows, and their children move up */
	CUT_CALLERS, /* keeps their calls, and the callers of those */
	CUT_KIND_COUNT,
};

/* Zero cuts nothing. Threads may share one, for one index, once it is filled in. */
struct cuts {
	struct function_set functions[CUT_KIND_COUNT];
	uint32_t levels;     /* kept from the root or from each CUT_FOCUS call; 0 for all */
	int64_t shortest;    /* the least duration of a kept call */
	ARRAY(int64_t) tids; /* empty for all */
	struct sightings *_Atomic sightings; /* of CUT_CALLERS; see scan_prepare_filter() */
};

static inline bool cuts_have(const struct cuts *cuts, enum cut_kind kind)
{
	return cuts->functions[kind].patterns.count;
}

/* Each of these takes NULL for no cuts. This one frees @cuts itself too. */
void cuts_free(struct cuts *cuts);

bool cuts_keep_task(const struct cuts *cuts, const struct task *task);

/* Whether judging an entry may need its exit, which only a complete index is sure to have. */
bool cuts_need_whole_index(const struct cuts *cuts);

/* Whether they cannot be applied yet, for want of their sightings. */
bool cuts_lack_sightings(const struct cuts *cuts);

/* Whether a pattern hit the step limit, so that answers are incomplete. */
bool cuts_gave_up(const struct cuts *cuts);

/* A warning if they name a function or a tid that the complete @catalog lacks; else NULL. */
struct error *cuts_check_names(const struct cuts *cuts, const struct catalog *catalog);
