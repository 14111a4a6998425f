/*
 * A chunk is one record of the store, and holds whole records, each after its size as a varint. In
 * a list of timed records each is a struct timed_head instead, and its bytes follow if they are
 * new.
 */
#include "loaders/prepared.h"

#include <xxhash.h>

#include "lib/restart.h"

#define CHUNK_BYTES (128 << 10)
#define SEEN_SLOTS 4096

struct timed_head {
	int64_t time;
	uint32_t at, size; /* of its bytes in the chunk */
};

void prepared_start(struct prepared *records)
{
	records->chunks.count = records->tail.length = 0;
}

static void write_tail(struct prepared *records, struct store *store)
{
	*ARRAY_ADD(&records->chunks) = store->put(store, records->tail.data, records->tail.length);
	records->tail.length = 0;
}

void prepared_add(struct prepared *records, struct trace *trace, const void *bytes, size_t size)
{
	text_sized(&records->tail, bytes, size);
	if (records->tail.length >= CHUNK_BYTES)
		write_tail(records, trace->store);
}

void prepared_add_timed(struct prepared *records, struct trace *trace, int64_t time,
			struct span bytes)
{
	if (UNLIKELY(!records->seen))
		records->seen = xcalloc(SEEN_SLOTS, sizeof(*records->seen));

	struct text *tail = &records->tail;
	uint32_t *seen = &records->seen[XXH3_64bits(bytes.data, bytes.length) % SEEN_SLOTS];
	/* A place that is left from an earlier chunk is as good as any, if the bytes are there. */
	const bool is_new = *seen + bytes.length >= tail->length ||
			    memcmp(tail->data + *seen, bytes.data, bytes.length) != 0;

	if (is_new)
		*seen = (uint32_t)(tail->length + sizeof(struct timed_head));
	text_append(tail, &(struct timed_head){ time, *seen, (uint32_t)bytes.length },
		    sizeof(struct timed_head));
	if (is_new)
		text_append(tail, bytes.data, bytes.length);
	if (tail->length >= CHUNK_BYTES)
		write_tail(records, trace->store);
}

static void free_tail(struct prepared *records)
{
	text_free(&records->tail);
	free(records->seen);
	records->seen = NULL;
}

void prepared_finish(struct prepared *records, struct trace *trace)
{
	if (records->tail.length)
		write_tail(records, trace->store);
	free_tail(records);
}

void prepared_free(struct prepared *records)
{
	free(records->chunks.items);
	free_tail(records);
	*records = (struct prepared){ 0 };
}

void prepared_save(const struct prepared *records, struct text *out)
{
	text_varint(out, records->chunks.count);
	for (size_t i = 0; i < records->chunks.count; i++) {
		text_varint(out, records->chunks.items[i].offset);
		text_varint(out, records->chunks.items[i].size);
		text_varint(out, records->chunks.items[i].checksum);
	}
}

bool prepared_load(struct prepared *records, struct reader *saved)
{
	prepared_start(records);
	for (uint64_t count = reader_varint(saved); count && !saved->failed; count--) {
		struct store_key *key = ARRAY_ADD(&records->chunks);

		key->offset = reader_varint(saved);
		key->size = reader_varint(saved);
		key->checksum = reader_varint(saved);
	}
	return !saved->failed;
}

static void read_chunk(const struct prepared *records, struct prepared_cursor *cursor,
		       struct stream_cursor *owner)
{
	struct store *store = owner->trace->store;

	cursor->block = store->get(store, records->chunks.items[cursor->chunk]);
	if (!cursor->block)
		restart();
}

bool prepared_next(const struct prepared *records, struct prepared_cursor *cursor,
		   struct stream_cursor *owner, struct batch *batch, struct reader *record)
{
	for (; cursor->chunk < records->chunks.count; cursor->chunk++, cursor->offset = 0) {
		if (!cursor->block)
			read_chunk(records, cursor, owner);
		if (cursor->offset < cursor->block->size) {
			struct reader rest = reader_of(cursor->block->data + cursor->offset,
						       cursor->block->size - cursor->offset, false);

			*record = reader_sized(&rest);
			if (!rest.failed) {
				cursor->offset += rest.position;
				block_list_add(batch->blocks, cursor->block);
				return true;
			}
		}
		prepared_cursor_free(cursor);
	}
	return false;
}

bool prepared_next_timed(const struct prepared *records, struct prepared_cursor *cursor,
			 struct stream_cursor *owner, struct batch *batch, int64_t *time,
			 struct span *bytes)
{
	for (; cursor->chunk < records->chunks.count; cursor->chunk++, cursor->offset = 0) {
		if (!cursor->block)
			read_chunk(records, cursor, owner);

		struct block *block = cursor->block;
		struct timed_head head;

		if (cursor->offset < block->size && block->size - cursor->offset >= sizeof(head)) {
			memcpy(&head, block->data + cursor->offset, sizeof(head));
			cursor->offset += sizeof(head);
			if ((uint64_t)head.at + head.size <= block->size) {
				cursor->offset += head.at == cursor->offset ? head.size : 0;
				*time = head.time;
				*bytes = span_of(block->data + head.at, head.size);
				block_list_add(batch->blocks, block);
				return true;
			}
		}
		prepared_cursor_free(cursor);
	}
	return false;
}

void prepared_note_progress(const struct prepared *records, const struct prepared_cursor *cursor,
			    struct stream_cursor *owner)
{
	const double within =
		cursor->block ? (double)cursor->offset / (double)MAX(cursor->block->size, 1) : 0;
	const double share =
		((double)cursor->chunk + within) / (double)MAX(records->chunks.count, 1);

	owner->progress = (uint64_t)((double)owner->trace->stream_bytes * MIN(share, 1));
}

void prepared_cursor_save(const struct prepared_cursor *cursor, struct text *out)
{
	text_varint(out, cursor->chunk);
	text_varint(out, cursor->offset);
}

void prepared_cursor_restore(struct prepared_cursor *cursor, struct reader *saved)
{
	const uint64_t chunk = reader_varint(saved);

	if (chunk != cursor->chunk)
		prepared_cursor_free(cursor);
	cursor->chunk = chunk;
	cursor->offset = reader_varint(saved);
}

void prepared_cursor_free(struct prepared_cursor *cursor)
{
	block_unref(cursor->block);
	cursor->block = NULL;
}
