/* Which events are selected. */
#pragma once

#include "index/select/cutter.h"
#include "index/select/expression.h"

#define FILTER_PATTERNS 2

/* An event must pass every part. The filter does not own them. */
struct filter {
	/* Each matches an event's text or its task's label. */
	struct {
		struct regex *regex;
		bool invert;
	} patterns[FILTER_PATTERNS];
	struct expression *where;
	struct cuts *cuts; /* or NULL */
	uint32_t task;	   /* or TASK_NONE */
	uint32_t name;	   /* as the event's name or function; or 0 */
	bool hide_routine;
	/* If `bounded`, the ordinals that pass. For a list of events: a scan has its own range. */
	bool bounded;
	uint64_t from, to;
};

#define FILTER_NONE ((struct filter){ .task = TASK_NONE })

/* For their owner: frees the parts, and leaves FILTER_NONE. */
void filter_free(struct filter *filter);

/* Whether it has no parts, so that no event needs testing. */
bool filter_selects_all(const struct filter *filter);

/* Whether it tests more than the task. */
bool filter_tests_events(const struct filter *filter);

/* Whether it tests more than the task and the cuts, and so may select one end of a call alone. */
bool filter_tests_content(const struct filter *filter);

/* False if no event of @task can be selected, whatever it is. */
bool filter_keeps_task(const struct filter *filter, const struct catalog *catalog, uint32_t task);

/* Whether its answers are final only once the index is complete. */
bool filter_needs_whole_index(const struct filter *filter);

/* An error if a pattern proved too costly, so that answers are incomplete; else NULL. */
struct error *filter_failure(const struct filter *filter);

/* One thread's means to apply a filter. */
struct matcher;

/*
 * @index may be NULL if the filter has no expression and no cuts. Call scan_prepare_filter() before
 * the matcher is used.
 */
struct matcher *matcher_new(const struct filter *filter, const struct trace_set *set,
			    struct index *index);
void matcher_free(struct matcher *matcher);

/* What applies the filter's cuts for @matcher; NULL if it has none. */
struct cutter *matcher_cutter(struct matcher *matcher);

/* False if no event of the visited node can be selected. */
bool matcher_may_select(struct matcher *matcher, const struct visit *visit);

/*
 * Copies to @kept those of the @count @events that the filter's @pattern may match, as far as
 * their types tell, and returns how many. @kept may be @events. Only for a set of one trace.
 */
size_t matcher_sift_by_type(struct matcher *matcher, size_t pattern, const struct event *events,
			    size_t count, struct event *kept);

/* Sets @selected[i] to 0 or 1 for each event from @begin up to @end, and returns how many are 1. */
size_t matcher_select(struct matcher *matcher, const struct slice *slice, size_t begin, size_t end,
		      uint8_t *selected);
