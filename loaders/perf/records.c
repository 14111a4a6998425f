#include "loaders/perf/records.h"

#include "lib/i18n.h"

#define READ_BYTES (256 << 10)
#define TYPE_LIMIT 128 /* leaves room for types that are yet to be defined */

static size_t window_left(const struct record_window *window)
{
	return window->bytes.length - window->at;
}

static const uint8_t *window_bytes(const struct record_window *window)
{
	return (const uint8_t *)window->bytes.data + window->at;
}

/* Drops what was read, and returns room for READ_BYTES more. */
static char *window_make_room(struct record_window *window)
{
	const size_t left = window_left(window);

	if (left)
		memmove(window->bytes.data, window_bytes(window), left);
	window->bytes.length = left;
	window->at = 0;
	return text_reserve(&window->bytes, READ_BYTES);
}

static uint64_t file_offset(const struct record_reader *reader)
{
	return reader->part.start - window_left(&reader->packed);
}

/* Whether @size more bytes of the file, at most READ_BYTES, can be had in the window. */
static inline bool have(struct record_reader *reader, size_t size)
{
	struct perf_part *part = &reader->part;

	if (UNLIKELY(window_left(&reader->packed) < size) && part->start < part->end) {
		char *room = window_make_room(&reader->packed);
		const size_t wanted = MIN(part->end - part->start, READ_BYTES);
		const size_t got = input_read(part->input, part->start, room, wanted);

		reader->packed.bytes.length += got;
		part->start += got;
		if (got < wanted)
			part->end = part->start;
	}
	return window_left(&reader->packed) >= size;
}

static void skip(struct record_reader *reader, uint64_t size)
{
	const size_t buffered = MIN(size, window_left(&reader->packed));

	reader->packed.at += buffered;
	reader->part.start += MIN(size - buffered, reader->part.end - reader->part.start);
}

static bool give_damage(const struct record_reader *reader, struct perf_record *record,
			uint64_t offset, const char *cause)
{
	static const uint8_t header[RECORD_HEADER_BYTES];

	if (!reader->is_quiet)
		catalog_damage(reader->file->trace.catalog, reader->part.input->path, offset, "%s",
			       cause);
	*record = (struct perf_record){ RECORD_DAMAGE, 0, header, sizeof(header), offset };
	return true;
}

static bool is_sound(struct perf_record record)
{
	return record.type && record.type < TYPE_LIMIT && record.size >= RECORD_HEADER_BYTES;
}

static bool is_known(struct perf_record record)
{
	return is_sound(record) &&
	       (record.type <= RECORD_LAST_OF_KERNEL
			? record.size % 8 == 0
			: record.type >= RECORD_ATTRIBUTE && record.type <= RECORD_COMPRESSED2);
}

/* Whether three known records follow each other here, or fewer that end the part. */
static bool records_start_here(struct record_reader *reader)
{
	size_t at = 0;

	for (int i = 0; i < 3; i++) {
		if (!have(reader, at + RECORD_HEADER_BYTES))
			return at && at == window_left(&reader->packed);

		const struct perf_record record = perf_record_at(window_bytes(&reader->packed) + at,
								 reader->file->big_endian);

		if (!is_known(record))
			return false;
		at += record.size;
	}
	return true;
}

/* Moves on to the next records. Returns whether all that it passed was text. */
static bool resynchronise(struct record_reader *reader)
{
	bool is_text = true;

	do {
		const uint8_t byte = *window_bytes(&reader->packed);

		is_text &= byte >= ' ' || byte == '\n' || byte == '\r' || byte == '\t';
		reader->packed.at++;
	} while (have(reader, 1) && !records_start_here(reader));
	return is_text;
}

