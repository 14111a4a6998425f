#include "loaders/apitrace/decoder.h"

#include <errno.h>

#define INPUT_BYTES (64 << 10)
#define OUTPUT_BYTES (256 << 10)

void decoder_end_short(struct decoder *decoder, uint64_t offset)
{
	decoder_end(decoder, errno ? ENDING_UNREADABLE : ENDING_CUT, offset);
}

void decoder_consume(struct decoder *decoder, size_t size)
{
	const size_t buffered = MIN(size, decoder->available);

	decoder->next += buffered;
	decoder->available -= buffered;
	decoder->offset += size;
}

struct block *decoder_trim(struct block *block, size_t size)
{
	if (size == block->size)
		return block;

	struct block *shorter = block_new(size);

	memcpy(shorter->data, block->data, size);
	block_unref(block);
	return shorter;
}

static bool refill(struct decoder *decoder)
{
	if (!decoder->buffer)
		decoder->buffer = xmalloc(INPUT_BYTES);
	decoder->next = decoder->buffer;
	decoder->available =
		input_read(decoder->input, decoder->offset, decoder->buffer, INPUT_BYTES);
	if (!decoder->available && errno)
		decoder_end_short(decoder, decoder->offset);
	return !decoder->ending.cause;
}

struct block *decoder_pump(struct decoder *decoder,
			   size_t (*step)(struct decoder *decoder, uint8_t *into, size_t room))
{
	struct block *block = block_new(OUTPUT_BYTES);
	const uint64_t restart = decoder->restart;
	size_t size = 0;

	while (size < OUTPUT_BYTES && !decoder->ending.cause && decoder->restart == restart &&
	       (decoder->available || refill(decoder))) {
		const bool starved = !decoder->available;
		const size_t written = step(decoder, block->data + size, OUTPUT_BYTES - size);

		size += written;
		decoder->position += written;
		if (starved && !written && !decoder->ending.cause)
			decoder_end(decoder, ENDING_CUT, decoder->offset);
	}
	/* How much survives of damaged data depends on where the reads fall: align them here. */
	if (decoder->restart != restart)
		decoder->available = 0;
	return decoder_trim(block, size);
}
