/* Print formats, kallsyms and bprint, against values worked out by the rules of C. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "loaders/ftrace/render.h"

#define FIELD(declaration, offset, size, sign)                                                     \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #sign ";\n"

/* clang-format off */
static const char fields[] =
	FIELD("int common_pid", 4, 4, 1)
	FIELD("int a", 8, 4, 1)
	FIELD("unsigned int b", 12, 4, 0)
	FIELD("s8 tiny", 16, 1, 1)
	FIELD("u16 pair[2]", 18, 4, 0)
	FIELD("const char * p", 24, 8, 0)
	FIELD("u8 raw[16]", 32, 16, 0)
	FIELD("__data_loc char[] name", 48, 4, 0)
	FIELD("__rel_loc char[] near", 52, 4, 0);

static const char payload[] =
	"\1\0\0\0" "\1\0\0\0"
	"\xfe\xff\xff\xff" "\x0b\0\0\0"
	"\x9f\0" "\x34\x12\2\0" "\0\0"
	"\x10\x20\0\0\0\0\0\0"
	"\x20\1\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\x2a"
	"\x38\0\4\0" "\4\0\4\0"
	"abc\0" "x\033y";
/* clang-format on */

static const char as_fields[] = "a=-2 b=11 tiny=-97 pair=[4660,2] p=0x2010 "
				"raw=[32,1,13,184,0,0,0,0,0,0,0,0,0,0,0,42] name=abc near=x\\x1by";

static struct block *load_table(struct kernel *kernel, enum kernel_table table)
{
	const char *text = table == KERNEL_SYMBOLS
				   ? "0000000000001000 T first\n0000000000003000 T last\n"
				     "0000000000001000 t alias\n"
				     "0000000000002000 t middle\t[module]\r\n"
				     "0000000000002008 A absolute\n000000000000200c t $x\n"
				   : "0x2010 : \"say \\\"hi\\\"\\n\"\n"
				     "0x1 : \"%c %hd %s %d %lld %*d %pI4 %pS 5%%\\n\"\n";
	struct block *block = block_new(strlen(text));

	(void)kernel;
	memcpy(block->data, text, block->size);
	return block;
}

static void check_event(const char *name, const char *declarations, const char *print_format,
			struct span bytes, uint8_t long_size, const char *expected)
{
	char *text = xasprintf("name: %s\nID: 1\nformat:\n%s\nprint fmt: %s\n", name, declarations,
			       print_format);
	struct kernel kernel = { .long_size = long_size, .load = load_table };
	struct block *block = block_new(bytes.length);
	struct text out = { 0 };

	memcpy(block->data, bytes.data, bytes.length);
	kernel_init(&kernel);
	assert_true(kernel_add_format(&kernel, "ftrace", text, strlen(text)));
	assert_true(format_accepts(kernel_format(&kernel, 1), block->data, bytes.length));
	render_event_text(&kernel, kernel_format(&kernel, 1), block->data, bytes.length, &out);
	assert_string_equal(text_terminate(&out), expected);
	text_free(&out);
	kernel_free(&kernel);
	block_unref(block);
	free(text);
}

static void check(const char *print_format, const char *expected)
{
	check_event("demo", fields, print_format, span_of(payload, sizeof(payload)), 8, expected);
}

static void operators_follow_c(void **state)
{
	(void)state;
	check("\"%d %d %d\", 20 - REC->b - 3, 2 * (REC->b + 1), REC->b & (1 | 4)", "6 24 1");
	check("\"%d %d %d\", REC->b ^ 1, 1 + REC->b << 1 | 1, !REC->b + ~(REC)->a", "10 25 1");
	check("\"%d %d %d\", REC->a < 0, REC->a < REC->b, REC->a < 1UL", "1 0 0");
	check("\"%d %d %u\", REC->a >> 1, -7 / REC->a, REC->a / 2U", "-1 3 2147483647");
	check("\"%d %d\", REC->a > 0 ? 1 : REC->b == 11 ? 2 : 3, REC->b ?: 5", "2 11");
	check("\"%d %d\", REC->a && !REC->b, REC->a || 0", "0 1");
}

static void undefined_operations_are_harmless(void **state)
{
	(void)state;
	check("\"%d %d %d\", REC->b / 0, REC->b % 0, REC->b << 99", "0 0 0");
	check("\"%lld\", (long long)(1ULL << 63) / -1", "-9223372036854775808");
	check("\"%d %d\", REC->pair[2], REC->pair[-1]", "0 0");
	check("\"%s|%s\", __print_hex(REC->pair, 999), __print_hex(REC->pair, -1)", "34 12 02 00|");
}

static void types_follow_c(void **state)
{
	(void)state;
	check("\"%d %u %ld %lx\", REC->tiny, (u8)REC->tiny, REC->a, (unsigned int)REC->a",
	      "-97 159 -2 fffffffe");
	check("\"%d %d\", (mystery_t)REC->b, ( mystery)(REC->b) + 1", "11 12");
	check("\"%zu %zu %zu\", sizeof(long), sizeof(REC->pair), sizeof(REC->pair[0])", "8 4 2");
	check("\"%x %x\", *(u32 *)REC->pair, ((u8 *)__get_dynamic_array(name))[1]", "21234 62");
	check("\"%x %c %d\", __fswab16(REC->pair[0]), REC->a ? 'y' : '\\n', 010", "3412 y 8");
	check("\"%d\", ({ int x = (REC->b); typeof(x) y = (7); ((x) < (y) ? (x) : (y)); })", "7");
	check_event("demo", fields, "\"%ld %lu %p\", REC->a, -1L, REC->a",
		    span_of(payload, sizeof(payload)), 4, "-2 4294967295 0xfffffffe");
}

