/*
 * A sieve that drops the entries and exits which lie outside every call of some functions, or else
 * those that are too deep.
 *
 * A record's level says where it belongs, whatever came before it. So when the rest is tracked, a
 * stack may be wrong where calls were dropped, but the calls that are left are right. The sieve
 * gives up on anything for which that does not hold, such as calls without levels, a gap, or a task
 * whose calls are in two streams.
 */
#pragma once

#include "index/decode/sieve.h"
#include "index/decode/trace_state.h"

struct call_sieve;

/* The arguments must outlast it. With no @functions it goes by depth. */
struct call_sieve *call_sieve_new(const struct catalog *catalog,
				  const struct wanted_names *functions);
/* Takes NULL. */
void call_sieve_free(struct call_sieve *calls);

/* The sieve for the slice that @state stands before. By depth, it keeps calls down to @deepest. */
struct sieve *call_sieve_start(struct call_sieve *calls, struct trace_state *state,
			       uint32_t deepest);
