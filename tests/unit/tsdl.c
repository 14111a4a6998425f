/* The TSDL parser, and the layouts made from its types. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "loaders/ctf/layout.h"

#define PRELUDE "trace { byte_order = be; }; typealias integer { size = 8; } := u8;\n"

struct fixture {
	struct catalog *catalog;
	struct ctf_metadata *metadata;
	struct ctf_workshop workshop;
};

static void reset(struct fixture *fixture)
{
	ctf_metadata_free(fixture->metadata);
	fixture->metadata = xcalloc(1, sizeof(*fixture->metadata));
	fixture->metadata->path = "m";
	fixture->metadata->version = 1;
}

static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));

	fixture->catalog = catalog_new();
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	ctf_metadata_free(fixture->metadata);
	arena_free(&fixture->workshop.arena);
	catalog_free(fixture->catalog);
	free(fixture);
	return 0;
}

static struct error *parse(struct fixture *fixture, const char *text)
{
	reset(fixture);
	return tsdl_parse(fixture->metadata, text, strlen(text), fixture->catalog)
		       ?: ctf_metadata_link(fixture->metadata);
}

/* The members of a payload with these @fields. */
static const struct ctf_field *members(struct fixture *fixture, const char *fields)
{
	char *text = xasprintf(PRELUDE "event { fields := struct { %s }; };", fields);
	const struct error *error = parse(fixture, text);
	const struct ctf_type *types[CTF_SCOPE_COUNT] = { 0 };
	struct ctf_layout layout;

	free(text);
	assert_string_equal(error ? error->message : "", "");
	types[CTF_PAYLOAD] = fixture->metadata->events.items->payload;
	assert_null(ctf_lay_out(&fixture->workshop, fixture->metadata, types,
				(struct ctf_where){ 0 }, &layout));
	return layout.scopes[CTF_PAYLOAD]->children;
}

static void literals(void **state)
{
	struct fixture *fixture = *state;

	assert_null(parse(fixture, PRELUDE "env { a = 0x1fUL; b = -(017); c = 'A'; // no\n"
					   "d = \"\\x41\\101\\n\\\"\"; e /* = 1 */ = x.y; };"));
	assert_int_equal(ctf_setting_number(fixture->metadata, "a"), 31);
	assert_int_equal(ctf_setting_number(fixture->metadata, "b"), -15);
	assert_int_equal(ctf_setting_number(fixture->metadata, "c"), 65);
	assert_string_equal(ctf_setting_text(fixture->metadata, "d"), "AA\n\"");
	assert_string_equal(ctf_setting_text(fixture->metadata, "e"), "x.y");
}

static void declarators(void **state)
{
	const struct ctf_field *field =
		members(*state, "typealias integer { size = 64; } := unsigned long, void *;"
				"typedef u8 row[3];"
				"const unsigned long _a; void *b; row c[2]; u8 d:3, (e);");

	assert_string_equal(field[0].name, "a");
	assert_true(field[0].number.big_endian);
	assert_int_equal(field[1].number.bits, 64);
	assert_int_equal(field[2].length, 2);
	assert_int_equal(field[2].children->length, 3);
	assert_int_equal(field[3].number.bits, 3);
	assert_string_equal(field[4].name, "e");
}

static void type_names_end_with_their_block(void **state)
{
	const struct ctf_field *field =
		members(*state, "struct { typealias integer { size = 5; } := u8; u8 a; } s; u8 b;");

	assert_int_equal(field[0].children->number.bits, 5);
	assert_int_equal(field[1].number.bits, 8);
}

static void alignment(void **state)
{
	const struct ctf_field *field =
		members(*state, "typealias integer { size = 8; align = 64; } := far;"
				"integer { size = 7; } a; struct { far x[0]; } b;"
				"struct { u8 x; } align(16) c; enum : u8 { x } t;"
				"variant <t> { far x; } v;");

	assert_int_equal(field[0].alignment, 1);
	assert_int_equal(field[1].alignment, 64);
	assert_int_equal(field[2].alignment, 16);
	assert_int_equal(field[4].alignment, 1);
}

static void labels_gather_their_ranges(void **state)
{
	const struct ctf_type *type =
		members(*state, "enum : u8 { A, \"b c\" = 5 ... 7, D, A = 20, } e;")->type;

	assert_int_equal(type->label_count, 3);
	assert_true(ctf_ranges_hold(&type->labels[0].ranges, 0));
	assert_true(ctf_ranges_hold(&type->labels[0].ranges, 20));
	assert_false(ctf_ranges_hold(&type->labels[0].ranges, 5));
	assert_string_equal(type->labels[1].name, "b c");
	assert_true(ctf_ranges_hold(&type->labels[2].ranges, 8));
}

static void paths_are_followed_where_a_type_is_used(void **state)
{
	const struct ctf_field *field =
		members(*state, "typedef u8 list[n]; u8 n; struct { list a; u8 n; list b; } s;");

	assert_int_equal(field[1].children[0].source, field[0].slot);
	assert_int_equal(field[1].children[2].source, field[1].children[1].slot);
	assert_int_not_equal(field[0].slot, field[1].children[1].slot);
}

static void errors_name_their_place(void **state)
{
	static const char *const cases[][2] = {
		{ PRELUDE "struct a { u9 x; };", "m:2:12: the type 'u9' is not declared" },
		{ PRELUDE "struct a { u8 x }", "m:2:17: expected ';', not '}'" },
		{ PRELUDE "/* open", "m:2:1: expected a type, not '/'" },
		{ PRELUDE "env { a = \"open; };",
		  "m:2:11: expected a number of at most 64 bits, not '\"'" },
		{ PRELUDE "env { a = 18446744073709551616; };",
		  "m:2:11: expected a number of at most 64 bits, not '18446744073709551616'" },
		{ PRELUDE "typedef integer { size = 65; } a;",
		  "m:2:9: an integer needs a size of 1 to 64 bits" },
		{ PRELUDE "struct a { } align(3);", "m:2:19: an alignment must be a power of two" },
		{ PRELUDE "clock { freq = 0; };", "m:2:9: 'freq' cannot have this value" },
		{ PRELUDE "enum a : u8 { A = 2 ... 1 };",
		  "m:2:17: this range ends before it starts" },
		{ "env { };", "m: no trace block gives the byte order" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct error *error = parse(*state, cases[i][0]);

		assert_string_equal(error ? error->message : "", cases[i][1]);
		error_free(error);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(literals),
		cmocka_unit_test(declarators),
		cmocka_unit_test(type_names_end_with_their_block),
		cmocka_unit_test(alignment),
		cmocka_unit_test(labels_gather_their_ranges),
		cmocka_unit_test(paths_are_followed_where_a_type_is_used),
		cmocka_unit_test(errors_name_their_place),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, set_up, tear_down);
}
