/* Events as JSON. */
#pragma once

#include "index/decode/slice.h"
#include "loaders/trace_set.h"

struct trace_span;

/*
 * Appends the event's fields as members of the object that is open in @out, for a trace viewer: an
 * integer of 2^63 or more, which those misread, is a string of hex digits.
 */
void json_fields(const struct trace_set *set, const struct event *event, struct text *out);

/*
 * The same for a span. With @labels, it appends there the members for the fields' labels, and
 * writes every integer as a number.
 */
void json_span_fields(const struct trace_set *set, const struct trace_span *span,
		      struct text *labels, struct text *out);

/* Appends the members "task", and "tid" if the task has one. @scratch is any buffer. */
void json_task(const struct trace_set *set, uint32_t task, uint32_t comm, struct text *scratch,
	       struct text *out);

/* Appends a member whose value is a time, as a string. */
void json_time(const struct trace_set *set, const char *key, int64_t time, struct text *out);

/* Appends the line of `dump --format json`. */
void json_event(const struct trace_set *set, const struct event *event, uint64_t ordinal,
		uint64_t frame, struct text *scratch, struct text *out);
