/*
 * gzip, restartable between deflate blocks. zlib checks a trailer only when it has seen all of the
 * member, so it gets the header and the body separately, and the checksum is kept here.
 */
#define ZLIB_CONST
#include <zlib.h>

#include "lib/i18n.h"
#include "lib/reader.h"
#include "loaders/apitrace/decoder.h"

#define CHECKPOINT_SPACING (1 << 20)
#define WINDOW_BYTES (1 << MAX_WBITS)
#define AS_GZIP (16 + MAX_WBITS)
#define AS_RAW (-MAX_WBITS)
#define TRAILER_BYTES 8

/* What inflate() leaves in `data_type`. */
#define UNUSED_BITS 7
#define IN_LAST_BLOCK 64
#define BETWEEN_BLOCKS 128

struct gzip_decoder {
	struct decoder base;
	z_stream stream;
	bool in_body;
	uint32_t checksum; /* of the member so far */
	uint8_t last_byte; /* of those consumed */
};

static void start(struct decoder *decoder, const struct block *checkpoint)
{
	struct gzip_decoder *gzip = (struct gzip_decoder *)decoder;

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

static void stop(struct decoder *decoder)
{
	inflateEnd(&((struct gzip_decoder *)decoder)->stream);
}

static void checkpoint(struct decoder *decoder, struct text *out)
{
	struct gzip_decoder *gzip = (struct gzip_decoder *)decoder;
	uInt size = 0;

	text_char(out, (char)(gzip->stream.data_type & UNUSED_BITS));
	text_char(out, (char)gzip->last_byte);
	text_varint(out, gzip->checksum);
	inflateGetDictionary(&gzip->stream, (Bytef *)text_reserve(out, WINDOW_BYTES), &size);
	out->length += size;
}

static void finish_member(struct gzip_decoder *gzip)
{
	struct decoder *decoder = &gzip->base;
	const uint64_t offset = decoder->offset;
	uint8_t trailer[TRAILER_BYTES];
	const size_t size = input_read(decoder->input, offset, trailer, sizeof(trailer));

	if (size < sizeof(trailer))
		decoder_end_short(decoder, offset + size);
	else if (load_u32(trailer, false) != gzip->checksum)
		decoder_end(decoder, ENDING_CHECKSUM, offset);
	else if (offset + size == decoder->input->size)
		decoder_end(decoder, ENDING_CLEAN, offset + size);
	decoder_consume(decoder, size);
	inflateReset2(&gzip->stream, AS_GZIP);
	gzip->in_body = false;
	gzip->checksum = 0;
}

static size_t step(struct decoder *decoder, uint8_t *into, size_t room)
{
	struct gzip_decoder *gzip = (struct gzip_decoder *)decoder;
	z_stream *stream = &gzip->stream;

	stream->next_in = decoder->next;
	stream->avail_in = (uInt)decoder->available;
	stream->next_out = into;
	stream->avail_out = (uInt)room;

	const int status = inflate(stream, Z_BLOCK);
	const size_t written = room - stream->avail_out;
	const int place = stream->data_type & (BETWEEN_BLOCKS | IN_LAST_BLOCK);

	if (stream->avail_in < decoder->available)
		gzip->last_byte = stream->next_in[-1];
	decoder_consume(decoder, decoder->available - stream->avail_in);
	gzip->checksum = (uint32_t)crc32(gzip->checksum, into, (uInt)written);
	if (status != Z_OK && status != Z_BUF_ERROR) {
		decoder_end(decoder, ENDING_CORRUPT, decoder->offset);
	} else if (place == (BETWEEN_BLOCKS | IN_LAST_BLOCK)) {
		finish_member(gzip);
	} else if (place == BETWEEN_BLOCKS && !gzip->in_body) {
		inflateReset2(stream, AS_RAW);
		gzip->in_body = true;
	} else if (place == BETWEEN_BLOCKS && written &&
		   decoder->position + written - decoder->restart >= CHECKPOINT_SPACING) {
		decoder->restart = decoder->position + written;
	}
	return written;
}

static struct block *next(struct decoder *decoder)
{
	return decoder_pump(decoder, step);
}

const struct codec gzip_codec = {
	.name = "gzip",
	.decoder_size = sizeof(struct gzip_decoder),
	.start = start,
	.stop = stop,
	.next = next,
	.checkpoint = checkpoint,
};
