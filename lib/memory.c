#include "lib/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/i18n.h"

/* Chunks start small, since a trace may have thousands of arenas. */
#define LEAST_CHUNK_BYTES 1024
#define MOST_CHUNK_BYTES 32768
/* Past this an array grows by an eighth, since spare room is zeroed and so takes memory. */
#define LARGE_ARRAY_BYTES (1 << 20)
#define LEAST_PREFAULT_BYTES (256 << 10)

struct arena_chunk {
	struct arena_chunk *next;
	max_align_t bytes[];
};

static void *checked(void *memory)
{
	if (!memory)
		fatal(_("out of memory"));
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *string)
{
	return checked(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
	return checked(strndup(length ? string : "", length));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	if (vasprintf(&string, format, arguments) < 0)
		string = NULL;
	va_end(arguments);
	return checked(string);
}

void prefault(void *memory, size_t size)
{
#ifdef MADV_POPULATE_WRITE
	const size_t skip = -(uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);

	if (size >= LEAST_PREFAULT_BYTES && size > skip)
		madvise((char *)memory + skip, size - skip, MADV_POPULATE_WRITE);
#else
	(void)memory;
	(void)size;
#endif
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	const size_t old = *capacity;

	if (items && wanted <= old)
		return items;
	*capacity = MAX(wanted, old * size < LARGE_ARRAY_BYTES ? MAX(old * 2, 4) : old + old / 8);
	items = xrealloc(items, *capacity, size);
	memset((char *)items + old * size, 0, (*capacity - old) * size);
	return items;
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}

void *arena_alloc(struct arena *arena, size_t size)
{
	const size_t alignment = _Alignof(max_align_t);

	if (size > SIZE_MAX / 2)
		fatal(_("out of memory"));
	size = (MAX(size, 1) + alignment - 1) & ~(alignment - 1);
	if (size > arena->left) {
		const size_t room =
			MAX(size, CLAMP(arena->size / 4, LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES));
		struct arena_chunk *chunk = xcalloc(1, sizeof(*chunk) + room);

		chunk->next = arena->chunks;
		arena->chunks = chunk;
		arena->next = (char *)chunk->bytes;
		arena->left = room;
		arena->size += room;
	}
	arena->left -= size;
	arena->next += size;
	return arena->next - size;
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);

	return length ? memcpy(copy, string, length) : copy;
}

void arena_free(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *next = arena->chunks->next;

		free(arena->chunks);
		arena->chunks = next;
	}
	*arena = (struct arena){ 0 };
}
