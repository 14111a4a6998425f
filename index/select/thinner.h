/*
 * Reads a slice thin: with only the events that a filter may select. Merging and tracking are most
 * of a slice's cost, and a narrow question needs them for few events or none.
 *
 * A thin slice has the right `first`, but an event's place in it is not its ordinal. Wherever
 * leaving events out might change an answer, the thinner gives up, and the slice is read whole.
 */
#pragma once

#include "index/select/filter.h"

enum thinning {
	THINNING_NONE,
	/*
	 * To the plain events whose names the expression may select. They are in no order and not
	 * tracked, so only their names, times and own fields are right.
	 */
	THINNING_TO_NAMES,
	/*
	 * To the calls that the cuts focus on or drop, and all inside them; with no cuts, to those
	 * down to some depth. They are in order, and pair up and last as in the whole slice.
	 */
	THINNING_TO_CALLS,
	/*
	 * To the events that the filter may select, by their names, types or bytes. They are not
	 * tracked, but a matcher selects the same of them as of the whole slice. That tells how
	 * many match; see thin_matches_print() for more.
	 */
	THINNING_TO_MATCHES,
};

/* Whether what THINNING_TO_MATCHES leaves is in order, and prints as in the whole slice. */
bool thin_matches_print(const struct filter *filter, const struct trace_set *set);

/* One thread's means to do that. */
struct thinner;

/* NULL if @filter does not allow that @thinning, or the @index is not complete. */
struct thinner *thinner_new(enum thinning thinning, const struct filter *filter,
			    struct index *index);
/* Takes NULL. */
void thinner_free(struct thinner *thinner);

/*
 * Replaces @slice with what is left of slice @number, or returns false. After giving up several
 * times in a row it lets ever more slices pass untried. Calls that are deeper than @deepest, unless
 * that is 0, do not matter.
 */
bool thinner_read(struct thinner *thinner, uint64_t number, uint32_t deepest, struct slice *slice);

/* Tells it that the last slice which it read was of no use, and counts that as giving up. */
void thinner_refuse(struct thinner *thinner);
