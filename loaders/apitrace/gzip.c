/*
 * gzip, restartable between deflate blocks. zlib checks a trailer only when it has seen all of the
 * member, so it gets the header and the body separately, and the checksum is kept here.
 */
#define ZLIB_CONST
#include <zlib.h>

#include "lib/i18n.h"
#include "lib/reader.h"
#include "loaders/apitrace/codec.h"

#define CHECKPOINT_SPACING (1 << 20)
#define WINDOW_BYTES (1 << MAX_WBITS)
#define AS_GZIP (16 + MAX_WBITS)
#define AS_RAW (-MAX_WBITS)
#define TRAILER_BYTES 8

/* What inflate() leaves in `data_type`. */
#define UNUSED_BITS 7
#define IN_LAST_BLOCK 64
#define BETWEEN_BLOCKS 128

struct gzip_unpacker {
	struct unpacker base;
	z_stream stream;
	bool in_body;
	uint32_t checksum; /* of the member so far */
	uint8_t last_byte; /* of those consumed */
};

static void start(struct unpacker *unpacker, const struct block *checkpoint)
{
	struct gzip_unpacker *gzip = (struct gzip_unpacker *)unpacker;

	if (inflateInit2(&gzip->stream, checkpoint ? AS_RAW : AS_GZIP) != Z_OK)
		fatal(_("out of memory"));
	if (!checkpoint)
		return;

	struct reader saved = reader_of(checkpoint->data, checkpoint->size, false);
	const int bits = reader_u8(&saved) & UNUSED_BITS;

	inflatePrime(&gzip->stream, bits, reader_u8(&saved) >> (8 - bits));
	gzip->checksum = (uint32_t)reader_varint(&saved);
	gzip->in_body = true;
	inflateSetDictionary(&gzip->stream, saved.data + saved.position, (uInt)reader_left(&saved));
}

static void stop(struct unpacker *unpacker)
{
	inflateEnd(&((struct gzip_unpacker *)unpacker)->stream);
}

static void checkpoint(struct unpacker *unpacker, struct text *out)
{
	struct gzip_unpacker *gzip = (struct gzip_unpacker *)unpacker;
	uInt size = 0;

	text_char(out, (char)(gzip->stream.data_type & UNUSED_BITS));
	text_char(out, (char)gzip->last_byte);
	text_varint(out, gzip->checksum);
	inflateGetDictionary(&gzip->stream, (Bytef *)text_reserve(out, WINDOW_BYTES), &size);
	out->length += size;
}

static void finish_member(struct gzip_unpacker *gzip)
{
	struct unpacker *unpacker = &gzip->base;
	const uint64_t offset = unpacker->offset;
	uint8_t trailer[TRAILER_BYTES];
	const size_t size = input_read(unpacker->input, offset, trailer, sizeof(trailer));

	if (size < sizeof(trailer))
		unpacker_end_short(unpacker, offset + size);
	else if (load_u32(trailer, false) != gzip->checksum)
		unpacker_end(unpacker, ENDING_CHECKSUM, offset);
	else if (offset + size == unpacker->input->size)
		unpacker_end(unpacker, ENDING_CLEAN, offset + size);
	unpacker_consume(unpacker, size);
	inflateReset2(&gzip->stream, AS_GZIP);
	gzip->in_body = false;
	gzip->checksum = 0;
}

static size_t step(struct unpacker *unpacker, uint8_t *into, size_t room)
{
	struct gzip_unpacker *gzip = (struct gzip_unpacker *)unpacker;
	z_stream *stream = &gzip->stream;

	stream->next_in = unpacker->next;
	stream->avail_in = (uInt)unpacker->available;
	stream->next_out = into;
	stream->avail_out = (uInt)room;

	const int status = inflate(stream, Z_BLOCK);
	const size_t written = room - stream->avail_out;
	const int place = stream->data_type & (BETWEEN_BLOCKS | IN_LAST_BLOCK);

	if (stream->avail_in < unpacker->available)
		gzip->last_byte = stream->next_in[-1];
	unpacker_consume(unpacker, unpacker->available - stream->avail_in);
	gzip->checksum = (uint32_t)crc32(gzip->checksum, into, (uInt)written);
	if (status != Z_OK && status != Z_BUF_ERROR) {
		unpacker_end(unpacker, ENDING_CORRUPT, unpacker->offset);
	} else if (place == (BETWEEN_BLOCKS | IN_LAST_BLOCK)) {
		finish_member(gzip);
	} else if (place == BETWEEN_BLOCKS && !gzip->in_body) {
		inflateReset2(stream, AS_RAW);
		gzip->in_body = true;
	} else if (place == BETWEEN_BLOCKS && written &&
		   unpacker->position + written - unpacker->restart >= CHECKPOINT_SPACING) {
		unpacker->restart = unpacker->position + written;
	}
	return written;
}

static struct block *next(struct unpacker *unpacker)
{
	return unpacker_pump(unpacker, step);
}

const struct codec gzip_codec = {
	.name = "gzip",
	.unpacker_size = sizeof(struct gzip_unpacker),
	.start = start,
	.stop = stop,
	.next = next,
	.checkpoint = checkpoint,
};
