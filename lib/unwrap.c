#include "lib/unwrap.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define PACKED_BYTES (64 << 10)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct unwrapper {
	struct input *input;
	enum wrapping wrapping;
	uint64_t offset; /* of what follows `packed` */
	size_t used, size;
	bool is_mid_frame, is_broken;
	z_stream gzip;
	ZSTD_DCtx *zstd;
	uint8_t packed[PACKED_BYTES];
};

enum wrapping wrapping_of(const void *head, size_t size)
{
	const uint8_t *bytes = head;

	if (size >= 2 && !memcmp(head, "\x1f\x8b", 2))
		return WRAPPING_GZIP;
	/* pzstd starts with a skippable frame. */
	if (size >= 4 && (!memcmp(head, "\x28\xb5\x2f\xfd", 4) ||
			  (bytes[0] >> 4 == 5 && !memcmp(bytes + 1, "\x2a\x4d\x18", 3))))
		return WRAPPING_ZSTD;
	return WRAPPING_NONE;
}

struct unwrapper *unwrapper_open(struct input *input, enum wrapping wrapping)
{
	struct unwrapper *source = xcalloc(1, sizeof(*source));

	source->input = input;
	source->wrapping = wrapping;
	if (wrapping == WRAPPING_GZIP)
		source->is_broken = inflateInit2(&source->gzip, GZIP_WINDOW_BITS) != Z_OK;
	if (wrapping == WRAPPING_ZSTD)
		source->is_broken = !(source->zstd = ZSTD_createDCtx());
	return source;
}

void unwrapper_allow_any_window(struct unwrapper *source)
{
	if (source->zstd)
		ZSTD_DCtx_setParameter(source->zstd, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
}

void unwrapper_close(struct unwrapper *source)
{
	if (source->wrapping == WRAPPING_GZIP)
		inflateEnd(&source->gzip);
	ZSTD_freeDCtx(source->zstd);
	free(source);
}

/* These two unpack what they can of `packed`, and return how many bytes that gave. */
static size_t unpack_gzip(struct unwrapper *source, void *into, size_t size)
{
	z_stream *stream = &source->gzip;

	stream->next_in = source->packed + source->used;
	stream->avail_in = (uInt)(source->size - source->used);
	stream->next_out = into;
	stream->avail_out = (uInt)size;

	const int status = inflate(stream, Z_NO_FLUSH);

	source->used = source->size - stream->avail_in;
	source->is_mid_frame = status != Z_STREAM_END;
	source->is_broken = status != Z_OK && status != Z_STREAM_END;
	size -= stream->avail_out;
	if (status == Z_STREAM_END)
		inflateReset(stream);
	return size;
}

static size_t unpack_zstd(struct unwrapper *source, void *into, size_t size)
{
	ZSTD_inBuffer in = { source->packed, source->size, source->used };
	ZSTD_outBuffer out = { into, size, 0 };
	const size_t status = ZSTD_decompressStream(source->zstd, &out, &in);

	source->is_broken = ZSTD_isError(status) || (in.pos == source->used && !out.pos);
	source->used = in.pos;
	source->is_mid_frame = status;
	return out.pos;
}

size_t unwrapper_read(struct unwrapper *source, void *into, size_t size)
{
	size_t done = 0;

	if (source->wrapping == WRAPPING_NONE) {
		done = input_read(source->input, source->offset, into, size);
		source->offset += done;
		return done;
	}
	while (done < size && !source->is_broken) {
		if (source->used == source->size) {
			source->used = 0;
			source->size = input_read(source->input, source->offset, source->packed,
						  sizeof(source->packed));
			source->offset += source->size;
		}
		if (!source->size && !source->is_mid_frame)
			break;
		/* Some tar programs pad what they write to a pipe. */
		if (!source->is_mid_frame && !source->packed[source->used]) {
			source->used++;
			continue;
		}
		done += (source->wrapping == WRAPPING_GZIP ? unpack_gzip : unpack_zstd)(
			source, (char *)into + done, size - done);
	}
	return done;
}

uint64_t unwrapper_offset(const struct unwrapper *source)
{
	return source->offset - (source->size - source->used);
}

bool unwrapper_is_broken(const struct unwrapper *source)
{
	return source->is_broken;
}

bool unwrapper_is_cut(const struct unwrapper *source)
{
	return source->is_broken && !source->size;
}
