/*
 * A block is its plain size as a varint, then elements: literal bytes, or copies of earlier output.
 * Each starts with a tag, whose two low bits are its kind.
 */
#include "loaders/apitrace/unsnap.h"

#include "lib/reader.h"

#define LONGEST_COPY 64
#define LONGEST_SHORT_LITERAL 60 /* a tag that says more counts the bytes of the length instead */

enum element_kind {
	ELEMENT_LITERAL,
	ELEMENT_NEAR_COPY, /* 3 bits of length, 11 of distance */
	ELEMENT_COPY,	   /* 16 bits of distance */
	ELEMENT_FAR_COPY,  /* 32 bits of distance */
};

/* What a tag says, worked out beforehand so that the quick loop need not branch on the kind. */
struct tag {
	uint8_t length;	   /* UINT8_MAX for what the quick loop leaves alone */
	uint16_t mask;	   /* which of the next two bytes' bits are distance */
	uint16_t distance; /* to add to those; more than any length for a literal */
	uint16_t reach;	   /* all ones for a copy */
};

/* clang-format off */
#define LITERAL_TAG(n) { (n) < LONGEST_SHORT_LITERAL ? (n) + 1 : UINT8_MAX, 0, LONGEST_COPY, 0 }
#define NEAR_TAG(n) { ((n) & 7) + 4, 0xff, (n) >> 3 << 8, 0xffff }
#define COPY_TAG(n) { (n) + 1, 0xffff, 0, 0xffff }
#define FAR_TAG { .length = UINT8_MAX }
/* clang-format on */
#define TAGS_1(n) LITERAL_TAG(n), NEAR_TAG(n), COPY_TAG(n), FAR_TAG
#define TAGS_4(n) TAGS_1(n), TAGS_1((n) + 1), TAGS_1((n) + 2), TAGS_1((n) + 3)
#define TAGS_16(n) TAGS_4(n), TAGS_4((n) + 4), TAGS_4((n) + 8), TAGS_4((n) + 12)

static const struct tag tags[256] = { TAGS_16(0), TAGS_16(16), TAGS_16(32), TAGS_16(48) };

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
		length = tags[tag].length;
		distance = tags[tag].distance + reader_u8(packed);
	} else {
		distance = reader_unsigned(packed, (tag & 3) == ELEMENT_COPY ? 2 : 4);
	}
	if (packed->failed || !distance || distance > size || length > plain->size - size)
		return 0;
	repeat_output(plain->data + size, distance, length);
	return length;
}

/* The two ranges may overlap, but not in the bytes that matter. */
static ALWAYS_INLINE void move_32(uint8_t *to, const uint8_t *from)
{
	uint8_t first[16], second[16];

	memcpy(first, from, 16);
	memcpy(second, from + 16, 16);
	memcpy(to, first, 16);
	memcpy(to + 16, second, 16);
}

/* Decodes the common elements until near either block's end, and returns the new @size. */
static size_t decode_quickly(struct reader *packed, struct block *plain, size_t size)
{
	const uint8_t *in = packed->data + packed->position;
	const uint8_t *const in_end = packed->data + packed->size - MIN(packed->size, LONGEST_COPY);
	const size_t end = plain->size - MIN(plain->size, LONGEST_COPY);
	uint8_t *const out = plain->data;

	while (in < in_end && size < end) {
		const size_t kind = *in & 3, literal_length = (*in >> 2) + 1U;
		const struct tag *tag = &tags[*in];
		const size_t length = tag->length;
		const size_t distance = (load_u16(in + 1, false) & tag->mask) + tag->distance;
		const size_t back = distance & tag->reach;

		if (UNLIKELY(length > LONGEST_COPY || distance < length || back > size))
			break;

		const uint8_t *const sources[] = { in + 1, out + size - back };
		const uint8_t *const from = sources[tag->reach & 1];

		move_32(out + size, from);
		if (length > 32)
			move_32(out + size + 32, from + 32);
		size += length;
		/* The next element waits for this, so no table is used: a copy has `kind` bytes
		 * more. */
		in += 1 + (kind == ELEMENT_LITERAL ? literal_length : kind);
	}
	packed->position = (size_t)(in - packed->data);
	return size;
}

bool unsnap_whole(const struct block *packed, struct block *plain)
{
	struct reader reader = reader_of(packed->data, packed->size, false);
	size_t size = 0;

	reader_varint(&reader);
	for (size_t length; reader_left(&reader); size += length) {
		size = decode_quickly(&reader, plain, size);
		length = decode_element(&reader, plain, size);
		if (!length)
			return false;
	}
	return !reader.failed && size == plain->size;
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
