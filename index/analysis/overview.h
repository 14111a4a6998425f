/* What `info` and the browser's information pane say about the traces. */
#pragma once

#include "index/analysis/tasks.h"

/*
 * Gives @sink labelled lines for people to read, as far as things are indexed. A key is translated
 * text here, and an empty one continues the line before. @whole is the table of the whole trace.
 */
void overview_describe(struct index *index, const struct task_table *whole, struct fact_sink *sink);

/* Appends a length of time, or of ticks or events on a trace that has no seconds. */
void duration_text(const struct trace_set *set, int64_t length, struct text *out);
void short_duration_text(const struct trace_set *set, int64_t length, struct text *out);
/* The same for a stretch of the axis, which may count events even though calls are timed. */
void axis_length_text(const struct trace_set *set, int64_t length, struct text *out);

/* Warns of each trace that shares no moment with the first. Needs a complete index. */
void overview_check_overlap(struct index *index);
