/* An event as text. These are the operations of `struct loader` with the same names. */
#pragma once

#include "loaders/loader.h"

/* The body of the event's line, without trace-cmd's padding. */
void ftrace_text(struct trace *trace, const struct event *event, struct text *out);

/* The file's own lines. */
size_t ftrace_print(struct trace *trace, const struct event *events, size_t count,
		    struct text *out);
