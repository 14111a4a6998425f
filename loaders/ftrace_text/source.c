#include "loaders/ftrace_text/source.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "lib/i18n.h"
#include "lib/paths.h"
#include "lib/sanitize.h"

#define CHUNK_BYTES 65536
#define QUICKLY_UNPACKED_BYTES (256 << 10)
#define LAST_LINE_BYTES 4096 /* enough for nearly any */
#define AS_GZIP (16 + MAX_WBITS)

enum ftrace_packing {
	PACKING_NONE,
	PACKING_GZIP,
	PACKING_ZLIB,
	PACKING_ZSTD,
	PACKING_UTF16
};

struct ftrace_unpacker {
	enum ftrace_packing packing;
	bool has_crlf; /* an old adb has put a CR before every LF of the packed bytes */
	bool is_whole; /* the packed bytes may end here */
	bool is_corrupt, has_ended;
	uint64_t offset; /* in the file, of the next packed byte */
	z_stream zlib;
	ZSTD_DCtx *zstd;
	size_t length, used; /* of `packed` */
	char packed[CHUNK_BYTES];
};

/* atrace -z prints "TRACE:" and then a zlib stream. */
static bool find_atrace_stream(struct span head, struct ftrace_unpacker *unpacker)
{
	const char *title = memmem(head.data, MIN(head.length, 4096), "TRACE:", strlen("TRACE:"));

	if (!title)
		return false;

	struct span rest = span_after(head, (size_t)(title - head.data) + strlen("TRACE:"));
	const bool has_crlf = span_take(&rest, "\r");

	if (!span_take(&rest, "\n") || rest.length < 2 || rest.data[0] != 0x78 || !rest.data[1] ||
	    !strchr("\x01\x5e\x9c\xda", rest.data[1]))
		return false;
	unpacker->has_crlf = has_crlf;
	unpacker->offset = (uint64_t)(rest.data - head.data);
	return true;
}

/* Returns NULL for plain text. */
static struct ftrace_unpacker *unpacker_new(struct span head)
{
	struct ftrace_unpacker *unpacker = xcalloc(1, sizeof(*unpacker));

	if (span_take(&head, "\x1f\x8b")) {
		unpacker->packing = PACKING_GZIP;
	} else if (span_take(&head, "\x28\xb5\x2f\xfd")) {
		unpacker->packing = PACKING_ZSTD;
	} else if (span_take(&head, "\xff\xfe")) {
		unpacker->packing = PACKING_UTF16;
		unpacker->offset = 2;
		return unpacker;
	} else if (find_atrace_stream(head, unpacker)) {
		unpacker->packing = PACKING_ZLIB;
	} else {
		free(unpacker);
		return NULL;
	}
	if (unpacker->packing == PACKING_ZSTD
		    ? !(unpacker->zstd = ZSTD_createDCtx())
		    : inflateInit2(&unpacker->zlib,
				   unpacker->packing == PACKING_GZIP ? AS_GZIP : MAX_WBITS) != Z_OK)
		fatal(_("out of memory"));
	return unpacker;
}

static void unpacker_free(struct ftrace_unpacker *unpacker)
{
	if (unpacker->packing == PACKING_GZIP || unpacker->packing == PACKING_ZLIB)
		inflateEnd(&unpacker->zlib);
	ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker);
}

/* Takes the @length bytes that were put in `packed`, but for a last unit that needs the next. */
static void accept_packed(struct ftrace_unpacker *unpacker, size_t length)
{
	char *const bytes = unpacker->packed;

	if (length == CHUNK_BYTES && unpacker->has_crlf && bytes[length - 1] == '\r')
		length--;
	if (length == CHUNK_BYTES && unpacker->packing == PACKING_UTF16 &&
	    (bytes[length - 1] & 0xfc) == 0xd8)
		length -= 2;
	unpacker->offset += length;
	unpacker->used = 0;
	unpacker->length = unpacker->has_crlf ? 0 : length;
	for (size_t i = 0; unpacker->has_crlf && i < length; i++) {
		if (bytes[i] != '\r' || i + 1 == length || bytes[i + 1] != '\n')
			bytes[unpacker->length++] = bytes[i];
	}
}

static void step_zlib(struct ftrace_unpacker *unpacker, struct text *out)
{
	z_stream *stream = &unpacker->zlib;

	stream->next_in = (const Bytef *)unpacker->packed + unpacker->used;
	stream->avail_in = (uInt)(unpacker->length - unpacker->used);
	stream->next_out = (Bytef *)text_reserve(out, CHUNK_BYTES);
	stream->avail_out = CHUNK_BYTES;

	const int status = inflate(stream, Z_NO_FLUSH);

	out->length += CHUNK_BYTES - stream->avail_out;
	unpacker->used = unpacker->length - stream->avail_in;
	if (status == Z_BUF_ERROR)
		return;
	unpacker->is_whole = status == Z_STREAM_END;
	unpacker->is_corrupt = status != Z_OK && status != Z_STREAM_END;
	/* Another member may follow in a gzip file. What follows atrace's stream means nothing. */
	unpacker->has_ended =
		unpacker->is_corrupt || (unpacker->is_whole && unpacker->packing == PACKING_ZLIB);
	if (unpacker->is_whole)
		inflateReset(stream);
}

