/* The recorder's own container: "at", then raw snappy blocks, each after its 32-bit size. */
#include "lib/limits.h"
#include "lib/reader.h"
#include "loaders/apitrace/decoder.h"
#include "loaders/apitrace/unsnap.h"

#define MAGIC_BYTES 2
#define SIZE_BYTES 4
#define MOST_LENGTH_BYTES 5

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

static struct block *decode_chunk(struct decoder *decoder, const struct chunk *chunk)
{
	const uint64_t offset = decoder->offset + SIZE_BYTES;
	struct block *packed = input_read_block(decoder->input, offset, chunk->packed_size);
	const bool cut = packed->size < chunk->packed_size;

	if (cut)
		decoder_end_short(decoder, offset + packed->size);

	struct block *plain = block_new(chunk->plain_size);

	if (!cut && !unsnap_whole(packed, plain))
		decoder_end(decoder, ENDING_CORRUPT, decoder->offset);
	if (decoder->ending.cause) {
		plain = decoder_trim(plain, unsnap_salvage(packed, plain));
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
