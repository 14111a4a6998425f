/*
 * Both are runs of varints. An excerpt is its size, shifted left past the bits `has_args` and "is
 * copied"; then its offset; then the copy.
 */
#include "loaders/chrome/record.h"

#include "lib/limits.h"

#define ROOM_FOR_NUMBERS 128

/* text_varint() for bytes that are reserved, since each event has several. */
static ALWAYS_INLINE char *put_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at = (char)value;
	return at + 1;
}

static ALWAYS_INLINE char *put_word(char *at, uint64_t value)
{
	value = htole64(value);
	return mempcpy(at, &value, sizeof(value));
}

static ALWAYS_INLINE size_t copied_size(const struct excerpt *excerpt)
{
	return excerpt->bytes ? excerpt->size : 0;
}

static ALWAYS_INLINE char *put_excerpt(char *at, const struct excerpt *excerpt)
{
	at = put_varint(at, (uint64_t)excerpt->size << 2 | (uint64_t)excerpt->has_args << 1 |
				    (excerpt->bytes != NULL));
	at = put_varint(at, excerpt->offset);
	return excerpt->bytes ? mempcpy(at, excerpt->bytes, excerpt->size) : at;
}

static ALWAYS_INLINE void take_excerpt(struct reader *reader, struct excerpt *excerpt)
{
	const uint64_t head = reader_varint(reader);

	excerpt->size = (uint32_t)MIN(head >> 2, LIMIT_CHROME_EVENT_BYTES);
	excerpt->has_args = head & 2;
	excerpt->offset = reader_varint(reader);
	excerpt->bytes = head & 1 ? (const char *)reader_bytes(reader, excerpt->size) : NULL;
}

static bool phase_has_key(char phase)
{
	return phase_is_flow(phase) || phase_begins_span(phase) || phase_ends_span(phase);
}

void chrome_record_encode(const struct chrome_record *record, struct text *out)
{
	char *at = text_reserve(out, ROOM_FOR_NUMBERS + copied_size(&record->excerpt) +
					     copied_size(&record->exit));

	*at++ = record->phase;
	at = put_excerpt(put_varint(put_varint(at, record->thread), record->name),
			 &record->excerpt);
	if (record->phase == 'X' || record->phase == 'B')
		at = put_varint(at, record->end == NEVER_ENDS
					    ? 0
					    : (uint64_t)record->end - (uint64_t)record->time + 1);
	if (record->phase == 'B' || record->phase == 'E')
		at = put_varint(at, record->gaps);
	if (record->phase == 'B')
		at = put_excerpt(put_varint(at, (uint64_t)record->level << 1 | record->is_cut),
				 &record->exit);
	if (phase_has_key(record->phase))
		at = put_varint(put_word(at, record->key), record->cookie);
	text_commit(out, at);
}

void chrome_record_decode(struct span bytes, int64_t time, struct chrome_record *record)
{
	struct reader reader = reader_of(bytes.data, bytes.length, false);

	*record = (struct chrome_record){ .time = time, .phase = (char)reader_u8(&reader) };
	record->thread = (uint32_t)reader_varint(&reader);
	record->name = (uint32_t)reader_varint(&reader);
	take_excerpt(&reader, &record->excerpt);
	if (record->phase == 'X' || record->phase == 'B') {
		const uint64_t length = reader_varint(&reader);

		record->end = length ? (int64_t)((uint64_t)time + length - 1) : NEVER_ENDS;
	}
	if (record->phase == 'B' || record->phase == 'E')
		record->gaps = (uint32_t)reader_varint(&reader);
	if (record->phase == 'B') {
		const uint64_t level = reader_varint(&reader);

		record->level = (uint32_t)(level >> 1);
		record->is_cut = level & 1;
		take_excerpt(&reader, &record->exit);
	}
	if (phase_has_key(record->phase)) {
		record->key = reader_u64(&reader);
		record->cookie = reader_varint(&reader);
	}
}

void chrome_record_sort(const struct chrome_record *record, struct sorter *sorter,
			struct text *scratch)
{
	const size_t key_size = sizeof(record->time);

	scratch->length = 0;
	sort_key_signed(scratch, record->time);
	chrome_record_encode(record, scratch);
	sorter_add(sorter, span_of(scratch->data, key_size),
		   span_of(scratch->data + key_size, scratch->length - key_size));
}

/* Bits beside the kind, for the parts that many events lack. */
enum stored_part {
	PART_EXCERPT = 1 << 4,
	PART_NUMBER = 1 << 5,
	PART_PID = 1 << 6,
};

void stored_event_encode(const struct stored_event *event, struct text *out)
{
	char *at = text_reserve(out, ROOM_FOR_NUMBERS + copied_size(&event->excerpt));

	*at = (char)(event->kind | (event->excerpt.size ? PART_EXCERPT : 0) |
		     (event->number ? PART_NUMBER : 0) | (event->pid ? PART_PID : 0));
	at = put_varint(put_varint(put_word(at + 1, (uint64_t)event->time), event->task),
			event->name);
	if (event->excerpt.size)
		at = put_excerpt(at, &event->excerpt);
	if (event->number)
		at = put_varint(at, event->number);
	if (event->pid)
		at = put_varint(at, (uint64_t)event->pid);
	text_commit(out, at);
}

bool stored_event_decode(struct reader bytes, struct stored_event *event)
{
	const uint8_t head = reader_u8(&bytes);

	*event = (struct stored_event){ .kind = head & (PART_EXCERPT - 1),
					.time = (int64_t)reader_u64(&bytes) };
	event->task = (uint32_t)reader_varint(&bytes);
	event->name = (uint32_t)reader_varint(&bytes);
	if (head & PART_EXCERPT)
		take_excerpt(&bytes, &event->excerpt);
	if (head & PART_NUMBER)
		event->number = reader_varint(&bytes);
	if (head & PART_PID)
		event->pid = (int64_t)reader_varint(&bytes);
	return !bytes.failed && event->kind < STORED_KIND_COUNT &&
	       event->time <= LIMIT_CHROME_NANOSECONDS && event->time >= -LIMIT_CHROME_NANOSECONDS;
}
