#include "loaders/apitrace/codec.h"

#include <errno.h>

#define INPUT_BYTES (64 << 10)
#define OUTPUT_BYTES (256 << 10)

void unpacker_end_short(struct unpacker *unpacker, uint64_t offset)
{
	unpacker_end(unpacker, errno ? ENDING_UNREADABLE : ENDING_CUT, offset);
}

void unpacker_consume(struct unpacker *unpacker, size_t size)
{
	const size_t buffered = MIN(size, unpacker->available);

	unpacker->next += buffered;
	unpacker->available -= buffered;
	unpacker->offset += size;
}

struct block *unpacker_trim(struct block *block, size_t size)
{
	if (size == block->size)
		return block;

	struct block *shorter = block_new(size);

	memcpy(shorter->data, block->data, size);
	block_unref(block);
	return shorter;
}

static bool refill(struct unpacker *unpacker)
{
	if (!unpacker->buffer)
		unpacker->buffer = xmalloc(INPUT_BYTES);
	unpacker->next = unpacker->buffer;
	unpacker->available =
		input_read(unpacker->input, unpacker->offset, unpacker->buffer, INPUT_BYTES);
	if (!unpacker->available && errno)
		unpacker_end_short(unpacker, unpacker->offset);
	return !unpacker->ending.cause;
}

struct block *unpacker_pump(struct unpacker *unpacker,
			    size_t (*step)(struct unpacker *unpacker, uint8_t *into, size_t room))
{
	struct block *block = block_new(OUTPUT_BYTES);
	const uint64_t restart = unpacker->restart;
	size_t size = 0;

	while (size < OUTPUT_BYTES && !unpacker->ending.cause && unpacker->restart == restart &&
	       (unpacker->available || refill(unpacker))) {
		const bool starved = !unpacker->available;
		const size_t written = step(unpacker, block->data + size, OUTPUT_BYTES - size);

		size += written;
		unpacker->position += written;
		if (starved && !written && !unpacker->ending.cause)
			unpacker_end(unpacker, ENDING_CUT, unpacker->offset);
	}
	/* How much survives of damaged data depends on where the reads fall: align them here. */
	if (unpacker->restart != restart)
		unpacker->available = 0;
	return unpacker_trim(block, size);
}
