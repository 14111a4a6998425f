/* Brotli, whose only restart point is the start of the file. */
#include <brotli/decode.h>

#include "lib/i18n.h"
#include "loaders/apitrace/decoder.h"

struct brotli_decoder {
	struct decoder base;
	BrotliDecoderState *state;
};

static void start(struct decoder *decoder, const struct block *checkpoint)
{
	struct brotli_decoder *brotli = (struct brotli_decoder *)decoder;

	(void)checkpoint;
	brotli->state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
	if (!brotli->state)
		fatal(_("out of memory"));
}

static void stop(struct decoder *decoder)
{
	BrotliDecoderDestroyInstance(((struct brotli_decoder *)decoder)->state);
}

static size_t step(struct decoder *decoder, uint8_t *into, size_t room)
{
	BrotliDecoderState *state = ((struct brotli_decoder *)decoder)->state;
	const uint8_t *in = decoder->next;
	/* Given more input, the library would fill its whole window before it yields anything. */
	const size_t offered = BrotliDecoderHasMoreOutput(state) ? 0 : decoder->available;
	size_t in_left = offered, out_left = room;
	const BrotliDecoderResult status =
		BrotliDecoderDecompressStream(state, &in_left, &in, &out_left, &into, NULL);

	decoder_consume(decoder, offered - in_left);
	if (status == BROTLI_DECODER_RESULT_SUCCESS && decoder->offset == decoder->input->size)
		decoder_end(decoder, ENDING_CLEAN, decoder->offset);
	else if (status == BROTLI_DECODER_RESULT_SUCCESS || status == BROTLI_DECODER_RESULT_ERROR)
		decoder_end(decoder, ENDING_CORRUPT, decoder->offset);
	return room - out_left;
}

static struct block *next(struct decoder *decoder)
{
	return decoder_pump(decoder, step);
}

const struct codec brotli_codec = {
	.name = "brotli",
	.decoder_size = sizeof(struct brotli_decoder),
	.start = start,
	.stop = stop,
	.next = next,
};
