/* zstd, restartable at each frame. The first pass meets them all, so the seek table is not used. */
#include <zstd.h>

#include "lib/i18n.h"
#include "loaders/apitrace/codec.h"

struct zstd_unpacker {
	struct unpacker base;
	ZSTD_DCtx *context;
	bool in_frame;
};

static void start(struct unpacker *unpacker, const struct block *checkpoint)
{
	struct zstd_unpacker *zstd = (struct zstd_unpacker *)unpacker;

	(void)checkpoint;
	zstd->context = ZSTD_createDCtx();
	if (!zstd->context)
		fatal(_("out of memory"));
}

static void stop(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(((struct zstd_unpacker *)unpacker)->context);
}

static size_t step(struct unpacker *unpacker, uint8_t *into, size_t room)
{
	struct zstd_unpacker *zstd = (struct zstd_unpacker *)unpacker;
	ZSTD_inBuffer in = { unpacker->next, unpacker->available, 0 };
	ZSTD_outBuffer out = { into, room, 0 };

	if (!in.size && !zstd->in_frame) {
		if (unpacker->offset == unpacker->input->size)
			unpacker_end(unpacker, ENDING_CLEAN, unpacker->offset);
		return 0;
	}

	const size_t status = ZSTD_decompressStream(zstd->context, &out, &in);

	unpacker_consume(unpacker, in.pos);
	zstd->in_frame = status != 0;
	if (ZSTD_isError(status))
		unpacker_end(unpacker, ENDING_CORRUPT, unpacker->offset);
	else if (!status && unpacker->position + out.pos - unpacker->restart >= RESTART_SPACING)
		unpacker->restart = unpacker->position + out.pos;
	return out.pos;
}

static struct block *next(struct unpacker *unpacker)
{
	return unpacker_pump(unpacker, step);
}

const struct codec zstd_codec = {
	.name = "zstd",
	.unpacker_size = sizeof(struct zstd_unpacker),
	.start = start,
	.stop = stop,
	.next = next,
};
