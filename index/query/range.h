/* Counts of the calls, draws and bytes in a range of events, per task. */
#pragma once

#include "index/store/index.h"

struct task_tally {
	uint32_t task;
	uint64_t events, draws, bytes;
};

/* Zero is an empty one. */
struct tally {
	struct task_tally all;
	ARRAY(struct task_tally) tasks;
};

/* Replaces @tally with that of the indexed ordinals from @from up to @to. Decodes two slices at
 * most. */
void tally_range(struct tally *tally, struct index *index, uint64_t from, uint64_t to);

/* NULL if @task has no events in the range. */
const struct task_tally *tally_task(const struct tally *tally, uint32_t task);

void tally_free(struct tally *tally);
