/*
 * Sorts runs of events into the order that merging them gives. An event counts as no earlier than
 * the one before it in its run, and ties go to the earlier run.
 */
#pragma once

#include "lib/memory.h"
#include "loaders/event.h"

/* Zero is one with no runs. */
struct time_order {
	ARRAY(int64_t) times;
	ARRAY(uint32_t) places[2];
	size_t runs;
};

/* Notes the times of the next run, which follows the earlier ones in memory. */
void time_order_add_run(struct time_order *order, const struct event *events, size_t count);

/* Sorts @events, which are the runs one after another, and forgets the runs. */
void time_order_apply(struct time_order *order, struct event *events);

void time_order_free(struct time_order *order);
