/*
 * The time in the calls that cuts keep inside another, for a call that outlasts its slice. For one
 * thread; the index must be complete.
 */
#pragma once

#include "index/select/cutter.h"

struct kept_timer;

/*
 * Returns NULL if @cuts is NULL, or keeps whatever is inside a kept call. The arguments must
 * outlast it.
 */
struct kept_timer *kept_timer_new(const struct cuts *cuts, struct index *index);

/* Takes NULL. */
void kept_timer_free(struct kept_timer *timer);

/*
 * Sums the outermost kept calls of @task that start after the ordinal @entry and before @end. It
 * decodes the slices that may hold their entries, and none that lies wholly inside one of them.
 */
int64_t kept_timer_sum(struct kept_timer *timer, uint32_t task, uint64_t entry, uint64_t end);