static void conversions_follow_printf(void **state)
{
	(void)state;
	check("\"[%5d] [%-5d] [%05d] [%+d] [%.3d]\", REC->a, REC->a, REC->a, REC->b, REC->a",
	      "[   -2] [-2   ] [-0002] [+11] [-002]");
	check("\"%#x %#06X %#o %hhu %%\", REC->b, REC->b, REC->b, REC->a", "0xb 0X000B 013 254 %");
	check("\"[%*d] [%.*s] [%-4s]\", REC->a, 1, 2, __get_str(name), __get_str(name)",
	      "[1 ] [ab] [abc ]");
	check("\"a\\t\" \"b\\n\"", "a\tb");
}

static void helpers_print_names(void **state)
{
	(void)state;
	check("\"%s\", __print_flags(REC->b, \"|\", { 3, \"AB\" }, { 1, \"A\" }, { 0, \"Z\" })",
	      "AB|0x8");
	check("\"%s\", __print_flags(REC->b, \"\", { 1 << W, \"W\" }, { 1 << U, \"U\" })", "W0xa");
	check("\"[%s]\", __print_flags(0, \"|\", { 1, \"A\" })", "[]");
	check("\"%s\", __print_symbolic(REC->a, { -2, \"ENOENT\" }, { 0, ((void *)0) })", "ENOENT");
	check("\"%s\", __print_symbolic(REC->b - 11, { UNKNOWN, \"wrong\" })", "0x0");
	check("\"%s %s\", __print_array(REC->pair, 2, 2), __print_hex_str(REC->raw, 3)",
	      "4660 2 20010d");
	check("\"%s %s\", __get_bitmask(name), __get_cpumask(name)",
	      "00636261 0,5-6,9,13-14,16-17,21-22");
	check("\"%llu.%09u\", __print_ns_to_secs(1500000001), __print_ns_without_secs(1500000001)",
	      "1.500000001");
}

static void pointers_print_their_targets(void **state)
{
	(void)state;
	check("\"%p %p %ps %pS\", REC->p, 0, REC->p, REC->p", "0x2010 (nil) middle middle+0x10");
	check("\"%ps %ps %lx %d\", 0xfff, 0x3001, first, nowhere", "0xfff 0x3001 1000 0");
	check("\"%s %s\", REC->p, REC->p + 1", "say \"hi\" 2011");
	check("\"%pI4 %pI4h %pi4\", REC->raw, &REC->b, &REC->raw[1]",
	      "32.1.13.184 0.0.0.11 001.013.184.000");
	check("\"%pI6c %pM %*phD\", REC->raw, REC->raw, 2, REC->raw",
	      "2001:db8::2a 20:01:0d:b8:00:00 20-01");
	check("\"[%pISpc]\", REC->raw + 4", "[]");
	check("\"%pUl\", REC->raw", "b80d0120-0000-0000-0000-00000000002a");
	check("\"%pI6 %pM\", REC->pair, REC->p", "34120200 0x2010");
}

static void control_bytes_are_escaped(void **state)
{
	(void)state;
	check("\"%s\", __get_rel_str(near)", "x\\x1by");
	check("\"%c%c\", 0xc2, 0x9b", "\\xc2\\x9b");
}

static void what_cannot_be_evaluated_shows_fields(void **state)
{
	struct text deep = { 0 }, wide = { 0 };

	(void)state;
	check("\"%u\", jiffies_to_msecs(REC->b)", as_fields);
	check("\"%d %d\", REC->a", as_fields);
	check("\"%d\", REC->missing", as_fields);
	check("\"%d\", (REC->a", as_fields);
	check("\"%n\", REC->a", as_fields);
	check("\"open", as_fields);
	text_string(&deep, "\"%d\", ");
	text_repeat(&deep, '(', 100000);
	check(text_terminate(&deep), as_fields);
	text_string(&wide, "\"%d\", ({ int x = REC->a; ");
	for (size_t i = 0; i < 30; i++)
		text_string(&wide, "int x = x + x + x; ");
	text_string(&wide, "x; })");
	check(text_terminate(&wide), as_fields);
	text_free(&deep);
	text_free(&wide);
}

static void bprint_unpacks_its_arguments(void **state)
{
	/* clang-format off */
	static const char declarations[] =
		FIELD("unsigned long ip", 0, 4, 0)
		FIELD("const char * fmt", 4, 4, 0)
		FIELD("u32 buf", 8, 0, 0);
	static const char bytes[] =
		"\4\x10\0\0" "\1\0\0\0"
		"z\0" "\xff\xff" "ab\0\0" "\7\0\0\0" "\0\0\0\0\1\0\0\0" "\3\0\0\0" "\1\0\0\0"
		"10.0.0.1\0\0\0\0" "\1\x20\0\0";
	/* clang-format on */

	(void)state;
	check_event("bprint", declarations, "\"\"", span_of(bytes, sizeof(bytes) - 1), 4,
		    "first: z -1 ab 7 4294967296   1 10.0.0.1 middle+0x1 5%");
	check_event("bprint", declarations, "\"\"", span_of(bytes, 12), 4,
		    "ip=4100 fmt=0x1 buf=[4294901882]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_follow_c),
		cmocka_unit_test(undefined_operations_are_harmless),
		cmocka_unit_test(types_follow_c),
		cmocka_unit_test(conversions_follow_printf),
		cmocka_unit_test(helpers_print_names),
		cmocka_unit_test(pointers_print_their_targets),
		cmocka_unit_test(control_bytes_are_escaped),
		cmocka_unit_test(what_cannot_be_evaluated_shows_fields),
		cmocka_unit_test(bprint_unpacks_its_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
