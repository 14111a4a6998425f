/* The browser, as the commands see it. */
#pragma once

#include "index/request/compile.h"
#include "index/store/follower.h"

struct ui_request {
	struct trace_set *set;
	struct trace_set
		*compared; /* the new run, if `set` is the old one of a comparison; or NULL */
	struct follower *follower;     /* of `set`, or NULL */
	const struct options *options; /* known to be valid */
	const struct position *at;     /* or NULL */
};

/* Runs the browser until the user quits. Closes the sets, also on failure. */
struct error *ui_run(const struct ui_request *request);
