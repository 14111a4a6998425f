/* Bytes that are shared between threads and freed with their last reference. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "lib/memory.h"

/* Readable bytes after a block's last, so that a wide load need not stop at the end. */
#define BLOCK_SLACK 64

struct block {
	atomic_size_t references;
	size_t size;
	_Alignas(16) uint8_t data[];
};

/* The bytes are not initialised; the slack is zero. */
struct block *block_new(size_t size) RETURNS_MEMORY;

static inline struct block *block_ref(struct block *block)
{
	atomic_fetch_add_explicit(&block->references, 1, memory_order_relaxed);
	return block;
}

/* @block may be NULL. */
void block_unref(struct block *block);

/* References that are dropped together. Zero is an empty list. */
struct block_list {
	ARRAY(struct block *) blocks;
	size_t bytes;
};

/* Takes a reference to @block, unless it is the one added last. */
void block_list_add(struct block_list *list, struct block *block);
/* Moves the references of @from to @list. */
void block_list_take(struct block_list *list, struct block_list *from);
void block_list_clear(struct block_list *list);
void block_list_free(struct block_list *list);
