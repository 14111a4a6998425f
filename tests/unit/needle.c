/* A needle must never rule out a text that its pattern matches. */
#include <setjmp.h>
#include <stdarg.h>

#include "lib/regex.h"
#include "lib/sanitize.h"

#include <cmocka.h>

#define PATTERNS 20000
#define TEXTS 40

static size_t random_below(size_t bound)
{
	static uint64_t state = 88172645463325252;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state % bound;
}

static void make_random(struct text *out, const char *const *parts, size_t count, size_t most)
{
	out->length = 0;
	for (size_t left = 1 + random_below(most); left; left--)
		text_string(out, parts[random_below(count)]);
}

static void test_longest_literal(void **state)
{
	static const char *const cases[][2] = {
		{ "open", "open" },
		{ "state=D ==> comm=\\w+", "state=D ==> comm=" },
		{ "up\\(\\d*77, \"img/", "77, \"img/" },
		{ "(read|write)_page", "_page" },
		{ "colou?r", "colo" },
		{ "abc{0,100000}", "ab" },
		{ "[]abcdef]xy", "xy" },
		{ "read|write", "" },
		{ "(?i)open", "" },
		{ "\\x41bc", "" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct needle needle = needle_of_pattern(cases[i][0], false);

		assert_int_equal(needle.length, strlen(cases[i][1]));
		assert_memory_equal(needle.text, cases[i][1], needle.length);
	}
}

static void test_finds_at_any_place(void **state)
{
	const struct needle needle = needle_of_pattern("Open", true);
	struct text text = { 0 };

	(void)state;
	for (size_t place = 0; place < 70; place++) {
		text.length = 0;
		text_repeat(&text, 'o', place);
		text_string(&text, "oPEN opxn ope");
		assert_int_equal(needle_find(&needle, &text, 0), place);
		assert_int_equal(needle_find(&needle, &text, place + 1), text.length);
	}
	text_free(&text);
}

/* Returns how many of the texts match. */
static size_t compare_with_matching(struct regex *regex, const char *pattern,
				    struct regex_scratch *scratch)
{
	static const char *const parts[] = { "a", "a", "a", "b", "b", "A", "k", "\xe2\x84\xaa",
					     "(", "]", "{", "}", "1", ",", " ", "\xff" };
	struct text raw = { 0 }, shown = { 0 };
	size_t matches = 0;

	for (size_t i = 0; i < TEXTS; i++) {
		make_random(&raw, parts, COUNT_OF(parts), 8);
		shown.length = 0;
		sanitize_append(&shown, raw.data, raw.length, SANITIZE_UTF8);
		if (!regex_matches(regex, scratch, shown.data, shown.length))
			continue;
		matches++;
		if (needle_find(regex_needle(regex), &raw, 0) == raw.length)
			fail_msg("%s matches %s", pattern, text_terminate(&shown));
	}
	text_free(&raw);
	text_free(&shown);
	return matches;
}

static void test_agrees_with_matching(void **state)
{
	static const char *const parts[] = {
		"a",	       "a",	    "a",     "b",   "b",    "A",
		"k",	       "f",	    "1",     ",",   " ",    "\xe2\x84\xaa",
		"(",	       ")",	    "(a|b)", "(?:", "(?i)", "(?x)",
		"(?!",	       "(*ACCEPT)", "|",     "[",   "[^",   "]",
		"[[:alpha:]]", "?",	    "*",     "+",   "{",    "}",
		"{0}",	       "{0,1}",	    ".",     "^",   "$",    "\\",
		"\\(",	       "\\d",	    "\\b",   "\\Q", "\\E",  "\\x61",
		"\\141",
	};
	struct regex_scratch *scratch = regex_scratch_new();
	struct text pattern = { 0 };
	size_t matches = 0;

	(void)state;
	for (size_t i = 0; i < PATTERNS; i++) {
		struct regex *regex;

		make_random(&pattern, parts, COUNT_OF(parts), 6);

		struct error *error = regex_compile(text_terminate(&pattern), i % 2, &regex);

		if (error)
			error_free(error);
		else if (regex_needle(regex))
			matches += compare_with_matching(regex, pattern.data, scratch);
		regex_free(regex);
	}
	assert_true(matches > PATTERNS / 4);
	text_free(&pattern);
	regex_scratch_free(scratch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_longest_literal),
		cmocka_unit_test(test_finds_at_any_place),
		cmocka_unit_test(test_agrees_with_matching),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
