/*
 * A packed record is the byte RECORD_PACKED, the varint sizes of the plain record and of what
 * follows once it is decompressed, and a zstd frame. That holds the sized head and then each sized
 * column of enum column_role.
 */
#include "index/store/packing.h"

#include <zstd.h>

#include "index/decode/merge.h"
#include "lib/decompress.h"
#include "lib/error.h"
#include "lib/i18n.h"

#define RECORD_PACKED 1
/* A smaller record is not packed. A slice's node is smaller unless many tasks begin in it. */
#define LEAST_BYTES_PER_BASE_EVENT 2
#define MOST_PACKED_BYTES (1 << 30)
#define ROW_NUMBERS 48
#define LONGEST_VARINT 10
#define COMPRESSION_LEVEL 1
/* A column this long gets a zstd block, and so an entropy table, of its own. */
#define LEAST_BLOCK_BYTES 512

enum column_role {
	COLUMN_ROW_COUNTS, /* of each table */
	COLUMN_IDS,	   /* each less the one before */
	COLUMN_SHAPES,	   /* how many numbers a row starts with, and how many bytes follow them */
	COLUMN_RESTS,	   /* those bytes */
	/* One for each place in a row: the number, less that of the last row with as many. */
	COLUMN_NUMBERS,
	COLUMN_ROLES = COLUMN_NUMBERS + ROW_NUMBERS,
};

/* What the differences are from. */
struct last_rows {
	uint64_t id;
	uint64_t numbers[ROW_NUMBERS + 1][ROW_NUMBERS]; /* by their count */
};

static ALWAYS_INLINE char *put_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return at;
}

static ALWAYS_INLINE void add_difference(struct text *column, uint64_t *last, uint64_t value)
{
	const uint64_t change = value - *last;

	text_commit(column, put_varint(text_reserve(column, LONGEST_VARINT),
				       change << 1 ^ -(change >> 63)));
	*last = value;
}

/* Reads varints for as long as writing them again would give the same bytes. Returns how many. */
static uint32_t read_numbers(struct reader *row, uint64_t numbers[ROW_NUMBERS])
{
	const uint8_t *const bytes = row->data;
	uint32_t count = 0, shift = 0;
	uint64_t value = 0;
	size_t done = 0;

	/* The rare varint of ten bytes ends them too. */
	for (size_t at = 0; at < row->size && count < ROW_NUMBERS; at++) {
		value |= (uint64_t)(bytes[at] & 0x7f) << shift;
		if (bytes[at] >= 0x80) {
			if ((shift += 7) == 63)
				break;
			continue;
		}
		if (shift && !bytes[at])
			break;
		numbers[count++] = value;
		value = shift = 0;
		done = at + 1;
	}
	row->position = done;
	return count;
}

static void split_row(struct reader *tables, struct last_rows *last, struct text *columns)
{
	uint64_t numbers[ROW_NUMBERS];

	add_difference(&columns[COLUMN_IDS], &last->id, reader_varint(tables));

	struct reader row = reader_sized(tables);
	const uint32_t count = read_numbers(&row, numbers);

	text_varint(&columns[COLUMN_SHAPES], count);
	text_varint(&columns[COLUMN_SHAPES], reader_left(&row));
	text_append(&columns[COLUMN_RESTS], row.data + row.position, reader_left(&row));
	for (uint32_t i = 0; i < count; i++)
		add_difference(&columns[COLUMN_NUMBERS + i], &last->numbers[count][i], numbers[i]);
}

static void split_tables(struct reader tables, struct text *columns)
{
	struct last_rows *last = xcalloc(1, sizeof(*last));

	while (reader_left(&tables)) {
		uint64_t rows = reader_varint(&tables);

		text_varint(&columns[COLUMN_ROW_COUNTS], rows);
		for (; rows && !tables.failed; rows--)
			split_row(&tables, last, columns);
	}
	free(last);
}

static void compress(ZSTD_CCtx *context, const void *bytes, size_t size, ZSTD_EndDirective then,
		     struct text *out)
{
	ZSTD_inBuffer in = { bytes, size, 0 };
	size_t left;

	do {
		const size_t room = ZSTD_CStreamOutSize();
		ZSTD_outBuffer packed = { text_reserve(out, room), room, 0 };

		left = ZSTD_compressStream2(context, &packed, &in, then);
		if (ZSTD_isError(left))
			fatal(_("out of memory"));
		out->length += packed.pos;
	} while (in.pos < in.size || (left && then != ZSTD_e_continue));
}

/* Appends the size of the @count @parts, each sized, and then their frame. */
static void compress_parts(const struct text *parts, size_t count, struct text *out)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	char size[LONGEST_VARINT];
	size_t total = 0;

	if (!context)
		fatal(_("out of memory"));
	for (size_t i = 0; i < count; i++)
		total += (size_t)(put_varint(size, parts[i].length) - size) + parts[i].length;
	text_varint(out, total);
	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setPledgedSrcSize(context, total);
	for (size_t i = 0; i < count; i++) {
		const ZSTD_EndDirective then = i == count - 1 ? ZSTD_e_end
					       : parts[i].length >= LEAST_BLOCK_BYTES
						       ? ZSTD_e_flush
						       : ZSTD_e_continue;

		compress(context, size, (size_t)(put_varint(size, parts[i].length) - size),
			 ZSTD_e_continue, out);
		compress(context, parts[i].data, parts[i].length, then, out);
	}
	ZSTD_freeCCtx(context);
}

