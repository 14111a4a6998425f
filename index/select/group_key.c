#include "index/select/group_key.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

#include "lib/limits.h"
#include "lib/sorter.h"

/* All but text are followed by eight bytes. Text ends in a NUL, and has ESCAPE before a 0 or a 1.
 */
enum key_tag {
	TAG_NEGATIVE,
	TAG_UNSIGNED,
	TAG_REAL,
	TAG_BOOLEAN,
	TAG_TEXT,
	TAG_BLOB,
	TAG_NULL,
};

#define ESCAPE 1

static void add_text(struct text *key, const uint8_t *bytes, size_t length)
{
	const size_t kept = MIN(length, LIMIT_KEY_BYTES);
	char *at = text_reserve(key, 2 * kept + 1);

	*at++ = TAG_TEXT;
	for (size_t i = 0; i < kept; i++) {
		if (UNLIKELY(bytes[i] <= ESCAPE))
			*at++ = ESCAPE;
		*at++ = (char)(bytes[i] + (bytes[i] <= ESCAPE));
	}
	text_commit(key, at);
	if (kept < length)
		text_printf(key, "...%016" PRIx64, (uint64_t)XXH3_64bits(bytes, length));
	text_char(key, 0);
}

static void add_word(struct text *key, enum key_tag tag, uint64_t word)
{
	text_char(key, (char)tag);
	sort_key_unsigned(key, word);
}

static void add_real(struct text *key, double real)
{
	if (isfinite(real)) {
		text_char(key, TAG_REAL);
		sort_key_real(key, real);
		return;
	}

	const char *name = isnan(real) ? "nan" : real < 0 ? "-inf" : "inf";

	add_text(key, (const uint8_t *)name, strlen(name));
}

void group_key_add(struct text *key, const struct value *value, bool by_label)
{
	if (by_label && value->label)
		add_text(key, (const uint8_t *)value->label, value->label_length);
	else if (value->kind == VALUE_STRING)
		add_text(key, value->bytes, value->size);
	else if (value->kind == VALUE_SIGNED && (int64_t)value->integer < 0)
		add_word(key, TAG_NEGATIVE, value->integer);
	else if (value->kind == VALUE_SIGNED || value->kind == VALUE_UNSIGNED)
		add_word(key, TAG_UNSIGNED, value->integer);
	else if (value->kind == VALUE_REAL)
		add_real(key, value->real);
	else if (value->kind == VALUE_BOOLEAN)
		add_word(key, TAG_BOOLEAN, value->integer);
	else if (value->kind == VALUE_BLOB)
		add_word(key, TAG_BLOB, value->size);
	else
		add_word(key, TAG_NULL, 0);
}

static struct value take_text(struct reader *key, struct text *room)
{
	room->length = 0;
	for (uint8_t byte; (byte = reader_u8(key));)
		text_char(room, (char)(byte == ESCAPE ? reader_u8(key) - 1 : byte));
	return (struct value){ VALUE_STRING, .bytes = text_terminate(room), .size = room->length };
}

struct value group_key_take(struct reader *key, struct text *room)
{
	const uint8_t tag = reader_u8(key);

	if (tag == TAG_TEXT)
		return take_text(key, room);

	const uint8_t *bytes = reader_bytes(key, sizeof(uint64_t));
	const uint64_t word = bytes ? load_u64(bytes, true) : 0;

	switch (tag) {
	case TAG_NEGATIVE:
		return (struct value){ VALUE_SIGNED, .integer = word };
	case TAG_UNSIGNED:
		return (struct value){ VALUE_UNSIGNED, .integer = word };
	case TAG_REAL:
		return (struct value){ VALUE_REAL, .real = sort_key_to_real(word) };
	case TAG_BOOLEAN:
		return (struct value){ VALUE_BOOLEAN, .integer = word };
	case TAG_BLOB:
		return (struct value){ VALUE_BLOB, .size = word };
	default:
		return (struct value){ VALUE_NULL, .size = 0 };
	}
}
