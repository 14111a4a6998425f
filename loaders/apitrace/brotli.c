/* Brotli, whose only restart point is the start of the file. */
#include <brotli/decode.h>

#include "lib/i18n.h"
#include "loaders/apitrace/codec.h"

/* The library yields nothing until its input runs out or its window, of up to 16 MiB, is full. */
#define STEP_BYTES 4096

struct brotli_unpacker {
	struct unpacker base;
	BrotliDecoderState *state;
};

static void start(struct unpacker *unpacker, const struct block *checkpoint)
{
	struct brotli_unpacker *brotli = (struct brotli_unpacker *)unpacker;

	(void)checkpoint;
	brotli->state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
	if (!brotli->state)
		fatal(_("out of memory"));
}

static void stop(struct unpacker *unpacker)
{
	BrotliDecoderDestroyInstance(((struct brotli_unpacker *)unpacker)->state);
}

static size_t step(struct unpacker *unpacker, uint8_t *into, size_t room)
{
	BrotliDecoderState *state = ((struct brotli_unpacker *)unpacker)->state;
	const uint8_t *in = unpacker->next;
	const size_t offered =
		BrotliDecoderHasMoreOutput(state) ? 0 : MIN(unpacker->available, STEP_BYTES);
	size_t in_left = offered, out_left = room;
	const BrotliDecoderResult status =
		BrotliDecoderDecompressStream(state, &in_left, &in, &out_left, &into, NULL);

	unpacker_consume(unpacker, offered - in_left);
	if (status == BROTLI_DECODER_RESULT_SUCCESS && unpacker->offset == unpacker->input->size)
		unpacker_end(unpacker, ENDING_CLEAN, unpacker->offset);
	else if (status == BROTLI_DECODER_RESULT_SUCCESS || status == BROTLI_DECODER_RESULT_ERROR)
		unpacker_end(unpacker, ENDING_CORRUPT, unpacker->offset);
	return room - out_left;
}

static struct block *next(struct unpacker *unpacker)
{
	return unpacker_pump(unpacker, step);
}

const struct codec brotli_codec = {
	.name = "brotli",
	.unpacker_size = sizeof(struct brotli_unpacker),
	.start = start,
	.stop = stop,
	.next = next,
};
