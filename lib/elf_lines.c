#include "lib/elf_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <unistd.h>

#include "lib/elf_file.h"
#include "lib/limits.h"

struct elf_lines {
	Elf *elf;
	Dwarf *dwarf;
	struct arena arena;
};

struct function_search {
	uint64_t address;
	const char *file;
	int line;
};

/* Whether the sections that libdw will read, and inflate, fit the limit. */
static bool is_affordable(Elf *elf)
{
	uint64_t bytes = 0;
	GElf_Shdr header;
	GElf_Chdr inflated;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    header.sh_flags & SHF_ALLOC)
			continue;
		if (header.sh_size <= LIMIT_METADATA_BYTES && header.sh_flags & SHF_COMPRESSED &&
		    gelf_getchdr(section, &inflated))
			header.sh_size = inflated.ch_size;
		bytes += MIN(header.sh_size, LIMIT_METADATA_BYTES + 1);
	}
	return bytes <= LIMIT_METADATA_BYTES;
}

struct elf_lines *elf_lines_load(struct sysroot *root, const char *path)
{
	struct elf_file file;

	if (!elf_file_open(&file, root, path))
		return NULL;

	Dwarf *dwarf =
		is_affordable(file.elf) ? dwarf_begin_elf(file.elf, DWARF_C_READ, NULL) : NULL;

	if (!dwarf) {
		elf_file_close(&file);
		return NULL;
	}

	struct elf_lines *lines = xmalloc(sizeof(*lines));

	/* libdw has read its sections by now. */
	elf_cntl(file.elf, ELF_C_FDDONE);
	close(file.descriptor);
	*lines = (struct elf_lines){ .elf = file.elf, .dwarf = dwarf };
	return lines;
}

static int check_function(Dwarf_Die *function, void *context)
{
	struct function_search *search = context;

	if (dwarf_haspc(function, search->address) != 1)
		return DWARF_CB_OK;
	if (!dwarf_decl_line(function, &search->line))
		search->file = dwarf_decl_file(function);
	return DWARF_CB_ABORT;
}

/* Goes through the units, since not every compiler writes a table of their addresses. */
const char *elf_lines_find(struct elf_lines *lines, uint64_t address, uint32_t *line)
{
	struct function_search search = { .address = address };
	Dwarf_Attribute attribute;
	Dwarf_Die root;

	for (Dwarf_CU *unit = NULL;
	     !dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &root, NULL);) {
		if (dwarf_haspc(&root, address) != 1)
			continue;
		dwarf_getfuncs(&root, check_function, &search, 0);
		if (!search.file)
			continue;
		*line = (uint32_t)search.line;

		const char *folder =
			dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute));

		if (*search.file == '/' || !folder || *folder != '/')
			return search.file;

		char *whole = xasprintf("%s/%s", folder, search.file);
		const char *kept = arena_strndup(&lines->arena, whole, strlen(whole));

		free(whole);
		return kept;
	}
	return NULL;
}

void elf_lines_free(struct elf_lines *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	elf_end(lines->elf);
	arena_free(&lines->arena);
	free(lines);
}
