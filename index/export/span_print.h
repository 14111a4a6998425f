/* Spans as `dump` prints them, one to a line. @scratch is any buffer. */
#pragma once

#include "index/spans/spans.h"

void span_print_text(const struct trace_set *set, const struct trace_span *span,
		     struct text *scratch, struct text *out);
void span_print_json(const struct trace_set *set, const struct trace_span *span,
		     struct text *scratch, struct text *out);
