/* An event's text and fields, which are read from its own JSON each time they are asked for. */
#pragma once

#include "loaders/chrome/trace.h"

/* The loader's text() and fields(). */
void chrome_text(struct trace *trace, const struct event *event, struct text *out);
void chrome_fields(struct trace *trace, const struct event *event, struct field_sink *sink);

/* Appends @prefix and what an exit's E event adds, if it adds anything; returns whether it did. */
bool chrome_result_text(struct trace *trace, const struct event *exit, const char *prefix,
			struct text *out);
