/* lib/real.c must write what printf writes. */
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/real.h"

#include <cmocka.h>

#define ROUNDS 20000

static uint64_t next_random(void)
{
	static uint64_t state = 88172645463325252;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static void compare(double value, int32_t precision)
{
	struct text text = { 0 };
	char wanted[400];

	snprintf(wanted, sizeof(wanted), "%.*g", precision, value);
	text_real_general(&text, value, precision);
	assert_string_equal(text_terminate(&text), wanted);
	text.length = 0;
	snprintf(wanted, sizeof(wanted), "%.*f", precision, value);
	text_real_fixed(&text, value, precision);
	assert_string_equal(text_terminate(&text), wanted);
	text_free(&text);
}

static void compare_around(double value)
{
	for (int32_t precision = -1; precision <= 20; precision++) {
		compare(value, precision);
		compare(-value, precision);
		compare(nextafter(value, 0), precision);
		compare(nextafter(value, INFINITY), precision);
	}
}

static void test_edges(void **state)
{
	static const double edges[] = { 0,	 INFINITY,  NAN,       DBL_MAX,	 DBL_MIN, FLT_MAX,
					FLT_MIN, 9999999.5, 999999.95, 0.000095, 9.5,	  0.05 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(edges); i++)
		compare_around(edges[i]);
	for (int power = -30; power <= 22; power++)
		compare_around(pow(10, power));
	for (int power = -100; power <= 66; power++)
		compare_around(ldexp(1, power));
}

/* Short binary fractions end in a 5, and so do these integers: some precision makes each a tie. */
static void test_ties(void **state)
{
	(void)state;
	for (int i = 0; i < ROUNDS / 40; i++) {
		compare_around(ldexp((double)(next_random() % 4096), -(int)(next_random() % 16)));
		compare_around((double)(next_random() % 100000 * 10 + 5) * pow(10, i % 10));
	}
}

static void test_random(void **state)
{
	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		const uint64_t bits = next_random();
		const double ordinary =
			ldexp((double)(int64_t)bits, (int)(next_random() % 170) - 160);
		double any;

		memcpy(&any, &bits, sizeof(any));
		compare(any, i % 19);
		compare(ordinary, i % 19);
		compare((float)ordinary, 7);
	}
}

static void test_exact_reads_back(void **state)
{
	struct text text = { 0 };

	(void)state;
	text_real_exact(&text, 0.1F, true);
	assert_string_equal(text_terminate(&text), "0.1");
	for (int i = 0; i < ROUNDS; i++) {
		const double value = ldexp((double)(int64_t)next_random(), i % 120 - 110);

		text.length = 0;
		text_real_exact(&text, value, false);
		assert_true(strtod(text_terminate(&text), NULL) == value);
	}
	text_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_edges),
		cmocka_unit_test(test_ties),
		cmocka_unit_test(test_random),
		cmocka_unit_test(test_exact_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
