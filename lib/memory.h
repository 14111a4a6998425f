/* Allocation that cannot fail. Check a size from a trace against lib/limits.h before using it. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "lib/macros.h"

#define RETURNS_MEMORY __attribute__((returns_nonnull, warn_unused_result))

void *xmalloc(size_t size) RETURNS_MEMORY;
void *xcalloc(size_t count, size_t size) RETURNS_MEMORY;
void *xrealloc(void *memory, size_t count, size_t size) RETURNS_MEMORY;
void *xmemdup(const void *bytes, size_t size) RETURNS_MEMORY;
char *xstrdup(const char *string) RETURNS_MEMORY;
char *xstrndup(const char *string, size_t length) RETURNS_MEMORY;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) RETURNS_MEMORY;

/* For large memory that is about to be filled: maps it in one go, not by a fault for each page. */
void prefault(void *memory, size_t size);

/* Returns @items with room for @wanted elements of @size bytes. New room is zeroed. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size) RETURNS_MEMORY;

/* A growing array. Zero is an empty one; free() its items. */
#define ARRAY(type)                                                                                \
	struct {                                                                                   \
		type *items; /* NOLINT(bugprone-macro-parentheses): a type */                      \
		size_t count, capacity;                                                            \
	}

/* Makes room for @wanted elements in all. Elements never used before are zero. */
#define ARRAY_RESERVE(array, wanted)                                                               \
	((void)(UNLIKELY(!(array)->items || (size_t)(wanted) > (array)->capacity) &&               \
		((array)->items = array_grow((array)->items, &(array)->capacity, (wanted),         \
					     sizeof(*(array)->items)))))

/* Appends one element and yields a pointer to it. */
#define ARRAY_ADD(array)                                                                           \
	(ARRAY_RESERVE(array, (array)->count + 1), &(array)->items[(array)->count++])

/* Gives back the room that is not used. */
#define ARRAY_TRIM(array)                                                                          \
	((array)->items = xrealloc((array)->items, (array)->capacity = (array)->count,             \
				   sizeof(*(array)->items)))

/* qsort(), for which an empty array may be NULL. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Memory that is freed all at once. Zero is an empty arena. Not thread-safe. */
struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t left, size; /* of the last chunk, and of all */
};

/* Returns zeroed memory, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) RETURNS_MEMORY;
char *arena_strndup(struct arena *arena, const char *string, size_t length) RETURNS_MEMORY;
void arena_free(struct arena *arena);