void record_pack(struct text *record, size_t tables_at)
{
	const size_t size = record->length;

	if (size < (size_t)slice_base_events() * LEAST_BYTES_PER_BASE_EVENT ||
	    size > MOST_PACKED_BYTES)
		return;

	struct text parts[1 + COLUMN_ROLES] = { 0 };

	text_append(&parts[0], record->data, tables_at);
	split_tables(reader_of(record->data + tables_at, size - tables_at, false), &parts[1]);
	text_free(record);
	text_char(record, RECORD_PACKED);
	text_varint(record, size);
	compress_parts(parts, COUNT_OF(parts), record);
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		text_free(&parts[i]);
}

/* The plain record as it is put together. */
struct unpacking {
	struct reader columns[COLUMN_ROLES];
	struct last_rows last;
	struct block *plain;
	size_t length;
	bool failed;
};

static void put_bytes(struct unpacking *unpacking, const void *bytes, size_t size)
{
	unpacking->failed |= !bytes || size > unpacking->plain->size - unpacking->length;
	if (unpacking->failed)
		return;
	memcpy(unpacking->plain->data + unpacking->length, bytes, size);
	unpacking->length += size;
}

static void put_number(struct unpacking *unpacking, uint64_t value)
{
	char bytes[LONGEST_VARINT];

	put_bytes(unpacking, bytes, (size_t)(put_varint(bytes, value) - bytes));
}

static ALWAYS_INLINE uint64_t read_difference(struct reader *column)
{
	if (UNLIKELY(column->position >= column->size || column->data[column->position] >= 0x80))
		return (uint64_t)reader_signed_varint(column);

	const uint64_t byte = column->data[column->position++];

	return byte >> 1 ^ -(byte & 1);
}

static void join_row(struct unpacking *unpacking)
{
	struct reader *const columns = unpacking->columns;
	const uint64_t stated = reader_varint(&columns[COLUMN_SHAPES]);
	const uint64_t count = MIN(stated, ROW_NUMBERS);
	const uint64_t rest = reader_varint(&columns[COLUMN_SHAPES]);
	uint64_t *const numbers = unpacking->last.numbers[count];
	char row[ROW_NUMBERS * LONGEST_VARINT], *end = row;

	for (uint64_t i = 0; i < count; i++) {
		numbers[i] += read_difference(&columns[COLUMN_NUMBERS + i]);
		end = put_varint(end, numbers[i]);
	}
	unpacking->last.id += read_difference(&columns[COLUMN_IDS]);
	unpacking->failed |= columns[COLUMN_SHAPES].failed;
	put_number(unpacking, unpacking->last.id);
	put_number(unpacking, (uint64_t)(end - row) + rest);
	put_bytes(unpacking, row, (size_t)(end - row));
	put_bytes(unpacking, reader_bytes(&columns[COLUMN_RESTS], rest), rest);
}

/* Returns false unless @parts fill @plain exactly. */
static bool join_parts(struct reader parts, struct block *plain)
{
	struct unpacking *unpacking = xcalloc(1, sizeof(*unpacking));
	struct reader *const counts = &unpacking->columns[COLUMN_ROW_COUNTS];
	const struct reader head = reader_sized(&parts);

	unpacking->plain = plain;
	for (size_t i = 0; i < COLUMN_ROLES; i++)
		unpacking->columns[i] = reader_sized(&parts);
	put_bytes(unpacking, head.data, head.size);
	while (reader_left(counts) && !unpacking->failed) {
		uint64_t rows = reader_varint(counts);

		put_number(unpacking, rows);
		for (; rows && !unpacking->failed; rows--)
			join_row(unpacking);
	}

	const bool is_whole =
		!unpacking->failed && !parts.failed && unpacking->length == plain->size;

	free(unpacking);
	return is_whole;
}

static struct block *unpack(struct reader packed)
{
	const uint64_t size = reader_varint(&packed), parts_size = reader_varint(&packed);

	/* A difference may take ten bytes where its number took one. */
	if (packed.failed || !size || size > MOST_PACKED_BYTES ||
	    parts_size > (size + COLUMN_ROLES) * LONGEST_VARINT)
		return NULL;

	struct block *parts = block_new(parts_size), *plain = block_new(size);

	if (!decompress(COMPRESSION_ZSTD, packed.data + packed.position, reader_left(&packed),
			parts->data, parts->size) ||
	    !join_parts(reader_of(parts->data, parts->size, false), plain)) {
		block_unref(plain);
		plain = NULL;
	}
	block_unref(parts);
	return plain;
}

struct block *record_unpack(struct block *stored)
{
	if (!stored || (stored->size && stored->data[0] == RECORD_PLAIN))
		return stored;

	struct reader in = reader_of(stored->data, stored->size, false);
	struct block *plain = reader_u8(&in) == RECORD_PACKED ? unpack(in) : NULL;

	block_unref(stored);
	return plain;
}
