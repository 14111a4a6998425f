/* .sym files: "OFFSET [SIZE] TYPE NAME" lines after a header of comments. */
#include "lib/demangle.h"
#include "lib/i18n.h"
#include "loaders/uftrace/modules.h"
#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/window.h"

#define END_MARKER '?'

static bool parse_symbol(const struct line_reader *lines, const char *line, struct symbol *symbol)
{
	const char *at = scan_hex(line, &symbol->start);
	uint64_t size = 0;

	if (!at || *at++ != ' ')
		return false;
	if (*at >= '0' && *at <= '9') {
		at = scan_hex(at, &size);
		if (*at++ != ' ')
			return false;
	}
	if (!at[0] || at[1] != ' ' || !at[2])
		return false;
	symbol->type = at[0];
	symbol->size = (uint32_t)MIN(size, UINT32_MAX);

	/* A byte order mark is not part of the line, so take the place from the window's bytes. */
	const struct window *window = &lines->window;
	const uint8_t *raw = window->block->data + (lines->offset - window->start);

	symbol->name_at = (uint32_t)(lines->offset + (*raw == (uint8_t)*line ? 0 : 3) +
				     (uint64_t)(at + 2 - line));
	symbol->name_length = (uint32_t)strcspn(at + 2, "\t");
	return true;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return COMPARE(a->name_at, b->name_at);
}

/* Drops aliases and end markers, and ends each symbol that has no size where the next begins. */
static void settle_symbols(struct module *module)
{
	struct symbol *symbols = module->symbols.items;
	size_t count = 0, kept = 0;

	for (size_t i = 0; i < module->symbols.count; i++) {
		if (!count || symbols[i].start != symbols[count - 1].start ||
		    symbols[i].type != symbols[count - 1].type)
			symbols[count++] = symbols[i];
	}
	for (size_t i = 0; i < count; i++) {
		if (!symbols[i].size && i + 1 < count)
			symbols[i].size =
				(uint32_t)MIN(symbols[i + 1].start - symbols[i].start, UINT32_MAX);
		if (symbols[i].size && symbols[i].type != END_MARKER)
			symbols[kept++] = symbols[i];
	}
	module->symbols.count = kept;
}

/* A symbol with no size must not stretch over the lines that were lost after it. */
static void end_before_gap(struct module *module)
{
	if (module->symbols.count && !module->symbols.items[module->symbols.count - 1].size)
		module->symbols.items[module->symbols.count - 1].type = END_MARKER;
}

static void read_symbols(struct modules *modules, struct module *module)
{
	struct catalog *catalog = modules->catalog;
	struct line_reader lines = line_reader_of(catalog, module->symbol_file, 65536);
	uint64_t promised = 0, previous = 0, rejected = 0;
	bool sorted = true;

	for (const char *line; (line = line_reader_next(&lines));) {
		struct symbol symbol = { 0 };

		if (lines.next > UINT32_MAX) {
			line_reader_reject(&lines);
			break;
		}
		if (*line == '#') {
			const char *id = after_prefix(line, "# build-id: ");

			if (id && !module->symbols_build_id)
				module->symbols_build_id =
					arena_strndup(&modules->arena, id, strlen(id));
			if (after_prefix(line, "# symbols: "))
				promised = strtoull(after_prefix(line, "# symbols: "), NULL, 10);
		} else if (parse_symbol(&lines, line, &symbol)) {
			sorted &= symbol.start >= previous;
			previous = symbol.start;
			if (lines.rejected != rejected)
				end_before_gap(module);
			rejected = lines.rejected;
			*ARRAY_ADD(&module->symbols) = symbol;
		} else {
			line_reader_reject(&lines);
		}
	}
	if (!lines.rejected && (module->symbols.count < promised || !lines.next))
		catalog_damage(catalog, module->symbol_file->path, lines.next,
			       _("the file is cut short; some functions show as addresses"));
	line_reader_free(&lines);
	if (!sorted)
		sort_items(module->symbols.items, module->symbols.count, sizeof(struct symbol),
			   compare_symbols);
	settle_symbols(module);
}

void uftrace_symbols_load(struct modules *modules, struct module *module)
{
	if (LIKELY(module->has_symbols))
		return;
	pthread_mutex_lock(&modules->lock);
	if (!module->has_symbols) {
		module->symbol_file = uftrace_module_file(modules, module, ".sym");
		if (module->symbol_file)
			read_symbols(modules, module);
		module->has_symbols = true;
	}
	pthread_mutex_unlock(&modules->lock);
}

char *uftrace_symbol_raw_name(const struct module *module, const struct symbol *symbol)
{
	if (symbol->is_local)
		return xstrdup(module->elf->symbols.items[symbol->name_at].name);

	struct block *raw = input_read_block(module->symbol_file, symbol->name_at,
					     MIN(symbol->name_length, LIMIT_MANGLED_BYTES + 1));
	char *name = xstrdup((const char *)raw->data);

	block_unref(raw);
	return name;
}

uint32_t uftrace_symbol_name(struct modules *modules, const struct module *module,
			     struct symbol *symbol)
{
	uint32_t id = symbol->name;

	if (LIKELY(id))
		return id;

	char *raw = uftrace_symbol_raw_name(module, symbol);
	const char *name = raw;

	if (!*name && !symbol->is_local) {
		catalog_damage(modules->catalog, module->symbol_file->path, symbol->name_at,
			       _("a name can no longer be read"));
		name = "<unknown>";
	}

	char *demangled = demangle_short(name);

	id = catalog_add_string(modules->catalog, demangled ? demangled : name);
	free(demangled);
	free(raw);
	symbol->name = id;
	return id;
}
