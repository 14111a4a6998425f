#include "lib/packed_rows.h"

struct reader packed_rows_get(const struct packed_rows *rows, uint32_t id)
{
	if (id >= rows->places.count || !rows->places.items[id])
		return reader_of(NULL, 0, false);

	const size_t at = rows->places.items[id] - 1;
	struct reader rest = reader_of(rows->bytes.data + at, rows->bytes.length - at, false);

	return reader_sized(&rest);
}

void packed_rows_set(struct packed_rows *rows, uint32_t id, const struct text *row)
{
	const struct reader old = packed_rows_get(rows, id);

	if (old.data && row->length <= old.size) {
		memcpy(rows->bytes.data + ((const char *)old.data - rows->bytes.data), row->data,
		       row->length);
		return;
	}

	/* The room that it leaves is lost, so a row that grows must not move often. */
	const size_t room = MAX(row->length, 2 * old.size);

	ARRAY_RESERVE(&rows->places, (size_t)id + 1);
	rows->places.count = MAX(rows->places.count, (size_t)id + 1);
	rows->places.items[id] = (uint32_t)rows->bytes.length + 1;
	text_varint(&rows->bytes, room);
	text_append(&rows->bytes, row->data, row->length);
	for (size_t i = row->length; i < room; i++)
		text_char(&rows->bytes, 0);
}

void packed_rows_free(struct packed_rows *rows)
{
	text_free(&rows->bytes);
	free(rows->places.items);
	*rows = (struct packed_rows){ 0 };
}
