/* The members of an index. Only index.c and lookup.c see them. */
#pragma once

#include "index/store/decoder.h"
#include "index/store/tree.h"
#include "lib/lru.h"

struct index {
	struct trace_set *set;
	struct tree *tree;
	struct build build;
	uint64_t shared_slices; /* with the `earlier` index of its options */
	uint64_t offered_bytes; /* the builder's own */
	struct lru cache;	/* of nodes and slices */
	pthread_mutex_t decoder_lock;
	struct decoder decoder;
	/* The slice that was evicted last. New memory costs more than filling it does. */
	struct cached_slice *_Atomic spare;
};