static void step_zstd(struct ftrace_unpacker *unpacker, struct text *out)
{
	ZSTD_inBuffer in = { unpacker->packed, unpacker->length, unpacker->used };
	ZSTD_outBuffer room = { text_reserve(out, CHUNK_BYTES), CHUNK_BYTES, 0 };
	const size_t status = ZSTD_decompressStream(unpacker->zstd, &room, &in);

	if (room.pos || in.pos > unpacker->used)
		unpacker->is_whole = !status;
	out->length += room.pos;
	unpacker->used = in.pos;
	unpacker->has_ended = unpacker->is_corrupt = ZSTD_isError(status);
}

static void step_utf16(struct ftrace_unpacker *unpacker, struct text *out)
{
	const uint8_t *const bytes = (const uint8_t *)unpacker->packed;

	for (size_t at = unpacker->used; at + 2 <= unpacker->length; at += 2) {
		uint32_t unit = load_u16(bytes + at, false);

		if (unit >> 10 == 0x36 && at + 4 <= unpacker->length &&
		    bytes[at + 3] >> 2 == 0x37) {
			at += 2;
			unit = 0x10000 + ((unit & 0x3ff) << 10) +
			       (load_u16(bytes + at, false) & 0x3ff);
		}
		utf8_append(out, unit);
	}
	unpacker->used = unpacker->length;
	unpacker->is_whole = true;
}

/* Appends some text. Returns false if there is no more, or none without more packed bytes. */
static bool unpack_some(struct ftrace_unpacker *unpacker, struct text *out)
{
	const size_t length = out->length, used = unpacker->used;

	if (unpacker->has_ended)
		return false;
	if (unpacker->packing == PACKING_ZSTD)
		step_zstd(unpacker, out);
	else if (unpacker->packing == PACKING_UTF16)
		step_utf16(unpacker, out);
	else
		step_zlib(unpacker, out);
	return out->length > length || unpacker->used > used;
}

void ftrace_source_peek(struct span head, size_t most, struct text *out)
{
	struct ftrace_unpacker *unpacker = unpacker_new(head);

	if (!unpacker) {
		text_append(out, head.data, MIN(head.length, most));
		return;
	}
	head = span_after(head, unpacker->offset);
	memcpy(unpacker->packed, head.data, MIN(head.length, CHUNK_BYTES));
	accept_packed(unpacker, MIN(head.length, CHUNK_BYTES));
	while (out->length < most && unpack_some(unpacker, out))
		continue;
	out->length = MIN(out->length, most);
	unpacker_free(unpacker);
}

static struct error *create_copy(struct ftrace_source *source)
{
	char *cache = user_folder("XDG_CACHE_HOME", ".cache");
	const char *temporary = getenv("TMPDIR");

	temporary = temporary && *temporary ? temporary : "/tmp";

	const bool created = (cache && make_folders(cache) &&
			      draft_create(&source->copy, cache, MODE_PRIVATE)) ||
			     draft_create(&source->copy, temporary, MODE_PRIVATE);
	struct error *error = created ? NULL
				      : error_new(_("%s: cannot be unpacked into %s: %s"),
						  source->input->path, temporary, strerror(errno));

	if (created)
		draft_disown(&source->copy);
	free(cache);
	return error;
}

/* Where the last line that is ended does, unless the one after it is past the limit. */
static uint64_t end_of_last_line(struct input *input)
{
	for (size_t size = LAST_LINE_BYTES;; size = LIMIT_FTRACE_EVENT_BYTES) {
		const uint64_t start = input->size - MIN(input->size, size);
		struct block *tail = input_read_block(input, start, size);
		const uint8_t *newline = memrchr(tail->data, '\n', tail->size);
		const uint64_t end = newline ? start + (uint64_t)(newline - tail->data) + 1 : 0;

		block_unref(tail);
		if (end || !start)
			return end;
		if (size == LIMIT_FTRACE_EVENT_BYTES)
			return input->size;
	}
}

struct error *ftrace_source_open(struct ftrace_source *source, struct catalog *catalog,
				 const char *path)
{
	static const char *const names[] = { [PACKING_GZIP] = "gzip",
					     [PACKING_ZLIB] = "zlib",
					     [PACKING_ZSTD] = "zstd",
					     [PACKING_UTF16] = "UTF-16" };

	pthread_mutex_init(&source->lock, NULL);
	source->catalog = catalog;
	source->copy.descriptor = -1;

	struct error *error = inputs_add(&catalog->inputs, path, &source->input);

	if (error)
		return error;

	struct block *head = input_read_block(source->input, 0, 8192);

	source->unpacker = unpacker_new(span_of(head->data, head->size));
	block_unref(head);
	if (!source->unpacker) {
		source->plain_size =
			catalog->is_live ? end_of_last_line(source->input) : source->input->size;
		return NULL;
	}
	source->packing = names[source->unpacker->packing];
	return create_copy(source);
}

