#include "lib/elf_symbols.h"

#include <limits.h>

#include "lib/bisect.h"
#include "lib/elf_file.h"
#include "lib/elf_lines.h"
#include "lib/limits.h"

#define STUB_BYTES 16
#define MOST_SEGMENTS 256

static Elf_Data *section_data(Elf_Scn *section)
{
	GElf_Shdr header;

	if (!section || !gelf_getshdr(section, &header) || header.sh_size > LIMIT_METADATA_BYTES)
		return NULL;

	Elf_Data *data = elf_getdata(section, NULL);

	return data && data->d_buf ? data : NULL;
}

static void read_functions(struct elf_symbols *table, Elf_Data *entries, const Elf_Data *strings,
			   uint64_t address_mask)
{
	GElf_Sym entry;

	if (!entries || !strings)
		return;

	const char *const names = arena_strndup(&table->arena, strings->d_buf, strings->d_size);

	for (int i = 0; i < INT_MAX && gelf_getsym(entries, i, &entry); i++) {
		const int type = GELF_ST_TYPE(entry.st_info);

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF ||
		    entry.st_name >= strings->d_size || !names[entry.st_name])
			continue;
		*ARRAY_ADD(&table->symbols) = (struct elf_symbol){
			.address = entry.st_value & address_mask,
			.size = entry.st_size,
			.name = names + entry.st_name,
		};
	}
}

/* The size of what comes before the first stub; -1 unless stubs are known to take STUB_BYTES. */
static int32_t stub_header_bytes(uint16_t machine)
{
	return machine == EM_X86_64 ? 16 : machine == EM_AARCH64 || machine == EM_RISCV ? 32 : -1;
}

/* The name that the relocation @number refers to, or NULL. */
static const char *relocated_name(Elf *elf, Elf_Scn *relocations, int number)
{
	GElf_Shdr header;
	GElf_Rela relocation;
	GElf_Sym entry;

	if (!gelf_getshdr(relocations, &header) ||
	    !gelf_getrela(section_data(relocations), number, &relocation))
		return NULL;

	Elf_Scn *symbols = elf_getscn(elf, header.sh_link);

	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(section_data(symbols), (int)GELF_R_SYM(relocation.r_info), &entry) ||
	    !entry.st_name)
		return NULL;
	return elf_strptr(elf, header.sh_link, entry.st_name);
}

/* Stubs are in the order of their relocations, unless one of those is an unnamed indirect
 * function's. */
static void read_stubs(struct elf_symbols *table, const struct elf_file *file, uint16_t machine)
{
	const size_t before = table->symbols.count;
	GElf_Shdr list, stubs;
	Elf_Scn *relocations = elf_file_section(file, ".rela.plt", &list);
	int32_t skipped = 0;

	if (!relocations || stub_header_bytes(machine) < 0 ||
	    list.sh_entsize != sizeof(Elf64_Rela) || list.sh_size > LIMIT_METADATA_BYTES)
		return;
	if (!elf_file_section(file, ".plt.sec", &stubs)) {
		skipped = stub_header_bytes(machine);
		if (!elf_file_section(file, ".plt", &stubs))
			return;
	}

	const uint64_t count = list.sh_size / list.sh_entsize;

	for (uint64_t i = 0; stubs.sh_size == (uint64_t)skipped + count * STUB_BYTES && i < count;
	     i++) {
		const char *name = relocated_name(file->elf, relocations, (int)i);

		if (!name) {
			table->symbols.count = before;
			return;
		}
		*ARRAY_ADD(&table->symbols) = (struct elf_symbol){
			.address = stubs.sh_addr + (uint64_t)skipped + i * STUB_BYTES,
			.size = STUB_BYTES,
			.name = arena_strndup(&table->arena, name, strnlen(name, LIMIT_NAME_BYTES)),
			.is_stub = true,
		};
	}
}

