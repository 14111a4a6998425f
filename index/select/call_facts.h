/*
 * What the events of one slice do not say about their calls: callers, self time, and the ends that
 * lie in other slices. Each kind of fact costs one pass over the slice when it is first asked for,
 * and a walk of the index for each call that leaves it. For one thread; the index must be complete.
 */
#pragma once

#include "index/query/time_split.h"
#include "index/select/cuts.h"

struct call_fact_cache;

/*
 * With @cuts, which may be NULL, callers and self times are those of the tree that they leave; ask
 * only about events that they keep. See cutter_new() for what they need.
 */
struct call_fact_cache *call_facts_new(struct index *index, const struct cuts *cuts);

/* Takes NULL. */
void call_facts_free(struct call_fact_cache *facts);

/* Forgets the last slice. From here on, @at is a place in @slice, which is one of the index's. */
void call_facts_enter(struct call_fact_cache *facts, const struct slice *slice);

/* The function of the call that directly encloses any event; 0 if there is none or it is unknown.
 */
uint32_t call_caller(struct call_fact_cache *facts, size_t at);

/* These take an entry or an exit. A time is DURATION_UNKNOWN if the call lacks an end. */

/* The ordinal of the entry's exit or the exit's entry, or ORDINAL_NONE. */
uint64_t call_other_end(struct call_fact_cache *facts, size_t at);
int64_t call_duration(struct call_fact_cache *facts, size_t at);

/* The duration less that of the calls that it made, waits included. */
int64_t call_self_time(struct call_fact_cache *facts, size_t at);

/* Returns false if the task's state is not known throughout the call. */
bool call_time_split(struct call_fact_cache *facts, size_t at, struct time_split *split);
