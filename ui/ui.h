/* The browser, as the commands see it. */
#pragma once

#include "index/query/position.h"

struct ui_request {
	struct trace_set *set;
	struct trace_set
		*compared; /* the new run, if `set` is the old one of a comparison; or NULL */
	const struct position *at; /* or NULL */
	const char *grep, *where;  /* known to be valid; or NULL */
	bool ignore_case, invert, ascii;
};

/* Runs the browser until the user quits. Closes the sets, also on failure. */
struct error *ui_run(const struct ui_request *request);
