#include "loaders/perf/symbols.h"

#include <xxhash.h>

#include "lib/bisect.h"
#include "lib/demangle.h"
#include "lib/elf_file.h"
#include "lib/elf_symbols.h"
#include "lib/i18n.h"
#include "loaders/perf/kallsyms.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define MISC_MODE 7
#define MISC_BUILD_ID 0x4000
#define MMAP2_EXTRA_BYTES 32
#define BUILD_ID_BYTES 20
/* In a call chain, values from here on say whose addresses follow. */
#define CHAIN_MARKS ((uint64_t)-4095)
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)

enum address_mode {
	MODE_OTHER, /* a guest's or a hypervisor's */
	MODE_KERNEL,
	MODE_USER,
};

/* A line of the list in which a run-time compiler names the code that it made. */
struct jit_symbol {
	uint64_t address, size;
	struct span name;
};

struct perf_binary {
	char *path, *build_id;
	uint32_t path_name, unknown_name;
	bool is_jit, is_loaded;
	struct elf_symbols *table; /* or NULL */
	struct block *jit_text;
	ARRAY(struct jit_symbol) jit_symbols; /* by address */
};

static const char *recorded_build_id(const struct perf_file *file, const char *path)
{
	for (size_t i = 0; i < file->build_ids.count; i++) {
		if (!strcmp(file->build_ids.items[i].path, path))
			return file->build_ids.items[i].digits;
	}
	return "";
}

/* Stores the number of that binary, which it adds if need be. Returns false past the limit. */
static bool find_binary(struct perf_symbols *symbols, const char *path, const char *build_id,
			bool is_jit, uint32_t *number)
{
	const uint64_t key =
		XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(build_id, strlen(build_id)));
	struct catalog *catalog = symbols->file->trace.catalog;

	if (!map_get(&symbols->binary_numbers, key)) {
		if (symbols->binaries.count == LIMIT_PERF_BINARIES)
			return false;

		struct perf_binary *binary = xcalloc(1, sizeof(*binary));
		const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
		char *unknown = *base == '[' ? xstrdup(base) : xasprintf("[%s]", base);

		*binary = (struct perf_binary){
			xstrdup(path),
			xstrdup(*build_id ? build_id : recorded_build_id(symbols->file, path)),
			catalog_add_string(catalog, path),
			catalog_add_string(catalog, unknown),
			.is_jit = is_jit,
		};
		free(unknown);
		*ARRAY_ADD(&symbols->binaries) = binary;
		map_set(&symbols->binary_numbers, key, symbols->binaries.count);
	}
	*number = (uint32_t)map_get(&symbols->binary_numbers, key) - 1;
	return true;
}

static bool is_anonymous(struct span path)
{
	return span_is(path, "//anon") || span_take(&path, "[anon") ||
	       span_take(&path, "/anon_hugepage") || span_take(&path, "/dev/zero") ||
	       span_is(path, "[heap]");
}

/* The offset of the kernel's own map is the address of the symbol that ends its name. */
static void note_kernel(struct perf_symbols *symbols, struct span symbol, uint64_t address,
			const char *build_id)
{
	if (symbols->knows_kernel)
		return;
	symbols->knows_kernel = true;
	symbols->file->kernel_start = span_is(symbol, "_text") ? address : 0;
	perf_find_kallsyms(symbols->file,
			   *build_id ? build_id : recorded_build_id(symbols->file, KERNEL_PATH));
}

