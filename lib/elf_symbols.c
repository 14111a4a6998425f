#include "lib/elf_symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/bisect.h"
#include "lib/limits.h"

/* Merely opening a device can act on it, so look first; and again, in case it was swapped. */
static int open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return -1;

	const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (descriptor >= 0 && (fstat(descriptor, &status) || !S_ISREG(status.st_mode))) {
		close(descriptor);
		return -1;
	}
	return descriptor;
}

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

static void read_build_id(struct elf_symbols *table, Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t name, body;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body));) {
		const char *const bytes = notes->d_buf;

		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
		    memcmp(bytes + name, "GNU", sizeof("GNU")) != 0)
			continue;
		table->build_id =
			(const uint8_t *)arena_strndup(&table->arena, bytes + body, note.n_descsz);
		table->build_id_size = note.n_descsz;
		return;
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

static struct elf_symbols *read_table(Elf *elf, const GElf_Ehdr *file)
{
	struct elf_symbols *table = xcalloc(1, sizeof(*table));
	Elf_Scn *best = NULL;
	GElf_Shdr header;

	table->is_relocated = file->e_type == ET_DYN;
	table->is_stripped = true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_NOTE && !table->build_id)
			read_build_id(table, section_data(section));
		if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !best))
			best = section;
		if (header.sh_type == SHT_SYMTAB)
			table->is_stripped = false;
	}
	/* On ARM the lowest bit of an address only selects the Thumb instruction set. */
	if (best && gelf_getshdr(best, &header))
		read_functions(table, section_data(best),
			       section_data(elf_getscn(elf, header.sh_link)),
			       file->e_machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX);
	sort_symbols(table);
	return table;
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

struct elf_symbols *elf_symbols_load(const char *path)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const int descriptor = open_regular(path);
	struct elf_symbols *table = NULL;
	GElf_Ehdr file;

	if (descriptor < 0)
		return NULL;
	pthread_once(&once, start_libelf);

	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);

	if (elf && gelf_getehdr(elf, &file))
		table = read_table(elf, &file);
	elf_end(elf);
	close(descriptor);
	return table;
}

const struct elf_symbol *elf_symbols_find(const struct elf_symbols *table, uint64_t address)
{
	const struct elf_symbol *symbols = table->symbols.items;
	const size_t begun = BISECT(at, table->symbols.count, symbols[at].address <= address);

	if (!begun)
		return NULL;

	const struct elf_symbol *symbol = &symbols[begun - 1];

	return address - symbol->address < MAX(symbol->size, 2) ? symbol : NULL;
}

void elf_symbols_free(struct elf_symbols *table)
{
	if (!table)
		return;
	free(table->symbols.items);
	arena_free(&table->arena);
	free(table);
}
