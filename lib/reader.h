/*
 * The bounds-checked reader. A read past the end yields zero and marks the reader as failed for
 * good, with its position left at the failing offset: read a whole structure, then check once.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/macros.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Unchecked and unaligned loads, for bytes that are known to be there. */
static inline uint16_t load_u16(const void *at, bool big_endian)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

static inline uint32_t load_u32(const void *at, bool big_endian)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static inline uint64_t load_u64(const void *at, bool big_endian)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

/* A @size other than 1, 2, 4 or 8 yields zero. */
static inline uint64_t load_unsigned(const void *at, size_t size, bool big_endian)
{
	switch (size) {
	case 1:
		return *(const uint8_t *)at;
	case 2:
		return load_u16(at, big_endian);
	case 4:
		return load_u32(at, big_endian);
	case 8:
		return load_u64(at, big_endian);
	default:
		return 0;
	}
}

/* @bits is 1 to 64. */
static inline int64_t sign_extend(uint64_t value, uint32_t bits)
{
	const uint32_t unused = (64 - bits) & 63;

	return (int64_t)(value << unused) >> unused;
}

struct reader {
	const uint8_t *data;
	size_t size, position;
	bool big_endian, failed;
};

static inline struct reader reader_of(const void *data, size_t size, bool big_endian)
{
	return (struct reader){ .data = data ? data : "", .size = size, .big_endian = big_endian };
}

static inline size_t reader_left(const struct reader *reader)
{
	return reader->failed ? 0 : reader->size - reader->position;
}

/* Steps over @length bytes and returns them, or NULL. */
static inline const uint8_t *reader_bytes(struct reader *reader, uint64_t length)
{
	if (UNLIKELY(reader->failed || length > reader->size - reader->position)) {
		reader->failed = true;
		return NULL;
	}
	reader->position += length;
	return reader->data + reader->position - length;
}

static inline uint64_t reader_unsigned(struct reader *reader, size_t size)
{
	const uint8_t *at = reader_bytes(reader, size);

	return at ? load_unsigned(at, size, reader->big_endian) : 0;
}

static inline uint8_t reader_u8(struct reader *reader)
{
	return (uint8_t)reader_unsigned(reader, 1);
}

static inline uint16_t reader_u16(struct reader *reader)
{
	return (uint16_t)reader_unsigned(reader, 2);
}

static inline uint32_t reader_u32(struct reader *reader)
{
	return (uint32_t)reader_unsigned(reader, 4);
}

static inline uint64_t reader_u64(struct reader *reader)
{
	return reader_unsigned(reader, 8);
}

/* LEB128, of at most ten bytes. */
static inline uint64_t reader_varint(struct reader *reader)
{
	const uint8_t *bytes = reader->data + reader->position;
	const size_t most = MIN(reader_left(reader), 10);
	uint64_t value = 0;

	for (size_t at = 0; at < most; at++) {
		value |= (uint64_t)(bytes[at] & 0x7f) << 7 * at;
		if (bytes[at] < 0x80) {
			reader->position += at + 1;
			return value;
		}
	}
	reader->position += most;
	reader->failed = true;
	return 0;
}

/* What text_signed_varint() wrote. */
static inline int64_t reader_signed_varint(struct reader *reader)
{
	const uint64_t value = reader_varint(reader);

	return (int64_t)(value >> 1 ^ -(value & 1));
}

/* What text_sized() wrote, as a reader of its own. */
static inline struct reader reader_sized(struct reader *reader)
{
	const uint64_t size = reader_varint(reader);
	const uint8_t *bytes = reader_bytes(reader, size);

	return reader_of(bytes, bytes ? size : 0, reader->big_endian);
}

/* Steps over a NUL-terminated string and returns it, or "". */
static inline const char *reader_string(struct reader *reader)
{
	const char *start = (const char *)reader->data + reader->position;

	return reader_bytes(reader, strnlen(start, reader_left(reader)) + 1) ? start : "";
}