void perf_symbols_map(struct perf_symbols *symbols, const struct perf_record *record)
{
	struct reader body = perf_record_body(symbols->file, record);
	const int32_t pid = (int32_t)reader_u32(&body);
	struct perf_mapping mapping = { 0 };

	reader_u32(&body);
	mapping.start = reader_u64(&body);
	if (__builtin_add_overflow(mapping.start, reader_u64(&body), &mapping.end))
		mapping.end = UINT64_MAX;
	mapping.offset = reader_u64(&body);

	const uint8_t *extra =
		record->type == RECORD_MMAP2 ? reader_bytes(&body, MMAP2_EXTRA_BYTES) : NULL;
	struct span name = span_from(reader_string(&body));

	if (body.failed)
		return;

	const bool is_jit = is_anonymous(name), is_kernel = span_take(&name, KERNEL_PATH);
	char *build_id = extra && record->misc & MISC_BUILD_ID
				 ? elf_build_id_digits(extra + 4, MIN(*extra, BUILD_ID_BYTES))
				 : xstrdup("");
	char *path = is_jit	 ? xasprintf("/tmp/perf-%d.map", pid)
		     : is_kernel ? xstrdup(KERNEL_PATH)
				 : xstrdup(name.data);

	if (is_kernel && pid == KERNEL_PID)
		note_kernel(symbols, name, mapping.offset, build_id);
	if (is_jit)
		mapping.offset = mapping.start;
	if (!find_binary(symbols, path, build_id, is_jit, &mapping.binary) ||
	    !process_maps_add(&symbols->maps, pid, mapping)) {
		process_maps_clear(&symbols->maps, pid);
		catalog_warn(symbols->file->trace.catalog,
			     _("%s: more than the limit of %d mapped files, or of %d mappings at "
			       "once; some samples have no symbols"),
			     symbols->file->trace.path, LIMIT_PERF_BINARIES, LIMIT_PERF_MAPPINGS);
	}
	free(path);
	free(build_id);
}

static int compare_jit_symbols(const void *a, const void *b)
{
	const struct jit_symbol *left = a, *right = b;

	return left->address != right->address ? COMPARE(left->address, right->address)
					       : COMPARE(left->name.data, right->name.data);
}

static bool take_hex_word(struct span *line, uint64_t *value)
{
	span_take(line, "0x");
	return span_take_number(line, 16, value) && span_take(line, " ");
}

/* Each line is "ADDRESS SIZE NAME". */
static void load_jit_symbols(struct perf_file *file, struct perf_binary *binary)
{
	binary->jit_text = perf_read_to_end(sysroot_open(&file->target, binary->path));
	for (struct span rest = span_of(binary->jit_text->data, binary->jit_text->size);
	     rest.length && binary->jit_symbols.count < LIMIT_KERNEL_SYMBOLS;) {
		struct jit_symbol symbol = { .name = span_take_line(&rest) };

		if (take_hex_word(&symbol.name, &symbol.address) &&
		    take_hex_word(&symbol.name, &symbol.size) && symbol.name.length)
			*ARRAY_ADD(&binary->jit_symbols) = symbol;
	}
	sort_items(binary->jit_symbols.items, binary->jit_symbols.count, sizeof(struct jit_symbol),
		   compare_jit_symbols);
}

/* The recorder's copy comes first, since the program may have been rebuilt since. */
static void load_elf_symbols(struct perf_symbols *symbols, struct perf_binary *binary)
{
	struct perf_file *file = symbols->file;
	char *copy = perf_cached_path(binary->build_id,
				      strcmp(binary->path, "[vdso]") != 0 ? "elf" : "vdso");

	binary->table = copy ? elf_symbols_load(&file->host, copy) : NULL;
	free(copy);
	if (binary->table || *binary->path != '/')
		return;
	binary->table = elf_symbols_load_build(&file->target, binary->path, binary->build_id);
	if (binary->table || symbols->missed_binary)
		return;
	/* A recording from another machine lacks dozens, so only the first is named. */
	symbols->missed_binary = true;
	catalog_warn(
		file->trace.catalog,
		_("%s%s: no such ELF file, or not the build that was sampled, so its functions "
		  "have no names; --sysroot says where the traced machine's files are"),
		file->target.folder, binary->path);
}

/* The id of the symbol whose raw name, which lasts, is @name. */
static uint32_t symbol_name(struct perf_symbols *symbols, struct span name, bool is_stub)
{
	const uint64_t key = (uintptr_t)name.data;

	if (!map_get(&symbols->names, key)) {
		char *raw = xstrndup(name.data, name.length), *plain = demangle_short(raw);
		char *whole = xasprintf("%s%s", plain ? plain : raw, is_stub ? "@plt" : "");

		map_set(&symbols->names, key,
			catalog_add_string(symbols->file->trace.catalog, whole) + 1);
		free(whole);
		free(plain);
		free(raw);
	}
	return (uint32_t)map_get(&symbols->names, key) - 1;
}

static void set_symbol(struct perf_frame *frame, uint32_t name, uint64_t offset)
{
	frame->function = name;
	frame->offset = (uint32_t)MIN(offset, NO_SYMBOL - 1);
}

