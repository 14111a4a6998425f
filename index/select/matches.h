/*
 * The events that a filter selects, for a browser: a background scan counts them, outward from
 * where the user is, and notes in one byte per slice which slices have any. Apart from that scan
 * it is for one thread.
 */
#pragma once

#include "index/select/match_tally.h"
#include "index/select/scan.h"
#include "lib/found.h"

struct matches;

struct match_status {
	uint64_t count;
	uint32_t percent;
	bool complete, running;
};

/*
 * Without @count_all the scan runs only while a search waits for it. It calls the index's notify
 * function when it ends. The filter's parts must outlive the result.
 *
 * @earlier is NULL, or the matches of the same filter in the index that @index went on from. What
 * it found in the slices that they share is taken over, if growth cannot have changed that.
 */
struct matches *matches_start(struct index *index, const struct filter *filter, bool count_all,
			      uint64_t near, struct matches *earlier);
void matches_free(struct matches *matches);

/* Starts the counting after all, unless it was ended. */
void matches_count_all(struct matches *matches);

/* Ends the counting for good. Searches still work. */
void matches_stop_counting(struct matches *matches);

/* How far the count has come. It never waits for the scan. */
struct match_status matches_status(struct matches *matches);

/* The count for one task. Final only when the status is complete. */
uint64_t matches_of_task(struct matches *matches, uint32_t task);

/*
 * Finds the first match from @from up to @to or, if @backward, the last; of @task unless that is
 * TASK_NONE. Decodes slices itself until the monotonic time @deadline, and then leaves it to the
 * scan.
 */
enum found matches_find(struct matches *matches, uint32_t task, uint64_t from, uint64_t to,
			bool backward, int64_t deadline, uint64_t *ordinal);

/* One byte for each event of slice @number, valid until the next call; NULL if that must wait. */
const uint8_t *matches_in_slice(struct matches *matches, uint64_t number);

/* What applies the filter's cuts; NULL if it has none, or if that must wait. */
struct cutter *matches_cutter(struct matches *matches);

/* Whether one of @count slices from @first is known to have a match. */
bool matches_seen_in(struct matches *matches, uint64_t first, uint64_t count);

/* Calls @visit, under a lock, with each place of the matches counted so far: see match_tally.h. */
void matches_visit_places(struct matches *matches,
			  void (*visit)(void *context, const struct match_place *place),
			  void *context);
