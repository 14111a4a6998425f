/* The events that a trace viewer draws as more than an instant: counters and asynchronous markers.
 */
#pragma once

#include "index/select/formula.h"

struct chrome_marks;

/* For the trace of the complete @index. Counters that belong to no process get @spare_pid. */
struct chrome_marks *chrome_marks_new(struct index *index, int64_t spare_pid);
void chrome_marks_free(struct chrome_marks *marks);

/*
 * Returns the phase of the Trace Event that the instant @event stands for, and appends the members
 * that follow its "ts" to @members. Returns 0 for any other event.
 */
char chrome_marks_describe(struct chrome_marks *marks, const struct event *event,
			   struct text *members);