static void name_user_frame(struct perf_symbols *symbols, struct perf_binary *binary, bool back,
			    struct perf_frame *frame)
{
	uint64_t address = frame->address - back;

	if (!binary->is_loaded && binary->is_jit)
		load_jit_symbols(symbols->file, binary);
	else if (!binary->is_loaded)
		load_elf_symbols(symbols, binary);
	binary->is_loaded = true;

	const struct jit_symbol *made = binary->jit_symbols.items;
	const size_t begun = BISECT(at, binary->jit_symbols.count, made[at].address <= address);

	if (begun && address - made[begun - 1].address < made[begun - 1].size)
		set_symbol(frame, symbol_name(symbols, made[begun - 1].name, false),
			   frame->address - made[begun - 1].address);
	if (!binary->table || !elf_symbols_address(binary->table, address, &address))
		return;

	const struct elf_symbol *symbol = elf_symbols_find(binary->table, address);

	if (symbol)
		set_symbol(frame, symbol_name(symbols, span_from(symbol->name), symbol->is_stub),
			   address + back - symbol->address);
}

/* With @back it is a return address, which may lie just past the function that made the call. */
static struct perf_frame frame_at(struct perf_symbols *symbols, int32_t pid, enum address_mode mode,
				  uint64_t address, bool back)
{
	const struct perf_mapping *mapping =
		mode == MODE_OTHER
			? NULL
			: process_maps_find(&symbols->maps, mode == MODE_KERNEL ? KERNEL_PID : pid,
					    address);
	struct perf_frame frame = { address, .offset = NO_SYMBOL };

	if (!mapping) {
		frame.function = symbol_name(symbols, span_from("[unknown]"), false);
		return frame;
	}

	struct perf_binary *binary = symbols->binaries.items[mapping->binary];

	frame.path = binary->path_name;
	frame.function = binary->unknown_name;
	if (mode == MODE_USER) {
		frame.address = address - mapping->start + mapping->offset;
		name_user_frame(symbols, binary, back, &frame);
	} else if (symbols->file->kallsyms_path) {
		const struct kernel_symbol *symbol =
			symbol_table_find(kernel_symbols(&symbols->file->kernel), address - back);

		/* One from before the mapping is of another module, or of the kernel itself. */
		if (symbol && symbol->address >= mapping->start)
			set_symbol(&frame, symbol_name(symbols, symbol->name, false),
				   address - symbol->address);
	}
	return frame;
}

void perf_symbols_add_frames(struct perf_symbols *symbols, const struct perf_sample *sample,
			     uint16_t misc, struct text *out)
{
	const enum address_mode ip_mode = (misc & MISC_MODE) <= MODE_USER
						  ? (enum address_mode)(misc & MISC_MODE)
						  : MODE_OTHER;
	const size_t start = out->length;
	enum address_mode mode = ip_mode;
	bool is_return = false;
	struct perf_frame frame;

	for (uint32_t i = 0; i < sample->chain_length; i++) {
		const uint64_t address =
			load_u64(sample->chain + (size_t)i * 8, symbols->file->big_endian);

		if (address >= CHAIN_MARKS) {
			mode = address == CHAIN_KERNEL ? MODE_KERNEL
			       : address == CHAIN_USER ? MODE_USER
						       : MODE_OTHER;
		} else {
			frame = frame_at(symbols, sample->pid, mode, address, is_return);
			text_append(out, &frame, sizeof(frame));
		}
		is_return = address < CHAIN_MARKS;
	}
	if (out->length == start && sample->attribute->sample_type & SAMPLE_IP) {
		frame = frame_at(symbols, sample->pid, ip_mode, sample->ip, false);
		text_append(out, &frame, sizeof(frame));
	}
}

void perf_symbols_free(struct perf_symbols *symbols)
{
	for (size_t i = 0; i < symbols->binaries.count; i++) {
		struct perf_binary *binary = symbols->binaries.items[i];

		free(binary->path);
		free(binary->build_id);
		elf_symbols_free(binary->table);
		block_unref(binary->jit_text);
		free(binary->jit_symbols.items);
		free(binary);
	}
	free(symbols->binaries.items);
	map_free(&symbols->binary_numbers);
	map_free(&symbols->names);
	process_maps_free(&symbols->maps);
}
