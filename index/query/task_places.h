/*
 * Finds a task's next or previous event within a decoded slice. A linear search is slow when
 * thousands of tasks interleave, so a reader can cache each task's event offsets.
 */
#pragma once

#include "index/decode/slice.h"

#define PLACE_NONE SIZE_MAX
#define NOTED_PLACES 16

/* A cache with one place for a key. Zero is an empty one. */
struct task_places {
	struct place_list {
		uint64_t slice_end; /* the ordinal after the slice */
		uint32_t task;
		ARRAY(uint32_t) places;
	} lists[NOTED_PLACES];
};

void task_places_free(struct task_places *notes);

/* The slow halves of the two below. */
size_t search_next_place(struct task_places *notes, const struct slice *slice, uint32_t task,
			 size_t from);
size_t search_previous_place(struct task_places *notes, const struct slice *slice, uint32_t task,
			     size_t before);

/* Where the first event of @task from @from on is, or PLACE_NONE. @notes may be NULL. */
static inline size_t next_place(struct task_places *notes, const struct slice *slice, uint32_t task,
				size_t from)
{
	return from < slice->events.count && slice->events.items[from].task == task
		       ? from
		       : search_next_place(notes, slice, task, from);
}

/* Likewise the last before @before, which is at most the slice's count. */
static inline size_t previous_place(struct task_places *notes, const struct slice *slice,
				    uint32_t task, size_t before)
{
	return before && slice->events.items[before - 1].task == task
		       ? before - 1
		       : search_previous_place(notes, slice, task, before);
}
