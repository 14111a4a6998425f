/*
 * An input is the KEY:VALUE lines of a uftrace info file. A line with the key "symbol" instead
 * names a function, which is demangled and has its arguments planned.
 */
#include "lib/demangle.h"
#include "loaders/uftrace/specs.h"
#include "tests/fuzz/harness.h"

#define MOST_SYMBOLS 8

static void split_lines(char *text, struct uftrace_info *info)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		const char *key = strsep(&line, ":");

		if (line)
			*ARRAY_ADD(&info->lines) = (struct info_line){ key, line };
	}
}

static void check_plan(const struct argument_plan *plan, uint64_t bits)
{
	struct text label = { 0 };

	REQUIRE(plan->count <= LIMIT_UFTRACE_ARGUMENTS);
	for (uint32_t i = 0; i < plan->count; i++) {
		const struct argument *argument = &plan->arguments[i];

		REQUIRE(argument->format <= FORMAT_STRUCT);
		REQUIRE(memchr(argument->name, 0, sizeof(argument->name)));
		if (argument->type)
			text_string(&label, argument->type);
		require_harmless(&label);
		if (argument->enumeration)
			uftrace_enum_label(argument->enumeration,
					   uftrace_enum_value(argument->enumeration, bits), &label);
		label.length = 0;
	}
	text_free(&label);
}

static void check_symbol(struct specs *specs, const char *mangled, uint64_t bits)
{
	char *name = demangle_short(mangled);
	struct elf_symbol listed = { .name = mangled };
	struct elf_symbols elf = { .symbols = { .items = &listed, .count = 1 } };
	struct module module = {
		.path = "/bin/demo", .build_id = "", .elf = &elf, .has_debug = true
	};
	struct symbol symbol = {
		.is_local = true,
		.name = catalog_add_string(specs->modules->catalog, name ? name : mangled),
		.type = bits & 1 ? 'P' : 'T',
	};
	const struct uftrace_session session = { .main_module = &module };
	const struct place place = { .module = &module, .symbol = &symbol, .mapped = true };

	free(name);
	if (!symbol.name)
		return;
	check_plan(uftrace_specs_plan(specs, &session, &place, RECORD_ENTRY), bits);
	check_plan(uftrace_specs_plan(specs, &session, &place, RECORD_EXIT), -bits);
}

void fuzz_argument_specs(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	const struct folder folder = { .path = "folder" };
	struct catalog *catalog = catalog_new();
	struct uftrace_info info = { .word_size = size & 2 ? 4 : 8 };
	struct modules modules = { 0 };
	struct specs specs = { .info = &info, .modules = &modules };

	uftrace_modules_init(&modules, catalog, &folder, &info, NULL);
	split_lines(text, &info);
	for (size_t i = 0, symbols = 0; i < info.lines.count && symbols < MOST_SYMBOLS; i++) {
		if (!strcmp(info.lines.items[i].key, "symbol"))
			check_symbol(&specs, info.lines.items[i].value, size + symbols++);
	}
	uftrace_specs_free(&specs);
	uftrace_modules_free(&modules);
	uftrace_info_free(&info);
	catalog_free(catalog);
	free(text);
}
