/* Splits a stretch of a task's time by its state, from the index's running totals of its waits. */
#pragma once

#include "index/store/index.h"

/* Nanoseconds. They add up to the length of the stretch. */
struct time_split {
	int64_t running, runnable, asleep;
};

/* The time of the event at `ordinal`, or a time within that event's slice. */
struct instant {
	uint64_t ordinal;
	int64_t time;
};

/* A task's waits up to an instant. */
struct wait_mark {
	struct task_waits waits;
	bool is_lost;	 /* its state is unknown then */
	bool is_waiting; /* it has been off the CPU since an earlier time */
};

/* For one thread. The index must be complete. */
struct wait_reader;

struct wait_reader *wait_reader_new(struct index *index);

/* Takes NULL. */
void wait_reader_free(struct wait_reader *reader);

/* Makes the instants within @slice, one of the index's or NULL, quick to mark. */
void wait_reader_enter(struct wait_reader *reader, const struct slice *slice);

/* Whether the trace records the switches of @task. If not, its marks say nothing. */
bool wait_reader_knows(struct wait_reader *reader, uint32_t task);

/* May decode the slice of @instant, if that is not the one entered. */
struct wait_mark wait_reader_mark(struct wait_reader *reader, uint32_t task,
				  struct instant instant);

/*
 * Splits a call of @duration between two marks. Returns false if the state is not known throughout,
 * or contradicts the call: only one that @may_start_waiting can begin off the CPU.
 */
bool time_split_between(const struct wait_mark *start, const struct wait_mark *end,
			int64_t duration, bool may_start_waiting, struct time_split *split);
