/* The text of a file that may be compressed as a whole, read from start to end. */
#pragma once

#include "lib/input.h"

enum wrapping {
	WRAPPING_NONE,
	WRAPPING_GZIP,
	WRAPPING_ZSTD,
};

/* What the first bytes of a file say. */
enum wrapping wrapping_of(const void *head, size_t size);

struct chrome_source;

struct chrome_source *chrome_source_open(struct input *input, enum wrapping wrapping);
void chrome_source_close(struct chrome_source *source);

/* Reads the next @size bytes of text, and returns how many there were: fewer only at the end. */
size_t chrome_source_read(struct chrome_source *source, void *into, size_t size);

/* How many bytes of the file have been used. */
uint64_t chrome_source_offset(const struct chrome_source *source);

/* Whether the text ended because compressed data is cut short or damaged. */
bool chrome_source_is_broken(const struct chrome_source *source);
