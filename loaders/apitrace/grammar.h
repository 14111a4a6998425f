/*
 * The decompressed data of an apitrace file. Numbers are LEB128, and a string is a length and
 * bytes.
 *
 *   file    = version [semantic-version {name value} ""]     the bracketed part from version 6
 *             {ENTER [thread] function details | LEAVE call-number details}      thread from 4
 *   details = {ARGUMENT index value | RESULT value | BACKTRACE count frame... | FLAGS bits} END
 *
 * A function, frame, enum, bitmask or struct is an id, followed by a signature's body if the id is
 * new. Calls are numbered in the order of their enter events.
 *
 * An event's payload is its call's enter event without the first byte, then the whole leave event
 * if there was one. It holds no signature bodies, and has TYPE_FAR_BLOB for each big blob; so most
 * payloads are simply bytes of the file. Payloads are valid, and are read without checks.
 */
#pragma once

#include <stdint.h>

#include "lib/limits.h"
#include "lib/macros.h"

enum format_version {
	/* Before, an enum's signature is one value, and no value follows. */
	VERSION_WHOLE_ENUMS = 3,
	VERSION_THREADS = 4,
	VERSION_PROPERTIES = 6,
	VERSION_NEWEST = 6,
};

enum record_kind {
	RECORD_ENTER,
	RECORD_LEAVE,
};

enum detail_kind {
	DETAIL_END = 0,
	DETAIL_ARGUMENT = 1,
	DETAIL_RESULT = 2,
	DETAIL_BACKTRACE = 4,
	DETAIL_FLAGS = 5,
};

#define CALL_FAKE 1 /* in DETAIL_FLAGS: the recorder made this call up */

enum frame_detail {
	FRAME_END,
	FRAME_MODULE,
	FRAME_FUNCTION,
	FRAME_FILE,
	FRAME_LINE,
	FRAME_OFFSET,
};

enum type_code {
	TYPE_NULL,
	TYPE_FALSE,
	TYPE_TRUE,
	TYPE_NEGATIVE,	  /* magnitude */
	TYPE_UNSIGNED,	  /* number */
	TYPE_FLOAT,	  /* 4 bytes */
	TYPE_DOUBLE,	  /* 8 bytes */
	TYPE_STRING,	  /* string */
	TYPE_BLOB,	  /* string */
	TYPE_ENUM,	  /* signature, then a negative or unsigned value */
	TYPE_BITMASK,	  /* signature number */
	TYPE_ARRAY,	  /* count value... */
	TYPE_STRUCT,	  /* signature value... */
	TYPE_POINTER,	  /* number */
	TYPE_PAIR,	  /* the value for humans, the value for machines */
	TYPE_WIDE_STRING, /* count number... */
	TYPE_FAR_BLOB,	  /* in payloads only: size position */
};

#define LARGEST_NEAR_BLOB 4096
#define MOST_NUMBER_BYTES 10
/* How deep values may nest, leaving a level for the call itself. */
#define DEEPEST_VALUE (LIMIT_NESTING - 1)

/* Reads a number, unchecked. */
static ALWAYS_INLINE uint64_t take_number(const uint8_t **at)
{
	uint64_t value = *(*at)++;

	if (LIKELY(value < 0x80))
		return value;
	value &= 0x7f;
#pragma GCC unroll 9
	for (uint32_t i = 1; i < MOST_NUMBER_BYTES; i++) {
		const uint64_t byte = *(*at)++;

		value |= (byte & 0x7f) << 7 * i;
		if (byte < 0x80)
			break;
	}
	return value;
}