static bool next_in_file(struct record_reader *reader, struct perf_record *record)
{
	const bool big_endian = reader->file->big_endian;

	while (have(reader, 1)) {
		const uint64_t offset = file_offset(reader);
		bool is_cut = !have(reader, RECORD_HEADER_BYTES);

		if (!is_cut) {
			*record = perf_record_at(window_bytes(&reader->packed), big_endian);
			if (LIKELY(is_sound(*record) && have(reader, record->size))) {
				record->bytes = window_bytes(&reader->packed);
				record->offset = offset;
				reader->packed.at += record->size;
				return true;
			}
			is_cut = is_sound(*record);
		}
		/* After 2>&1, a pipe also holds the recorder's messages. */
		if (!resynchronise(reader) || !reader->file->is_pipe)
			return give_damage(reader, record, offset,
					   is_cut && !have(reader, 1)
						   ? _("the file ends within a record")
						   : _("a record's header is damaged"));
	}
	return false;
}

/* Takes a whole record from what has been decompressed, if there is one. */
static bool next_unpacked(struct record_reader *reader, struct perf_record *record)
{
	struct record_window *window = &reader->unpacked;

	if (window_left(window) < RECORD_HEADER_BYTES)
		return false;
	*record = perf_record_at(window_bytes(window), reader->file->big_endian);
	record->offset = reader->zstd_offset;
	if (UNLIKELY(!is_sound(*record))) {
		while (window_left(window) >= RECORD_HEADER_BYTES &&
		       !is_known(perf_record_at(window_bytes(window), reader->file->big_endian)))
			window->at++;
		return give_damage(reader, record, reader->zstd_offset,
				   _("a compressed record's header is damaged"));
	}
	if (window_left(window) < record->size)
		return false;
	window->at += record->size;
	return true;
}

static bool unpack_more(struct record_reader *reader)
{
	ZSTD_outBuffer output = { window_make_room(&reader->unpacked), READ_BYTES, 0 };

	if (!reader->zstd)
		reader->zstd = ZSTD_createDStream();
	reader->zstd_failed =
		!reader->zstd ||
		ZSTD_isError(ZSTD_decompressStream(reader->zstd, &output, &reader->zstd_input));
	reader->unpacked.bytes.length += output.pos;
	reader->zstd_has_more =
		!reader->zstd_failed &&
		(output.pos == output.size || reader->zstd_input.pos < reader->zstd_input.size);
	return !reader->zstd_failed;
}

static void start_unpacking(struct record_reader *reader, const struct perf_record *record)
{
	struct reader body = perf_record_body(reader->file, record);
	const uint64_t size = record->type == RECORD_COMPRESSED2 ? reader_u64(&body) : body.size;

	reader->zstd_input =
		(ZSTD_inBuffer){ body.data + body.position, MIN(size, reader_left(&body)), 0 };
	reader->zstd_offset = record->offset;
	reader->zstd_has_more = !reader->zstd_failed;
}

bool perf_record_find_next(struct record_reader *reader, struct perf_record *record)
{
	while (!next_unpacked(reader, record)) {
		if (reader->zstd_has_more) {
			if (!unpack_more(reader))
				return give_damage(reader, record, reader->zstd_offset,
						   _("the compressed data is damaged, and none of "
						     "it can be read from here on"));
		} else if (!next_in_file(reader, record)) {
			if (!window_left(&reader->unpacked) || reader->zstd_failed)
				return false;
			reader->unpacked.at = reader->unpacked.bytes.length;
			return give_damage(reader, record, reader->zstd_offset,
					   _("the compressed data ends within a record"));
		} else if (record->type == RECORD_COMPRESSED ||
			   record->type == RECORD_COMPRESSED2) {
			start_unpacking(reader, record);
		} else {
			/* These two are followed by bytes that their size leaves out. */
			if (record->type == RECORD_TRACING_DATA ||
			    record->type == RECORD_HARDWARE_TRACE) {
				struct reader body = perf_record_body(reader->file, record);

				skip(reader, record->type == RECORD_TRACING_DATA
						     ? reader_u32(&body)
						     : reader_u64(&body));
			}
			break;
		}
	}
	return true;
}

void perf_record_reader_free(struct record_reader *reader)
{
	text_free(&reader->packed.bytes);
	text_free(&reader->unpacked.bytes);
	ZSTD_freeDStream(reader->zstd);
}
