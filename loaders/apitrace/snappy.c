/* The recorder's own container: "at", then raw snappy blocks, each after its 32-bit size. */
#include <snappy-c.h>

#include "lib/limits.h"
#include "lib/reader.h"
#include "loaders/apitrace/codec.h"
#include "loaders/apitrace/unsnap.h"

#define MAGIC_BYTES 2
#define SIZE_BYTES 4
#define MOST_LENGTH_BYTES 5

struct snappy_chunk {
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

static void start(struct unpacker *unpacker, const struct block *checkpoint)
{
	(void)checkpoint;
	unpacker->offset = MAX(unpacker->offset, MAGIC_BYTES);
}

/* Returns false, with the ending set, if no chunk starts here. */
static bool peek_chunk(struct unpacker *unpacker, struct snappy_chunk *chunk)
{
	const uint64_t offset = unpacker->offset, file_size = unpacker->input->size;
	uint8_t head[SIZE_BYTES + MOST_LENGTH_BYTES];
	struct reader reader =
		reader_of(head, input_read(unpacker->input, offset, head, sizeof(head)), false);

	chunk->packed_size = reader_u32(&reader);

	const bool has_end_mark = !reader.failed && !chunk->packed_size;

	chunk->plain_size = reader_varint(&reader);
	if (offset + (has_end_mark ? SIZE_BYTES : 0) == file_size)
		unpacker_end(unpacker, ENDING_CLEAN, file_size);
	else if (reader.failed && reader.size < sizeof(head))
		unpacker_end_short(unpacker, offset + reader.size);
	else if (reader.failed || has_end_mark || chunk->packed_size > LIMIT_CHUNK_BYTES ||
		 chunk->plain_size > LIMIT_CHUNK_BYTES)
		unpacker_end(unpacker, ENDING_CORRUPT, offset);
	return !unpacker->ending.cause;
}

static void pass_chunk(struct unpacker *unpacker, const struct snappy_chunk *chunk)
{
	unpacker->offset += SIZE_BYTES + chunk->packed_size;
	unpacker->position += chunk->plain_size;
	unpacker->restart = unpacker->position;
}

static bool skip(struct unpacker *unpacker, uint64_t position)
{
	struct snappy_chunk chunk;

	if (!peek_chunk(unpacker, &chunk) || chunk.plain_size > position - unpacker->position ||
	    unpacker->offset + SIZE_BYTES + chunk.packed_size > unpacker->input->size)
		return false;
	pass_chunk(unpacker, &chunk);
	return true;
}

static struct block *decode_chunk(struct unpacker *unpacker, const struct snappy_chunk *chunk)
{
	const uint64_t offset = unpacker->offset + SIZE_BYTES;
	struct block *packed = input_read_block(unpacker->input, offset, chunk->packed_size);
	const bool cut = packed->size < chunk->packed_size;

	if (cut)
		unpacker_end_short(unpacker, offset + packed->size);

	struct block *plain = block_new(chunk->plain_size);

	if (!cut && snappy_uncompress((const char *)packed->data, packed->size, (char *)plain->data,
				      &(size_t){ plain->size }) != SNAPPY_OK)
		unpacker_end(unpacker, ENDING_CORRUPT, unpacker->offset);
	if (unpacker->ending.cause) {
		plain = unpacker_trim(plain, unsnap_salvage(packed, plain));
		unpacker->position += plain->size;
	} else {
		pass_chunk(unpacker, chunk);
	}
	block_unref(packed);
	return plain;
}

static struct block *next(struct unpacker *unpacker)
{
	for (struct snappy_chunk chunk; !unpacker->ending.cause && peek_chunk(unpacker, &chunk);) {
		struct block *plain = decode_chunk(unpacker, &chunk);

		if (plain->size)
			return plain;
		block_unref(plain);
	}
	return block_new(0);
}

const struct codec snappy_codec = {
	.name = "snappy",
	.unpacker_size = sizeof(struct unpacker),
	.start = start,
	.next = next,
	.skip = skip,
};
