/* What a span says: its fields, and its words for a row. */
#pragma once

#include "index/spans/spans.h"
#include "lib/span.h"

/* Gives @sink the span's own fields, those of its first event, and those of its last that are new.
 */
void span_fields(const struct trace_set *set, const struct trace_span *span,
		 struct field_sink *sink);

/* Whether the spans of some kind have a field of their own with this @name. */
bool span_has_own_field(struct span name);

/* Appends its own fields as `key=value` words, sanitised as one line. Only some kinds have any. */
void span_words(const struct trace_span *span, struct text *out);
