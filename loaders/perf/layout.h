/* An event's text, and its lines in a dump: the loader's operations of those names. */
#pragma once

#include "loaders/perf/rows.h"

void perf_text(struct trace *trace, const struct event *event, struct text *out);
bool perf_may_hold(struct trace *trace, const struct event *event, const struct needle *needle);
size_t perf_print(struct trace *trace, const struct event *events, size_t count, struct text *out);
