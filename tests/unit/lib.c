/* The small parts of lib/, against printf, plain loops and known values. */
#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/bits.h"
#include "lib/decompress.h"
#include "lib/humanize.h"
#include "lib/json.h"
#include "lib/lru.h"
#include "lib/map.h"
#include "lib/memory.h"
#include "lib/number.h"
#include "lib/packed_rows.h"
#include "lib/quantity.h"
#include "lib/regex.h"
#include "lib/sanitize.h"
#include "lib/span.h"
#include "lib/width.h"
#include "loaders/catalog.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/random.h"

/* Checks what @write appends to an empty text. */
#define assert_writes(wanted, write, ...)                                                          \
	do {                                                                                       \
		struct text written = { 0 };                                                       \
                                                                                                   \
		write(&written, __VA_ARGS__);                                                      \
		assert_string_equal(text_terminate(&written), wanted);                             \
		text_free(&written);                                                               \
	} while (0)

static void check_number(uint64_t value)
{
	char ours[8 * NUMBER_ROOM], theirs[sizeof(ours)], *at = ours;

	*(at = put_unsigned(at, value)) = ' ';
	assert_int_equal(decimal_length(value), at - ours);
	*(at = put_signed(at + 1, (int64_t)value)) = ' ';
	*(at = put_hex(at + 1, value)) = ' ';
	*(at = put_upper_hex(at + 1, value)) = ' ';
	*(at = put_octal(at + 1, value)) = ' ';
	*(at = put_padded(at + 1, value, 12, '0')) = ' ';
	*put_seconds(at + 1, (int64_t)(value / 2)) = '\0';
	snprintf(theirs, sizeof(theirs),
		 "%" PRIu64 " %" PRId64 " %" PRIx64 " %" PRIX64 " %" PRIo64 " %012" PRIu64
		 " %" PRIu64 ".%09" PRIu64,
		 value, (int64_t)value, value, value, value, value, value / 2 / 1000000000,
		 value / 2 % 1000000000);
	assert_string_equal(ours, theirs);
}

static void test_numbers_print_as_printf_does(void **state)
{
	struct random random = { 0 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(powers_of_ten); i++) {
		check_number(powers_of_ten[i] - 1);
		check_number(powers_of_ten[i]);
	}
	check_number(UINT64_MAX);
	check_number(UINT64_C(1) << 63);
	for (uint32_t i = 0; i < 20000; i++)
		check_number(random_bits(&random) >> i % 64);
	assert_writes("-0.000000001", text_seconds, -1);
	assert_writes("-9223372036.854775808", text_seconds, INT64_MIN);
}

static void test_numbers_for_people(void **state)
{
	(void)state;
	assert_writes("0.412 us", text_duration, 412);
	assert_writes("999.999 us", text_duration, 999999);
	assert_writes("-127.310 ms", text_duration, -127310999);
	assert_writes("1m 02.5s", text_duration, 62500000000);
	assert_writes("1h 00m 01s", text_duration, 3601000000000);
	assert_writes("412ns", text_short_duration, 412);
	assert_writes("1.20s", text_short_duration, 1200000000);
	assert_writes("999ms", text_short_duration, 999999999);
	assert_writes("9120", text_short_count, 9120);
	assert_writes("20.0M", text_short_count, 20000000);
	assert_writes("18.4E", text_short_count, UINT64_MAX);
	assert_writes("1.99E", text_short_count, 1999999999999999999);
	assert_writes("1,002,003", text_grouped, 1002003);
	assert_writes("512 B", text_size, 512);
	assert_writes("3.50 MiB", text_size, 7 << 19);
	assert_writes("15.9 EiB", text_size, UINT64_MAX);
}

static void test_durations_are_read_exactly(void **state)
{
	static const struct {
		const char *text;
		int64_t value;
	} good[] = {
		{ "7", 7000 },
		{ " -1,5 ms ", -1500000 },
		{ "2\u00b5s", 2000 },
		{ ".1h", 360000000000 },
		{ "0.9999ns", 0 },
		{ "9223372036.854775807s", INT64_MAX },
		{ "0.000000000001h", 3 },
	};
	static const char *const bad[] = {
		"",
		"ms",
		"1 m s",
		"1mss",
		"--1",
		"1.2.3",
		"9223372036.854775808s",
		"18446744073709551616ns",
	};
	int64_t value;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(good); i++) {
		assert_true(parse_duration(good[i].text, 1000, &value));
		assert_int_equal(value, good[i].value);
	}
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_false(parse_duration(bad[i], 1000, &value));
}

