/* Turns parsed options into the selection that they describe, for commands and the browser alike.
 */
#pragma once

#include "index/query/position.h"
#include "index/request/options.h"
#include "index/select/scan.h"

/* What the options mean in a trace. A position is valid only if its option was given. */
struct request {
	struct position at, from, to;
	bool has_from, has_to;
	struct selection selection; /* its range is the whole trace until request_find_range() */
};

/*
 * Compiles the positions and every SELECTION option. With a NULL @set, checks only their form.
 * The error comes from option_error(). On success the caller owns `selection.filter`, and frees it
 * with filter_free(); it does not refer to @options.
 */
struct error *request_compile(const struct options *options, const struct trace_set *set,
			      struct request *request);

/*
 * Sets the ordinals of the selection from --from and --to. Never waits: returns false if more must
 * be indexed first.
 */
bool request_find_range(struct request *request, struct event_reader *reader,
			const struct trace_set *set);
