/* The recorder's own container: "at", then raw snappy blocks, each after its 32-bit size. */
#include <snappy-c.h>

#include "lib/limits.h"
#include "lib/reader.h"
#include "loaders/apitrace/decoder.h"

#define MAGIC_BYTES 2
#define SIZE_BYTES 4
#define MOST_LENGTH_BYTES 5

enum element_kind {
	ELEMENT_LITERAL,
	ELEMENT_NEAR_COPY,
	ELEMENT_COPY,
	ELEMENT_FAR_COPY,
};

struct chunk {
	uint64_t packed_size, plain_size;
};

bool snappy_codec_fits(const uint8_t *head, size_t size)
{
	struct reader reader = reader_of(head, size, false);

	return size >= MAGIC_BYTES &&
	       !memcmp(reader_bytes(&reader, MAGIC_BYTES), "at", MAGIC_BYTES) &&
	       (size == MAGIC_BYTES ||
		(reader_u32(&reader) <= LIMIT_CHUNK_BYTES && !reader.failed));
}

static void start(struct decoder *decoder, const struct block *checkpoint)
{
	(void)checkpoint;
	decoder->offset = MAX(decoder->offset, MAGIC_BYTES);
}

/* Returns false, with the ending set, if no chunk starts here. */
static bool peek_chunk(struct decoder *decoder, struct chunk *chunk)
{
	const uint64_t offset = decoder->offset, file_size = decoder->input->size;
	uint8_t head[SIZE_BYTES + MOST_LENGTH_BYTES];
	struct reader reader =
		reader_of(head, input_read(decoder->input, offset, head, sizeof(head)), false);

	chunk->packed_size = reader_u32(&reader);

	const bool has_end_mark = !reader.failed && !chunk->packed_size;

	chunk->plain_size = reader_varint(&reader);
	if (offset + (has_end_mark ? SIZE_BYTES : 0) == file_size)
		decoder_end(decoder, ENDING_CLEAN, file_size);
	else if (reader.failed && reader.size < sizeof(head))
		decoder_end_short(decoder, offset + reader.size);
	else if (reader.failed || has_end_mark || chunk->packed_size > LIMIT_CHUNK_BYTES ||
		 chunk->plain_size > LIMIT_CHUNK_BYTES)
		decoder_end(decoder, ENDING_CORRUPT, offset);
	return !decoder->ending.cause;
}

static void pass_chunk(struct decoder *decoder, const struct chunk *chunk)
{
	decoder->offset += SIZE_BYTES + chunk->packed_size;
	decoder->position += chunk->plain_size;
	decoder->restart = decoder->position;
}

static bool skip(struct decoder *decoder, uint64_t position)
{
	struct chunk chunk;

	if (!peek_chunk(decoder, &chunk) || chunk.plain_size > position - decoder->position ||
	    decoder->offset + SIZE_BYTES + chunk.packed_size > decoder->input->size)
		return false;
	pass_chunk(decoder, &chunk);
	return true;
}

/* Returns how many bytes the next element adds to the @size that @plain holds; 0 if it is bad. */
static size_t salvage_element(struct reader *packed, struct block *plain, size_t size)
{
	const uint8_t tag = reader_u8(packed);
	uint64_t length = (tag >> 2) + 1, distance;

	if ((tag & 3) == ELEMENT_LITERAL) {
		if (length > 60) {
			const size_t count = length - 60;

			length = 1;
			for (size_t i = 0; i < count; i++)
				length += (uint64_t)reader_u8(packed) << 8 * i;
		}
		if (length > plain->size - size)
			return 0;
		length = MIN(length, reader_left(packed));
		if (length)
			memcpy(plain->data + size, reader_bytes(packed, length), length);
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
	for (size_t i = size; i < size + length; i++)
		plain->data[i] = plain->data[i - distance];
	return length;
}

/* The library gives all of a chunk or nothing. This decodes up to a cut or a bad element. */
static size_t salvage(const struct block *chunk, struct block *plain)
{
	struct reader packed = reader_of(chunk->data, chunk->size, false);
	size_t size = 0, length = 1;

	reader_varint(&packed);
	for (; length && reader_left(&packed); size += length) {
		/* Zeros would pass for one-byte literals, which no compressor writes in a row. */
		if (!load_u64(chunk->data + packed.position, false))
			break;
		length = salvage_element(&packed, plain, size);
	}
	return size;
}

static struct block *decode_chunk(struct decoder *decoder, const struct chunk *chunk)
{
	const uint64_t offset = decoder->offset + SIZE_BYTES;
	struct block *packed = input_read_block(decoder->input, offset, chunk->packed_size);
	const bool cut = packed->size < chunk->packed_size;

	if (cut)
		decoder_end_short(decoder, offset + packed->size);

	struct block *plain = block_new(chunk->plain_size);
	size_t size = plain->size;

	if (!cut && snappy_uncompress((const char *)packed->data, packed->size, (char *)plain->data,
				      &size) != SNAPPY_OK)
		decoder_end(decoder, ENDING_CORRUPT, decoder->offset);
	if (decoder->ending.cause) {
		plain = decoder_trim(plain, salvage(packed, plain));
		decoder->position += plain->size;
	} else {
		pass_chunk(decoder, chunk);
	}
	block_unref(packed);
	return plain;
}

static struct block *next(struct decoder *decoder)
{
	for (struct chunk chunk; !decoder->ending.cause && peek_chunk(decoder, &chunk);) {
		struct block *plain = decode_chunk(decoder, &chunk);

		if (plain->size)
			return plain;
		block_unref(plain);
	}
	return block_new(0);
}

const struct codec snappy_codec = {
	.name = "snappy",
	.decoder_size = sizeof(struct decoder),
	.start = start,
	.next = next,
	.skip = skip,
};
