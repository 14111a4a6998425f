/* The bytes of a file that may be compressed as a whole, read from start to end. */
#pragma once

#include "lib/input.h"

enum wrapping {
	WRAPPING_NONE,
	WRAPPING_GZIP,
	WRAPPING_ZSTD,
};

/* What the first bytes of a file say. */
enum wrapping wrapping_of(const void *head, size_t size);

struct unwrapper;

struct unwrapper *unwrapper_open(struct input *input, enum wrapping wrapping);
void unwrapper_close(struct unwrapper *source);

/* Before the first read: lets zstd take up to 2 GiB of memory, as `zstd --long=31` asks for. */
void unwrapper_allow_any_window(struct unwrapper *source);

/* Reads the next @size bytes, and returns how many there were: fewer only at the end. */
size_t unwrapper_read(struct unwrapper *source, void *into, size_t size);

/* How many bytes of the file have been used. */
uint64_t unwrapper_offset(const struct unwrapper *source);

/* Whether the bytes ended because compressed data is cut short or damaged. */
bool unwrapper_is_broken(const struct unwrapper *source);

/* Whether it is broken only in that the file ends too soon. */
bool unwrapper_is_cut(const struct unwrapper *source);