/* Among aliases, the name that a programmer would have written comes first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;

	const size_t a_marks = strspn(a->name, "_"), b_marks = strspn(b->name, "_");

	if (a_marks != b_marks)
		return a_marks < b_marks ? -1 : 1;
	return strncmp(a->name, b->name, LIMIT_NAME_BYTES);
}

static void sort_symbols(struct elf_symbols *table)
{
	struct elf_symbol *const symbols = table->symbols.items;
	size_t kept = 0;

	sort_items(symbols, table->symbols.count, sizeof(*symbols), compare_symbols);
	for (size_t i = 0; i < table->symbols.count; i++) {
		if (kept && symbols[kept - 1].address == symbols[i].address)
			symbols[kept - 1].size = MAX(symbols[kept - 1].size, symbols[i].size);
		else
			symbols[kept++] = symbols[i];
	}
	table->symbols.count = kept;
}

/* Adds the functions of the file's table of this @type. Returns false if it has none. */
static bool read_table(struct elf_symbols *table, Elf *elf, uint32_t type, uint16_t machine)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;
		/* On ARM the lowest bit of an address only selects the Thumb instruction set. */
		read_functions(table, section_data(section),
			       section_data(elf_getscn(elf, header.sh_link)),
			       machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX);
		return true;
	}
	return false;
}

static void read_segments(struct elf_symbols *table, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; i < MOST_SEGMENTS && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			*ARRAY_ADD(&table->segments) =
				(struct elf_segment){ header.p_offset, header.p_filesz,
						      header.p_vaddr };
	}
}

struct elf_symbols *elf_symbols_load(struct sysroot *root, const char *path)
{
	struct elf_file file, debug = { 0 };
	GElf_Ehdr header;
	GElf_Shdr unused;

	if (!elf_file_open(&file, root, path))
		return NULL;
	gelf_getehdr(file.elf, &header);

	struct elf_symbols *table = xcalloc(1, sizeof(*table));
	bool is_whole = read_table(table, file.elf, SHT_SYMTAB, header.e_machine);

	table->is_relocated = header.e_type == ET_DYN;
	table->build_id = elf_file_build_id(&file);
	table->dwarf_path = elf_file_section(&file, ".debug_info", &unused)
				    ? xstrdup(path)
				    : elf_file_open_debug(&debug, root, &file, path);
	if (!is_whole && debug.elf)
		is_whole = read_table(table, debug.elf, SHT_SYMTAB, header.e_machine);
	if (!is_whole)
		read_table(table, file.elf, SHT_DYNSYM, header.e_machine);
	read_stubs(table, &file, header.e_machine);
	read_segments(table, file.elf);
	sort_symbols(table);
	elf_file_close(&debug);
	elf_file_close(&file);
	return table;
}

struct elf_symbols *elf_symbols_load_build(struct sysroot *root, const char *path,
					   const char *build_id)
{
	char *by_id = strlen(build_id) > 2 ? elf_build_id_path(build_id) : NULL;
	const char *const places[] = { path, *root->folder ? strrchr(path, '/') : NULL, by_id };
	struct elf_symbols *table = NULL;

	for (size_t i = 0; !table && i < COUNT_OF(places); i++) {
		table = places[i] ? elf_symbols_load(root, places[i]) : NULL;
		/* A recorder may keep only the start of a long id. */
		if (table && strncmp(table->build_id, build_id, strlen(build_id)) != 0) {
			elf_symbols_free(table);
			table = NULL;
		}
	}
	free(by_id);
	return table;
}

bool elf_symbols_address(const struct elf_symbols *table, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < table->segments.count; i++) {
		const struct elf_segment *segment = &table->segments.items[i];

		if (offset - segment->offset < segment->size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}

struct elf_symbol *elf_symbols_find(const struct elf_symbols *table, uint64_t address)
{
	struct elf_symbol *symbols = table->symbols.items;
	const size_t begun = BISECT(at, table->symbols.count, symbols[at].address <= address);

	if (!begun)
		return NULL;

	struct elf_symbol *symbol = &symbols[begun - 1];

	return address - symbol->address < MAX(symbol->size, 2) ? symbol : NULL;
}

bool elf_symbols_locate(struct elf_symbols *table, struct sysroot *root, struct elf_symbol *symbol,
			struct text *path, uint32_t *line)
{
	if (table->dwarf_path) {
		table->lines = elf_lines_load(root, table->dwarf_path);
		free(table->dwarf_path);
		table->dwarf_path = NULL;
	}
	if (table->lines && !symbol->is_located && !symbol->is_stub)
		symbol->source = elf_lines_find(table->lines, symbol->address, &symbol->line);
	symbol->is_located = true;
	if (!symbol->source)
		return false;
	text_string(path, symbol->source);
	*line = symbol->line;
	return true;
}

void elf_symbols_free(struct elf_symbols *table)
{
	if (!table)
		return;
	free(table->symbols.items);
	free(table->segments.items);
	free(table->build_id);
	free(table->dwarf_path);
	elf_lines_free(table->lines);
	arena_free(&table->arena);
	free(table);
}
