/* The functions of a traced program or library, from its ELF file and its debug file. */
#pragma once

#include "lib/sysroot.h"

struct elf_symbol {
	uint64_t address, size;
	const char *name; /* as stored, so perhaps mangled */
	bool is_stub;	  /* the PLT's entry for a function of that name */
	/* The rest is private. */
	bool is_located;
	uint32_t line;
	const char *source;
};

/* A part of the file that is loaded. */
struct elf_segment {
	uint64_t offset, size, address;
};

/* Not thread-safe. */
struct elf_symbols {
	ARRAY(struct elf_symbol) symbols; /* by address, one for each */
	char *build_id;			  /* in lower-case hex digits; "" if it has none */
	bool is_relocated;		  /* addresses count from where the file is loaded */
	/* The rest is private. */
	ARRAY(struct elf_segment) segments;
	char *dwarf_path; /* until `lines` has been read from there */
	struct elf_lines *lines;
	struct arena arena;
};

/*
 * Reads the file that the traced machine had at @path and, if that was stripped, its debug file.
 * NULL unless it is a readable, regular ELF file.
 */
struct elf_symbols *elf_symbols_load(struct sysroot *root, const char *path);

/*
 * The same, but only a file with this @build_id will do: the one at @path, one of that base name at
 * the top of the sysroot, or the debug file that is named by the id.
 */
struct elf_symbols *elf_symbols_load_build(struct sysroot *root, const char *path,
					   const char *build_id);

/* Stores the address that symbols give to byte @offset of the file. False if it is not loaded. */
bool elf_symbols_address(const struct elf_symbols *table, uint64_t offset, uint64_t *address);

/* The function that covers @address, or NULL. */
struct elf_symbol *elf_symbols_find(const struct elf_symbols *table, uint64_t address);

/*
 * Appends the raw path of the source file that defines @symbol, and stores the line. Returns false
 * if no DWARF tells. The first call reads the DWARF.
 */
bool elf_symbols_locate(struct elf_symbols *table, struct sysroot *root, struct elf_symbol *symbol,
			struct text *path, uint32_t *line);

/* @table may be NULL. */
void elf_symbols_free(struct elf_symbols *table);
