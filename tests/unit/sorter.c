/* The spool, the external sorter and the sketch, each against a plain model. */
#include "lib/sorter.h"

#include <math.h>

#include "lib/sketch.h"
#include "tests/unit/support/check.h"

#define KEY_ROOM 60

struct model_record {
	char key[KEY_ROOM];
	uint32_t length, number;
};

static uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return *state >> 24;
}

static int compare_records(const void *a, const void *b)
{
	const struct model_record *left = a, *right = b;
	const int order = memcmp(left->key, right->key, MIN(left->length, right->length));

	return order			       ? order
	       : left->length != right->length ? COMPARE(left->length, right->length)
					       : COMPARE(left->number, right->number);
}

/* Keys share long beginnings, hold NULs and repeat. */
static void check_sort(uint32_t count, size_t memory, uint64_t limit)
{
	struct model_record *records = xcalloc(count + 1, sizeof(*records));
	struct sorter *sorter = sorter_new(&(struct sorter_options){ memory, .limit = limit });
	struct sorter_record record;
	uint64_t state = count;

	for (uint32_t i = 0; i < count; i++) {
		records[i].length = (uint32_t)(next_random(&state) % KEY_ROOM);
		records[i].number = i;
		for (uint64_t marks = next_random(&state) % 3; marks; marks--)
			records[i].key[next_random(&state) % KEY_ROOM] = (char)next_random(&state);
		sorter_add(sorter, span_of(records[i].key, records[i].length),
			   span_of(&i, sizeof(i)));
	}
	sort_items(records, count, sizeof(*records), compare_records);
	for (uint32_t i = 0; i < (limit ? MIN(limit, count) : count); i++) {
		assert_true(sorter_next(sorter, &record));
		assert_true(span_equal(record.key, span_of(records[i].key, records[i].length)));
		assert_true(span_equal(record.payload, span_of(&records[i].number, 4)));
	}
	assert_false(sorter_next(sorter, &record));
	assert_null(sorter_failure(sorter));
	sorter_free(sorter);
	free(records);
}

static void test_sorting_is_stable_in_memory_and_on_disk(void **state)
{
	(void)state;
	check_sort(0, 1 << 20, 0);
	check_sort(20000, 16 << 20, 0);
	check_sort(60000, 200000, 0);
	check_sort(60000, 4000, 0); /* more runs than are merged at once */
	check_sort(20000, 20000, 7);
	check_sort(20000, 20000, 5000);
}

static void test_a_spool_is_read_in_any_order(void **state)
{
	const uint32_t count = 300000;
	struct spool spool = { 0 };
	struct spool_cursor cursor = { 0 };
	struct text record = { 0 };
	uint64_t seed = 1;

	(void)state;
	for (uint32_t i = 0; i < count; i++) {
		record.length = 0;
		text_varint(&record, i);
		text_repeat(&record, 'x', i % 50000 ? i % 9 : 100000);
		spool_add(&spool, record.data, record.length);
	}
	for (uint32_t i = 0; i < 3000; i++) {
		const uint64_t number = i < 6 ? i * 50000ULL : next_random(&seed) % count;
		struct reader found = spool_read(&spool, &cursor, number);

		assert_int_equal(reader_varint(&found), number);
		assert_int_equal(reader_left(&found), number % 50000 ? number % 9 : 100000);
	}
	assert_true(spool_read(&spool, &cursor, count).failed);
	assert_null(spool_failure(&spool));
	text_free(&record);
	text_free(&cursor.buffer);
	spool_free(&spool);
}

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static void test_merged_percentiles_are_within_one_percent(void **state)
{
	enum {
		COUNT = 5000
	};
	static double values[COUNT];
	static struct sketch_bin bins[COUNT];
	struct sketch parts[3] = { 0 };
	struct text saved = { 0 };
	uint64_t seed = 2;

	(void)state;
	for (size_t i = 0; i < COUNT; i++) {
		values[i] = (double)(next_random(&seed) >> i % 40) * (i % 5 ? 1 : -1);
		sketch_add(&parts[i % 3], values[i], 1);
	}
	sketch_merge(&parts[0], &parts[1]);
	sketch_save(&parts[2], &saved);

	struct reader reader = reader_of(saved.data, saved.length, false);

	sketch_load(&parts[0], &reader);
	sketch_list(&parts[0], bins);
	sort_items(values, COUNT, sizeof(*values), compare_doubles);
	for (uint32_t percent = 1; percent <= 100; percent++) {
		const double exact = values[COUNT * percent / 100 - 1],
			     got = sketch_percentile(bins, parts[0].used, percent);

		assert_true(fabs(got - exact) <= fabs(exact) / 128);
		assert_int_equal(sketch_bucket(got), sketch_bucket(exact));
	}
	for (size_t i = 0; i < COUNT; i++) {
		assert_true(sketch_bucket_start(sketch_bucket(values[i])) <= values[i]);
		assert_true(sketch_bucket_start(sketch_bucket(values[i]) + 1) > values[i]);
	}
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		sketch_free(&parts[i]);
	text_free(&saved);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_sorting_is_stable_in_memory_and_on_disk),
		cmocka_unit_test(test_a_spool_is_read_in_any_order),
		cmocka_unit_test(test_merged_percentiles_are_within_one_percent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
