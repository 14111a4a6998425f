/* The `dump` layout, which is that of `uftrace replay -f time,tid,duration`. */
#pragma once

#include "loaders/loader.h"

/* The loader's print() and print_start(). */
size_t chrome_print(struct trace *trace, const struct event *events, size_t count,
		    struct text *out);
void chrome_print_start(struct trace *trace, struct text *out);
