/* What each task is doing at one instant. */
#pragma once

#include "index/store/index.h"

struct task_moment {
	uint32_t task;
	struct task_status status;
	struct stack stack;
};

/* Zero is an empty one. */
struct snapshot {
	ARRAY(struct task_moment) tasks; /* in the order of a task table */
	int64_t time;
};

/*
 * Takes every task that has been seen and is not dead just after the event at @ordinal, except idle
 * tasks that do nothing. A state is STATE_UNKNOWN where no switches are recorded, or events were
 * lost since it began. The event's own task is still known to run, with a `since` of TIME_NONE.
 */
void snapshot_take(struct snapshot *snapshot, struct index *index, uint64_t ordinal);
void snapshot_free(struct snapshot *snapshot);