static void test_varints_come_back_and_cut_ones_fail(void **state)
{
	struct random random = { 0 };

	(void)state;
	for (uint32_t i = 0; i < 1000; i++) {
		const uint64_t value = random_bits(&random) >> i % 64;
		struct text text = { 0 };

		text_varint(&text, value);
		text_signed_varint(&text, (int64_t)-value);
		text_sized(&text, "abc", 3);
		for (size_t size = 0; size <= text.length; size++) {
			struct reader reader = reader_of(text.data, size, false);
			const bool same = reader_varint(&reader) == value &&
					  reader_signed_varint(&reader) == (int64_t)-value &&
					  reader_sized(&reader).size == 3;

			assert_int_equal(same && !reader.failed, size == text.length);
		}
		text_free(&text);
	}
}

static void test_a_reader_stays_inside_its_bytes(void **state)
{
	struct reader reader = reader_of("\1\2\3\4abc", 7, true);

	(void)state;
	assert_int_equal(reader_u32(&reader), 0x01020304);
	assert_string_equal(reader_string(&reader), "");
	assert_true(reader.failed);
	reader = reader_of("\1\2\3", 3, false);
	assert_int_equal(reader_u16(&reader), 0x0201);
	assert_null(reader_bytes(&reader, UINT64_MAX));
	assert_int_equal(reader_u8(&reader), 0);
}

static void test_bit_fields(void **state)
{
	static const uint8_t bytes[9] = { 0x9d, 0x42, 0xe7, 0x18, 0xb3, 0x6c, 0xf1, 0x05, 0xca };

	(void)state;
	for (uint32_t skip = 0; skip < 8; skip++) {
		uint64_t little = 0, big = 0;

		for (uint32_t bits = 1, at = skip; bits <= 64; bits++, at++) {
			little |= (uint64_t)(bytes[at / 8] >> at % 8 & 1) << (bits - 1);
			big = big << 1 | (bytes[at / 8] >> (7 - at % 8) & 1);
			assert_int_equal(load_bits(bytes, skip, bits, false), little);
			assert_int_equal(load_bits(bytes, skip, bits, true), big);
			assert_int_equal(sign_extend(big, bits) < 0, big >> (bits - 1));
		}
	}
	assert_int_equal(reverse_bits(0x0b, 5), 0x1a);
}

