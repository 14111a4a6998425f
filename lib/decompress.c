#include "lib/decompress.h"

#define ZLIB_CONST
#include <limits.h>
#include <pthread.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/error.h"
#include "lib/i18n.h"
#include "lib/memory.h"

struct contexts {
	ZSTD_DCtx *zstd;
	z_stream zlib;
	bool has_zlib;
};

static pthread_key_t contexts_key;

static void free_contexts(void *memory)
{
	struct contexts *contexts = memory;

	ZSTD_freeDCtx(contexts->zstd);
	if (contexts->has_zlib)
		inflateEnd(&contexts->zlib);
	free(contexts);
}

static void create_key(void)
{
	if (pthread_key_create(&contexts_key, free_contexts))
		fatal(_("out of memory"));
}

static struct contexts *thread_contexts(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_key);

	struct contexts *contexts = pthread_getspecific(contexts_key);

	if (!contexts) {
		contexts = xcalloc(1, sizeof(*contexts));
		if (pthread_setspecific(contexts_key, contexts))
			fatal(_("out of memory"));
	}
	return contexts;
}

static bool decompress_zstd(struct contexts *contexts, const void *packed, size_t size, void *into,
			    size_t length)
{
	if (!contexts->zstd)
		contexts->zstd = ZSTD_createDCtx();
	if (!contexts->zstd)
		fatal(_("out of memory"));
	return ZSTD_decompressDCtx(contexts->zstd, into, length, packed, size) == length;
}

static bool decompress_zlib(struct contexts *contexts, const void *packed, size_t size, void *into,
			    size_t length)
{
	z_stream *stream = &contexts->zlib;

	if (size > UINT_MAX || length > UINT_MAX)
		return false;
	if ((contexts->has_zlib ? inflateReset(stream) : inflateInit(stream)) != Z_OK)
		fatal(_("out of memory"));
	contexts->has_zlib = true;
	stream->next_in = packed;
	stream->avail_in = (uInt)size;
	stream->next_out = into;
	stream->avail_out = (uInt)length;
	return inflate(stream, Z_FINISH) == Z_STREAM_END && !stream->avail_out;
}

bool decompress(enum compression compression, const void *packed, size_t size, void *into,
		size_t length)
{
	if (compression == COMPRESSION_ZSTD)
		return decompress_zstd(thread_contexts(), packed, size, into, length);
	return decompress_zlib(thread_contexts(), packed, size, into, length);
}
