/*
 * One copy of what the metadata of several traces have in common. An LTTng session with per-process
 * buffers has a trace for each of thousands of processes, and they declare nearly the same.
 */
#pragma once

#include "lib/id_table.h"
#include "lib/span.h"
#include "loaders/ctf/model.h"

/* Zero is an empty one. */
struct ctf_pool {
	struct arena arena;
	ARRAY(struct span) items;
	struct id_table places; /* in `items`, by the hash of their bytes */
};

/* Moves the types and strings of @metadata, which has no layouts yet, into @pool. */
void ctf_pool_take(struct ctf_pool *pool, struct ctf_metadata *metadata);

void ctf_pool_free(struct ctf_pool *pool);
