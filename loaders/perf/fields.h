/* An event's typed fields, and its stack: the loader's operations of those names. */
#pragma once

#include "loaders/perf/rows.h"

void perf_fields(struct trace *trace, const struct event *event, struct field_sink *sink);
int32_t perf_find_field(struct trace *trace, const struct event *event, const char *name);
void perf_field(struct trace *trace, const struct event *event, uint32_t place,
		struct field_sink *sink);
uint32_t perf_test_word(struct trace *trace, const struct event *event, const char *name,
			const char *word);
bool perf_preemption(struct trace *trace, const struct event *event, struct preemption *out);
bool perf_sample(struct trace *trace, const struct event *event, struct stack_sample *out);
