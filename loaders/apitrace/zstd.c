/* zstd, restartable at each frame. The first pass meets them all, so the seek table is not used. */
#include <zstd.h>

#include "lib/i18n.h"
#include "loaders/apitrace/decoder.h"

#define RESTART_SPACING (64 << 10)

struct zstd_decoder {
	struct decoder base;
	ZSTD_DCtx *context;
	bool in_frame;
};

static void start(struct decoder *decoder, const struct block *checkpoint)
{
	struct zstd_decoder *zstd = (struct zstd_decoder *)decoder;

	(void)checkpoint;
	zstd->context = ZSTD_createDCtx();
	if (!zstd->context)
		fatal(_("out of memory"));
}

static void stop(struct decoder *decoder)
{
	ZSTD_freeDCtx(((struct zstd_decoder *)decoder)->context);
}

static size_t step(struct decoder *decoder, uint8_t *into, size_t room)
{
	struct zstd_decoder *zstd = (struct zstd_decoder *)decoder;
	ZSTD_inBuffer in = { decoder->next, decoder->available, 0 };
	ZSTD_outBuffer out = { into, room, 0 };

	if (!in.size && !zstd->in_frame) {
		if (decoder->offset == decoder->input->size)
			decoder_end(decoder, ENDING_CLEAN, decoder->offset);
		return 0;
	}

	const size_t status = ZSTD_decompressStream(zstd->context, &out, &in);

	decoder_consume(decoder, in.pos);
	zstd->in_frame = status != 0;
	if (ZSTD_isError(status))
		decoder_end(decoder, ENDING_CORRUPT, decoder->offset);
	else if (!status && decoder->position + out.pos - decoder->restart >= RESTART_SPACING)
		decoder->restart = decoder->position + out.pos;
	return out.pos;
}

static struct block *next(struct decoder *decoder)
{
	return decoder_pump(decoder, step);
}

const struct codec zstd_codec = {
	.name = "zstd",
	.decoder_size = sizeof(struct zstd_decoder),
	.start = start,
	.stop = stop,
	.next = next,
};
