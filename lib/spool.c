#include "lib/spool.h"

#include <errno.h>
#include <unistd.h>

#include "lib/draft.h"
#include "lib/i18n.h"

#define TAIL_BYTES (1 << 20)
#define READ_BYTES (32 << 10)
#define MOST_OFFSETS 65536
#define VARINT_ROOM 10

static bool create_file(struct spool *spool)
{
	spool->descriptor = create_scratch_file();
	return spool->has_file = spool->descriptor >= 0;
}

static void write_tail(struct spool *spool)
{
	const struct text *tail = &spool->tail;

	if (!spool->failure && !spool->has_file && !create_file(spool))
		spool->failure = errno;
	for (size_t done = 0; !spool->failure && done < tail->length;) {
		const ssize_t wrote =
			write(spool->descriptor, tail->data + done, tail->length - done);

		if (wrote > 0)
			done += (size_t)wrote;
		else if (!wrote || errno != EINTR)
			spool->failure = wrote ? errno : ENOSPC;
	}
	spool->written += tail->length;
	spool->tail.length = 0;
}

/* When there are too many offsets, every other one goes. */
static void note_offset(struct spool *spool)
{
	if (spool->offsets.count == MOST_OFFSETS) {
		spool->offsets.count /= 2;
		spool->stride_bits++;
		for (size_t i = 0; i < spool->offsets.count; i++)
			spool->offsets.items[i] = spool->offsets.items[2 * i];
	}
	*ARRAY_ADD(&spool->offsets) = spool->written + spool->tail.length;
}

void spool_add(struct spool *spool, const void *bytes, size_t size)
{
	if (spool->count == (uint64_t)spool->offsets.count << spool->stride_bits)
		note_offset(spool);
	spool->count++;
	text_sized(&spool->tail, bytes, size);
	if (spool->tail.length >= TAIL_BYTES)
		write_tail(spool);
}

static void fill_buffer(struct spool *spool, struct spool_cursor *cursor, size_t size)
{
	struct text *buffer = &cursor->buffer;

	buffer->length = 0;
	cursor->buffer_offset = cursor->offset;
	text_reserve(buffer, size);
	while (!spool->failure && buffer->length < size) {
		const ssize_t got =
			pread(spool->descriptor, buffer->data + buffer->length,
			      size - buffer->length, (off_t)(cursor->offset + buffer->length));

		if (got > 0)
			buffer->length += (size_t)got;
		else if (!got || errno != EINTR)
			spool->failure = got ? errno : EIO;
	}
}

/* At least @wanted bytes from the cursor on, if there are as many. No record straddles the tail. */
static struct reader bytes_ahead(struct spool *spool, struct spool_cursor *cursor, uint64_t wanted)
{
	if (cursor->offset >= spool->written) {
		const size_t at = MIN(cursor->offset - spool->written, spool->tail.length);

		return reader_of(at < spool->tail.length ? spool->tail.data + at : NULL,
				 spool->tail.length - at, false);
	}

	const uint64_t left = spool->written - cursor->offset;

	wanted = MIN(wanted, left);
	if (cursor->offset < cursor->buffer_offset ||
	    cursor->offset + wanted > cursor->buffer_offset + cursor->buffer.length)
		fill_buffer(spool, cursor, MIN(MAX(wanted, READ_BYTES - 1), left));

	const size_t at = cursor->offset - cursor->buffer_offset;

	return reader_of(cursor->buffer.data + at, cursor->buffer.length - at, false);
}

static struct reader read_next(struct spool *spool, struct spool_cursor *cursor)
{
	struct reader bytes = bytes_ahead(spool, cursor, VARINT_ROOM);
	const uint64_t size = reader_varint(&bytes);
	const size_t head = bytes.position;

	if (!bytes.failed && size > reader_left(&bytes)) {
		bytes = bytes_ahead(spool, cursor, head + size);
		reader_bytes(&bytes, head);
	}

	const uint8_t *record = reader_bytes(&bytes, size);

	cursor->offset += head + size;
	cursor->number++;
	return record ? reader_of(record, size, false)
		      : (struct reader){ bytes.data, .failed = true };
}

struct reader spool_read(struct spool *spool, struct spool_cursor *cursor, uint64_t number)
{
	const uint64_t noted = number >> spool->stride_bits;

	if (number >= spool->count || spool->failure)
		return (struct reader){ (const uint8_t *)"", .failed = true };
	if (cursor->number > number || cursor->number < noted << spool->stride_bits) {
		cursor->number = noted << spool->stride_bits;
		cursor->offset = spool->offsets.items[noted];
	}
	while (cursor->number < number)
		read_next(spool, cursor);
	return read_next(spool, cursor);
}

struct error *spool_failure(const struct spool *spool)
{
	if (!spool->failure)
		return NULL;
	return error_new(_("cannot keep a temporary file in the cache folder: %s; make room, or "
			   "set XDG_CACHE_HOME to another folder"),
			 strerror(spool->failure));
}

void spool_free(struct spool *spool)
{
	if (spool->has_file)
		close(spool->descriptor);
	text_free(&spool->tail);
	free(spool->offsets.items);
	*spool = (struct spool){ 0 };
}
