/* Events as text and as fields. All but the first are operations of struct loader. */
#pragma once

#include "loaders/tracedat/tracedat.h"

/* Lays out the columns that depend only on the metadata. */
void tracedat_prepare_layout(struct tracedat *file);

void tracedat_text(struct trace *trace, const struct event *event, struct text *out);
bool tracedat_may_hold(struct trace *trace, const struct event *event, const struct needle *needle);
void tracedat_fields(struct trace *trace, const struct event *event, struct field_sink *sink);
int32_t tracedat_find_field(struct trace *trace, const struct event *event, const char *name);
void tracedat_field(struct trace *trace, const struct event *event, uint32_t place,
		    struct field_sink *sink);
bool tracedat_preemption(struct trace *trace, const struct event *event, struct preemption *out);
uint32_t tracedat_test_word(struct trace *trace, const struct event *event, const char *name,
			    const char *word);
void tracedat_print_start(struct trace *trace, struct text *out);

/* The layout of `trace-cmd report -t -N`. */
size_t tracedat_print(struct trace *trace, const struct event *events, size_t count,
		      struct text *out);

/* describe.c */
void tracedat_describe(struct trace *trace, struct fact_sink *sink);