static void test_sanitizing(void **state)
{
	static const char *const cases[][4] = {
		{ "a\tb\n", "a\tb\n", "a\tb\n", "a\\x09b\\x0a" },
		{ "\033\r\177", "\\x1b\\x0d\\x7f", "\\x1b\\x0d\\x7f", "\\x1b\\x0d\\x7f" },
		{ "\xe9 \u00e9", "\xe9 \u00e9", "\\xe9 \u00e9", "\\xe9 \u00e9" },
		{ "\xc2\x9b", "\\xc2\\x9b", "\\xc2\\x9b", "\\xc2\\x9b" },
		{ "\x9b", "\\x9b", "\\x9b", "\\x9b" },
		{ "\xed\x95 \x95", "\xed\x95 \\x95", "\\xed\\x95 \\x95", "\\xed\\x95 \\x95" },
		{ "\xf0\x9f\x98", "\xf0\x9f\x98", "\\xf0\\x9f\\x98", "\\xf0\\x9f\\x98" },
		{ "\xed\xa0\x80", "\xed\xa0\\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80" },
		{ "\xc0\xaf", "\xc0\xaf", "\\xc0\\xaf", "\\xc0\\xaf" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		for (enum sanitize_mode mode = SANITIZE_DUMP; mode <= SANITIZE_LINE; mode++)
			assert_writes(cases[i][1 + mode], sanitize_append, cases[i][0],
				      strlen(cases[i][0]), mode);
	}
	assert_false(character_is_harmless(0x202e));
	assert_false(character_is_harmless(0x2066));
	assert_writes("\"a\\\"\\\\\\n\\\\xff\"", json_string, "a\"\\\n\xff", 5);
}

static void test_hexadecimal_ends_at_any_other_byte(void **state)
{
	(void)state;
	for (uint32_t byte = 0; byte < 256; byte++) {
		for (size_t at = 0; at < 16; at++) {
			char digits[] = "f0e19a2b8c3d7456 rest";
			struct span span = span_of(digits, sizeof(digits) - 1);
			uint64_t value, wanted = 0;
			size_t count = 0;

			digits[at] = (char)byte;
			for (; isxdigit((unsigned char)digits[count]); count++)
				wanted = wanted << 4 |
					 strtoul((char[]){ digits[count], 0 }, NULL, 16);
			assert_int_equal(span_take_number(&span, 16, &value), count > 0);
			assert_int_equal(value, wanted);
			assert_ptr_equal(span.data, digits + count);
		}
	}
}

/* The quick paths look at many bytes at once, so the odd byte goes in every place. */
static void test_one_odd_byte_is_found_anywhere(void **state)
{
	(void)state;
	for (uint32_t byte = 0; byte < 256; byte++) {
		for (size_t at = 0; at < 40; at++) {
			const bool plain = byte >= ' ' && byte < 0x7f;
			struct text text = { 0 };

			text_repeat(&text, 'a', 40);
			text.data[at] = (char)byte;
			assert_int_equal(printable_length(text.data, 40), plain ? 40 : at);
			sanitize_tail(&text, 0, SANITIZE_LINE);
			assert_int_equal(text.length, plain ? 40 : 43);
			text_free(&text);
		}
	}
}

static void test_utf8_and_widths(void **state)
{
	struct text text = { 0 };
	uint32_t decoded;

	(void)state;
	for (uint32_t character = 0; character < 0x110100; character += 7, text.length = 0) {
		const bool valid = character <= 0x10ffff && (character >> 11) != 0xd800 >> 11;

		utf8_append(&text, character);
		assert_int_equal(utf8_decode(text.data, text.length, &decoded), text.length);
		assert_int_equal(decoded, valid ? character : 0xfffd);
		if (text.length > 1)
			assert_int_equal(utf8_decode(text.data, text.length - 1, &decoded), 0);
	}
	text_free(&text);
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_int_equal(text_width("a\ud55ce\u0301", 7), 4);
}

static void test_map(void **state)
{
	struct map map = { 0 };

	(void)state;
	for (uint64_t i = 0; i < 20000; i++)
		map_set(&map, i % 10000 << 32, i + 1);
	assert_int_equal(map.count, 10000);
	for (uint64_t i = 0; i < 10000; i++) {
		assert_int_equal(map_get(&map, i << 32), i + 10001);
		assert_int_equal(map_get(&map, i + 1), 0);
	}
	map_clear(&map);
	assert_int_equal(map_get(&map, 0), 0);
	map_free(&map);
}

/* The row of @id is @length times the low byte of @id + @length. */
static void set_row(struct packed_rows *rows, uint32_t id, size_t length)
{
	struct text row = { 0 };

	text_repeat(&row, (char)(id + length), length);
	packed_rows_set(rows, id, &row);
	text_free(&row);
}

static void test_packed_rows_grow_and_shrink_in_bounded_room(void **state)
{
	enum {
		IDS = 50,
		LONGEST = 300
	};
	struct random random = { 1 };
	struct packed_rows rows = { 0 };
	size_t lengths[IDS] = { 0 };

	(void)state;
	assert_int_equal(packed_rows_get(&rows, 0).size, 0);
	for (size_t step = 0; step < 20000; step++) {
		const uint32_t id = 2 * (uint32_t)random_below(&random, IDS / 2);

		lengths[id] = 1 + random_below(&random, 1 + step * LONGEST / 20000);
		set_row(&rows, id, lengths[id]);
	}
	for (uint32_t id = 0; id < IDS; id++) {
		const struct reader row = packed_rows_get(&rows, id);

		assert_in_range(row.size, lengths[id], id % 2 ? 0 : 2 * LONGEST);
		for (size_t at = 0; at < lengths[id]; at++)
			assert_int_equal(row.data[at], (uint8_t)(id + lengths[id]));
	}
	assert_in_range(rows.bytes.length, 1, IDS / 2 * 5 * LONGEST);
	packed_rows_free(&rows);
	assert_int_equal(packed_rows_get(&rows, 0).size, 0);
}

static uint32_t destroyed; /* a bit for each key */

static void destroy_entry(struct lru_entry *entry)
{
	destroyed |= 1U << entry->key;
}

static void test_lru_drops_the_oldest_that_nobody_holds(void **state)
{
	static struct lru lru;
	struct lru_entry entries[5], twin = { .key = 0, .bytes = 10, .destroy = destroy_entry };

	(void)state;
	lru_init(&lru, 30);
	for (uint32_t key = 0; key < COUNT_OF(entries); key++) {
		entries[key] =
			(struct lru_entry){ .key = key, .bytes = 10, .destroy = destroy_entry };
		assert_ptr_equal(lru_add(&lru, &entries[key]), &entries[key]);
		if (key)
			lru_release(&lru, &entries[key]);
		if (key >= 2)
			lru_release(&lru, lru_find(&lru, 1));
	}
	assert_int_equal(destroyed, 1 << 2 | 1 << 3);
	assert_null(lru_find(&lru, 2));
	assert_ptr_equal(lru_add(&lru, &twin), &entries[0]);
	assert_true(destroyed & 1);
	lru_release(&lru, &entries[0]);
	lru_release(&lru, &entries[0]);
	lru_free(&lru);
	assert_int_equal(destroyed, 31);
}

static void test_an_arena_gives_zeroed_aligned_memory(void **state)
{
	struct arena arena = { 0 };

	(void)state;
	for (size_t size = 1; size < 1000000; size += size / 2 + 1) {
		uint8_t *bytes = arena_alloc(&arena, size);

		assert_int_equal((uintptr_t)bytes % _Alignof(max_align_t), 0);
		assert_int_equal(bytes[0] | bytes[size - 1], 0);
		memset(bytes, 0xff, size);
	}
	assert_string_equal(arena_strndup(&arena, "abc", 2), "ab");
	arena_free(&arena);
}

static void test_regex(void **state)
{
	struct regex_scratch *scratch = regex_scratch_new();
	struct regex *regex;
	size_t bounds[2];

	(void)state;
	assert_null(regex_compile("^x|\u00c9+", true, &regex));
	assert_false(regex_matches(regex, scratch, "a\nx", 3));
	assert_true(regex_find(regex, scratch, "xa\u00e9\u00e9b", 7, 1, bounds));
	assert_int_equal(bounds[0], 2);
	assert_int_equal(bounds[1], 6);
	assert_false(regex_has_capitals("a\\S+\\W"));
	assert_true(regex_has_capitals("a\\\\S"));
	regex_free(regex);
	regex_scratch_free(scratch);
}

static void test_decompression_wants_the_exact_size(void **state)
{
	static const char plain[] = "again and again and again and again";
	uint8_t packed[2][128];
	char unpacked[sizeof(plain) + 1];
	uLongf sizes[] = {
		[COMPRESSION_ZSTD] =
			ZSTD_compress(packed[COMPRESSION_ZSTD], 128, plain, sizeof(plain), 1),
		[COMPRESSION_ZLIB] = 128,
	};

	(void)state;
	assert_int_equal(compress(packed[COMPRESSION_ZLIB], &sizes[COMPRESSION_ZLIB],
				  (const Bytef *)plain, sizeof(plain)),
			 Z_OK);
	for (enum compression kind = COMPRESSION_ZSTD; kind <= COMPRESSION_ZLIB; kind++) {
		assert_false(
			decompress(kind, packed[kind], sizes[kind] - 1, unpacked, sizeof(plain)));
		assert_false(
			decompress(kind, packed[kind], sizes[kind], unpacked, sizeof(plain) - 1));
		assert_false(
			decompress(kind, packed[kind], sizes[kind], unpacked, sizeof(plain) + 1));
		assert_true(decompress(kind, packed[kind], sizes[kind], unpacked, sizeof(plain)));
		assert_string_equal(unpacked, plain);
	}
}

static void test_names_past_the_limit_get_a_warning(void **state)
{
	struct catalog *catalog = catalog_new();
	char digits[NUMBER_ROOM];
	uint32_t id = 0;

	(void)state;
	for (uint32_t number = 1; number <= LIMIT_NAMES; number++) {
		assert_int_equal(catalog->problem_count, number >= LIMIT_NAMES);
		id = catalog_add_name(catalog, digits,
				      (size_t)(put_unsigned(digits, number) - digits));
	}
	assert_string_equal(catalog_name(catalog, id)->text, "<other names>");
	assert_non_null(
		strstr(catalog->problems[0].message, "more names than the limit of 1048576"));
	catalog_free(catalog);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_numbers_print_as_printf_does),
		cmocka_unit_test(test_numbers_for_people),
		cmocka_unit_test(test_durations_are_read_exactly),
		cmocka_unit_test(test_varints_come_back_and_cut_ones_fail),
		cmocka_unit_test(test_a_reader_stays_inside_its_bytes),
		cmocka_unit_test(test_bit_fields),
		cmocka_unit_test(test_sanitizing),
		cmocka_unit_test(test_hexadecimal_ends_at_any_other_byte),
		cmocka_unit_test(test_one_odd_byte_is_found_anywhere),
		cmocka_unit_test(test_utf8_and_widths),
		cmocka_unit_test(test_map),
		cmocka_unit_test(test_packed_rows_grow_and_shrink_in_bounded_room),
		cmocka_unit_test(test_names_past_the_limit_get_a_warning),
		cmocka_unit_test(test_lru_drops_the_oldest_that_nobody_holds),
		cmocka_unit_test(test_an_arena_gives_zeroed_aligned_memory),
		cmocka_unit_test(test_regex),
		cmocka_unit_test(test_decompression_wants_the_exact_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
