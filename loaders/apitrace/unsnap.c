/*
 * A block is its plain size as a varint, then elements: literal bytes, or copies of earlier output.
 * Each starts with a tag, whose two low bits are its kind.
 */
#include "loaders/apitrace/unsnap.h"

#include "lib/reader.h"

#define LONGEST_SHORT_LITERAL 60 /* a tag that says more counts the bytes of the length instead */

enum element_kind {
	ELEMENT_LITERAL,
	ELEMENT_NEAR_COPY, /* 3 bits of length, 11 of distance */
	ELEMENT_COPY,	   /* 16 bits of distance */
	ELEMENT_FAR_COPY,  /* 32 bits of distance */
};

static void repeat_output(uint8_t *to, size_t distance, size_t length)
{
	const uint8_t *const from = to - distance;

	/* Each round doubles the pattern. */
	for (size_t part; length; to += part, length -= part) {
		part = MIN(length, (size_t)(to - from));
		memcpy(to, from, part);
	}
}

/* Returns how many bytes the next element adds to the @size that @plain holds; 0 if it is bad. */
static size_t decode_element(struct reader *packed, struct block *plain, size_t size)
{
	const uint8_t tag = reader_u8(packed);
	uint64_t length = (tag >> 2) + 1, distance;

	if ((tag & 3) == ELEMENT_LITERAL) {
		if (length > LONGEST_SHORT_LITERAL) {
			const size_t count = length - LONGEST_SHORT_LITERAL;

			length = 1;
			for (size_t i = 0; i < count; i++)
				length += (uint64_t)reader_u8(packed) << 8 * i;
		}
		if (length > plain->size - size)
			return 0;
		length = MIN(length, reader_left(packed));
		memcpy(plain->data + size, packed->data + packed->position, length);
		reader_bytes(packed, length);
		return length;
	}
	if ((tag & 3) == ELEMENT_NEAR_COPY) {
		length = (tag >> 2 & 7) + 4;
		distance = (uint64_t)(tag >> 5) << 8 | reader_u8(packed);
	} else {
		distance = reader_unsigned(packed, (tag & 3) == ELEMENT_COPY ? 2 : 4);
	}
	if (packed->failed || !distance || distance > size || length > plain->size - size)
		return 0;
	repeat_output(plain->data + size, distance, length);
	return length;
}

size_t unsnap_salvage(const struct block *packed, struct block *plain)
{
	struct reader reader = reader_of(packed->data, packed->size, false);
	size_t size = 0;

	reader_varint(&reader);
	for (size_t length = 1; length && reader_left(&reader); size += length) {
		/* Zeros would pass for one-byte literals, which no compressor writes in a row. */
		if (!load_u64(packed->data + reader.position, false))
			break;
		length = decode_element(&reader, plain, size);
	}
	return size;
}
