#include "loaders/ftrace/tables.h"

#include "lib/bisect.h"
#include "lib/limits.h"
#include "lib/map.h"

#define RECENT_BITS 13
#define USUAL_LINE_BYTES 32 /* of kallsyms, at least */

struct symbol_table {
	struct block *text;
	bool is_cut;
	ARRAY(struct kernel_symbol) symbols; /* by address */
	/* Where an address with this hash was last found: a guess, which is checked before use. */
	_Atomic uint32_t recent[1 << RECENT_BITS];
};

struct string_table {
	struct block *text;
	bool is_cut;
	ARRAY(struct span) strings;
	struct map numbers; /* address to index + 1 */
};

/* "ADDRESS TYPE NAME", then perhaps a tab and "[MODULE]". */
static bool parse_symbol(struct span line, struct kernel_symbol *symbol)
{
	if (!span_take_number(&line, 16, &symbol->address) || line.length < 4 ||
	    line.data[0] != ' ' || line.data[2] != ' ')
		return false;

	const bool is_absolute = (line.data[1] | 0x20) == 'a';

	line = span_after(line, 3);
	symbol->name = line.data[line.length - 1] == ']' ? span_take_until(&line, '\t') : line;
	/* Those who may not read addresses get zeros. On ARM, '$' marks code and data. */
	return symbol->address && !is_absolute && symbol->name.length &&
	       symbol->name.data[0] != '$';
}

static int compare_symbols(const void *first, const void *second)
{
	const struct kernel_symbol *a = first, *b = second;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return COMPARE(a->name.data, b->name.data);
}

/* The kernel's own symbols come first and in order, so only the modules' need sorting. */
static void sort_symbols(struct kernel_symbol *symbols, size_t count)
{
	size_t head = 1;

	while (head < count && symbols[head - 1].address <= symbols[head].address)
		head++;
	if (head >= count)
		return;

	size_t tail = count - head;
	struct kernel_symbol *rest = xmemdup(symbols + head, tail * sizeof(*rest));

	sort_items(rest, tail, sizeof(*rest), compare_symbols);
	while (tail) {
		const bool from_head = head && symbols[head - 1].address > rest[tail - 1].address;

		symbols[--count] = from_head ? symbols[--head] : rest[--tail];
	}
	free(rest);
}

/* Of the names of one address the kernel prints the first. A search finds the last: swap them. */
static void prefer_first_names(struct kernel_symbol *symbols, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct kernel_symbol earlier = symbols[i - 1];

		if (earlier.address == symbols[i].address) {
			symbols[i - 1] = symbols[i];
			symbols[i] = earlier;
		}
	}
}

struct symbol_table *symbol_table_new(struct block *text)
{
	struct symbol_table *table = xcalloc(1, sizeof(*table));
	struct span rest = span_of(text->data, text->size);
	struct kernel_symbol symbol;

	table->text = text;
	/* Room that is never used is never touched, while growing would copy and clear. */
	table->symbols.capacity = MIN(text->size / USUAL_LINE_BYTES + 1, LIMIT_KERNEL_SYMBOLS);
	table->symbols.items = xcalloc(table->symbols.capacity, sizeof(symbol));
	prefault(table->symbols.items, table->symbols.capacity * sizeof(symbol) * 3 / 4);
	while (rest.length && table->symbols.count < LIMIT_KERNEL_SYMBOLS) {
		if (parse_symbol(span_take_line(&rest), &symbol))
			*ARRAY_ADD(&table->symbols) = symbol;
	}
	table->is_cut = rest.length;
	sort_symbols(table->symbols.items, table->symbols.count);
	prefer_first_names(table->symbols.items, table->symbols.count);
	return table;
}

bool symbol_table_is_cut(const struct symbol_table *table)
{
	return table->is_cut;
}

void symbol_table_free(struct symbol_table *table)
{
	if (!table)
		return;
	block_unref(table->text);
	free(table->symbols.items);
	free(table);
}

const struct kernel_symbol *symbol_table_find(struct symbol_table *table, uint64_t address)
{
	const struct kernel_symbol *symbols = table->symbols.items;
	const size_t count = table->symbols.count;

	if (!count || address < symbols[0].address || address > symbols[count - 1].address)
		return NULL;

	_Atomic uint32_t *recent = &table->recent[address * HASH_SPREAD >> (64 - RECENT_BITS)];
	size_t low = atomic_load_explicit(recent, memory_order_relaxed);

	if (low + 1 < count && symbols[low].address <= address &&
	    address < symbols[low + 1].address)
		return &symbols[low];
	low = BISECT(at, count, symbols[at].address <= address) - 1;
	atomic_store_explicit(recent, (uint32_t)low, memory_order_relaxed);
	return &symbols[low];
}

bool symbol_table_module(struct symbol_table *table, uint64_t address, struct text *name)
{
	const struct kernel_symbol *symbol = symbol_table_find(table, address);

	if (!symbol)
		return false;

	const char *after = symbol->name.data + symbol->name.length;
	struct span rest = span_of(
		after, (size_t)((const char *)table->text->data + table->text->size - after));
	const struct span module =
		span_take(&rest, "\t[") ? span_take_until(&rest, ']') : span_from("[kernel]");

	text_append(name, module.data, module.length);
	return true;
}

const struct kernel_symbol *symbol_table_all(const struct symbol_table *table, size_t *count)
{
	*count = table->symbols.count;
	return table->symbols.items;
}

const struct kernel_symbol *symbol_table_find_name(const struct symbol_table *table,
						   struct span name)
{
	for (size_t i = 0; i < table->symbols.count; i++) {
		const struct kernel_symbol *symbol = &table->symbols.items[i];

		if (span_equal(symbol->name, name))
			return symbol;
	}
	return NULL;
}

/* The kernel escapes only these, and writes a backslash as it is. */
static struct span unescape(struct span quoted, char *into)
{
	size_t length = 0;

	while (quoted.length) {
		if (span_take(&quoted, "\\n")) {
			into[length++] = '\n';
		} else if (span_take(&quoted, "\\t")) {
			into[length++] = '\t';
		} else if (span_take(&quoted, "\\\"")) {
			into[length++] = '"';
		} else {
			into[length++] = quoted.data[0];
			quoted = span_after(quoted, 1);
		}
	}
	return span_of(into, length - (length && into[length - 1] == '\n'));
}

struct string_table *string_table_new(struct block *text)
{
	struct string_table *table = xcalloc(1, sizeof(*table));
	struct span rest = span_of(text->data, text->size);

	table->text = text;
	while (rest.length && table->strings.count < LIMIT_KERNEL_SYMBOLS) {
		struct span line = span_take_line(&rest);
		uint64_t address;

		if (!span_take_constant(&line, &address) || !span_take(&line, " : \""))
			continue;
		line.length -= line.length && line.data[line.length - 1] == '"';
		*ARRAY_ADD(&table->strings) = unescape(line, (char *)line.data);
		map_set(&table->numbers, address, table->strings.count);
	}
	table->is_cut = rest.length;
	return table;
}

bool string_table_is_cut(const struct string_table *table)
{
	return table->is_cut;
}

void string_table_free(struct string_table *table)
{
	if (!table)
		return;
	block_unref(table->text);
	free(table->strings.items);
	map_free(&table->numbers);
	free(table);
}

const struct span *string_table_find(const struct string_table *table, uint64_t address)
{
	const uint64_t number = map_get(&table->numbers, address);

	return number ? &table->strings.items[number - 1] : NULL;
}
