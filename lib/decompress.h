/* One-shot decompression. Thread-safe: each thread keeps its own contexts until it ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum compression {
	COMPRESSION_ZSTD,
	COMPRESSION_ZLIB, /* with the zlib wrapper */
};

/* Returns false unless the @size bytes at @packed are intact and fill exactly @length at @into. */
bool decompress(enum compression compression, const void *packed, size_t size, void *into,
		size_t length);
