/* Reads an event's fields from its text, under the names that they have in a trace.dat. */
#pragma once

#include "loaders/loader.h"

void ftrace_fields(struct trace *trace, const struct event *event, struct field_sink *sink);
