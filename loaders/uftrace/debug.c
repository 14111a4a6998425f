/* .dbg files: "F:" starts a function, whose "L:", "A:" and "R:" lines follow. "E:" is an enum. */
#include "loaders/uftrace/modules.h"
#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/record.h"
#include "loaders/uftrace/window.h"

static int compare_entries(const void *left, const void *right)
{
	const struct debug_entry *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static void read_entries(struct catalog *catalog, struct module *module)
{
	struct line_reader lines = line_reader_of(catalog, module->debug_file, 65536);

	for (const char *line; (line = line_reader_next(&lines));) {
		struct debug_entry entry = { .details_at = lines.next };
		const char *start = after_prefix(line, "F: 0x") ?: after_prefix(line, "F: ");

		if (start && scan_hex(start, &entry.start))
			*ARRAY_ADD(&module->entries) = entry;
		else if (after_prefix(line, "E: "))
			uftrace_enums_parse(&module->enums, line + 3);
		else if (*line != '#' && (*line == 'F' || line[1] != ':'))
			line_reader_reject(&lines);
	}
	line_reader_free(&lines);
	sort_items(module->entries.items, module->entries.count, sizeof(struct debug_entry),
		   compare_entries);
}

void uftrace_debug_load(struct modules *modules, struct module *module)
{
	if (LIKELY(module->has_debug))
		return;
	pthread_mutex_lock(&modules->lock);
	if (!module->has_debug) {
		module->debug_file = uftrace_module_file(modules, module, ".dbg");
		if (module->debug_file)
			read_entries(modules->catalog, module);
		module->has_debug = true;
	}
	pthread_mutex_unlock(&modules->lock);
}

static void set_text(struct text *text, const char *string)
{
	text->length = 0;
	text_string(text, string);
	text_terminate(text);
}

static void parse_detail(struct debug_details *details, const char *line)
{
	char *file;

	if (after_prefix(line, "A: @")) {
		set_text(&details->specs[RECORD_ENTRY], line + 4);
	} else if (after_prefix(line, "R: @")) {
		set_text(&details->specs[RECORD_EXIT], line + 4);
	} else if (after_prefix(line, "L: ")) {
		details->line = (uint32_t)strtoul(line + 3, &file, 10);
		set_text(&details->file, file + (*file == ' '));
	}
}

void uftrace_debug_details(struct modules *modules, struct module *module,
			   const struct symbol *symbol, struct debug_details *details)
{
	const struct debug_entry key = { .start = symbol->start };

	uftrace_debug_load(modules, module);
	if (!module->entries.count)
		return;

	const struct debug_entry *entry = bsearch(
		&key, module->entries.items, module->entries.count, sizeof(key), compare_entries);

	if (!entry)
		return;

	struct line_reader lines = line_reader_of(modules->catalog, module->debug_file, 512);

	lines.next = entry->details_at;
	for (const char *line;
	     (line = line_reader_next(&lines)) && *line != 'F' && !lines.rejected;)
		parse_detail(details, line);
	line_reader_free(&lines);
}

void uftrace_debug_details_free(struct debug_details *details)
{
	text_free(&details->file);
	text_free(&details->specs[RECORD_ENTRY]);
	text_free(&details->specs[RECORD_EXIT]);
}