void ftrace_source_close(struct ftrace_source *source)
{
	if (source->unpacker)
		unpacker_free(source->unpacker);
	draft_close(&source->copy);
	pthread_mutex_destroy(&source->lock);
}

static void keep_text(struct ftrace_source *source, const struct text *text)
{
	const char *const path = source->input->path;
	const char *const newline = text->length ? memrchr(text->data, '\n', text->length) : NULL;

	if (newline)
		source->copied_lines = source->copied + (uint64_t)(newline - text->data) + 1;
	for (size_t at = 0; at < text->length;) {
		const ssize_t written = pwrite(source->copy.descriptor, text->data + at,
					       text->length - at, (off_t)source->copied);

		if (written <= 0) {
			catalog_damage(source->catalog, path, source->unpacker->offset,
				       _("the rest cannot be unpacked into the cache: %s"),
				       strerror(errno));
			source->catalog->inputs.failed = true;
			source->unpacker->has_ended = true;
			return;
		}
		at += (size_t)written;
		source->copied += (uint64_t)written;
	}
	if (source->copied > LIMIT_FTRACE_FREELY_UNPACKED_BYTES &&
	    source->copied / LIMIT_FTRACE_UNPACKING_RATIO > source->unpacker->offset) {
		catalog_damage(
			source->catalog, path, source->unpacker->offset,
			_("it unpacks to more than the limit of %d times its size; unpack it "
			  "first"),
			LIMIT_FTRACE_UNPACKING_RATIO);
		source->unpacker->has_ended = true;
	}
}

/* Called with the lock. */
static void unpack_up_to(struct ftrace_source *source, uint64_t end)
{
	struct ftrace_unpacker *unpacker = source->unpacker;
	struct text text = { 0 };

	while (source->copied < end && !unpacker->has_ended) {
		text.length = 0;
		if (unpack_some(unpacker, &text)) {
			keep_text(source, &text);
		} else if (!unpacker->has_ended) {
			accept_packed(unpacker, input_read(source->input, unpacker->offset,
							   unpacker->packed, CHUNK_BYTES));
			unpacker->has_ended = !unpacker->length;
			if (unpacker->has_ended && !unpacker->is_whole && !source->catalog->is_live)
				catalog_damage(source->catalog, source->input->path,
					       unpacker->offset, _("the %s data is cut short"),
					       source->packing);
		}
		if (unpacker->is_corrupt)
			catalog_damage(source->catalog, source->input->path,
				       unpacker->offset - (unpacker->length - unpacker->used),
				       _("the %s data is damaged, here or before"),
				       source->packing);
	}
	text_free(&text);
}

struct block *ftrace_source_read(struct ftrace_source *source, uint64_t offset, size_t size)
{
	if (!source->unpacker) {
		size = MIN(size, source->plain_size - MIN(offset, source->plain_size));

		struct block *block = input_read_block(source->input, offset, size);

		if (block->size < size)
			catalog_damage(source->catalog, source->input->path, offset + block->size,
				       _("the rest of the file cannot be read"));
		return block;
	}
	pthread_mutex_lock(&source->lock);
	unpack_up_to(source, offset + size);

	const uint64_t end = source->catalog->is_live && source->unpacker->has_ended
				     ? MIN(source->copied_lines, source->copied)
				     : source->copied;

	size = offset < end ? MIN(size, end - offset) : 0;
	pthread_mutex_unlock(&source->lock);

	struct block *block = block_new(size);

	if (size &&
	    pread(source->copy.descriptor, block->data, size, (off_t)offset) != (ssize_t)size) {
		catalog_damage(source->catalog, source->input->path, OFFSET_NONE,
			       _("its unpacked copy cannot be read"));
		source->catalog->inputs.failed = true;
		block->size = 0;
	}
	return block;
}

bool ftrace_source_size(struct ftrace_source *source, uint64_t *size)
{
	*size = source->unpacker ? source->input->size : source->plain_size;
	if (!source->unpacker)
		return true;
	if (*size > QUICKLY_UNPACKED_BYTES)
		return false;
	pthread_mutex_lock(&source->lock);
	unpack_up_to(source, UINT64_MAX);
	*size = source->copied;
	pthread_mutex_unlock(&source->lock);
	return true;
}

uint64_t ftrace_source_progress(struct ftrace_source *source, uint64_t offset)
{
	if (!source->unpacker)
		return MIN(offset, source->input->size);
	pthread_mutex_lock(&source->lock);

	const double share = offset < source->copied ? (double)offset / (double)source->copied : 1;
	const uint64_t progress = (uint64_t)(share * (double)source->unpacker->offset);

	pthread_mutex_unlock(&source->lock);
	return progress;
}
