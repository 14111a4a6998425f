/* How an expression names one of an event's values. */
#pragma once

#include "loaders/trace_set.h"

/* Appends the path, such as `pDesc.Width` or `args[2]`, of the value @number, counted from 1. */
void field_path_append(const struct trace_set *set, const struct event *event, uint64_t number,
		       struct text *out);
