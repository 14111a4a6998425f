/* The function symbols of an ELF file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/memory.h"

struct elf_symbol {
	uint64_t address, size;
	const char *name; /* as stored, so perhaps mangled */
};

struct elf_symbols {
	ARRAY(struct elf_symbol) symbols; /* by address, one for each */
	const uint8_t *build_id;
	size_t build_id_size; /* 0 if it has none */
	bool is_relocated;    /* addresses count from where the file is loaded */
	bool is_stripped;     /* only the exported functions are known */
	struct arena arena;
};

/* NULL unless @path is a readable, regular ELF file. Never opens a FIFO or a device. */
struct elf_symbols *elf_symbols_load(const char *path);

/* The function that covers @address, or NULL. */
const struct elf_symbol *elf_symbols_find(const struct elf_symbols *table, uint64_t address);

/* @table may be NULL. */
void elf_symbols_free(struct elf_symbols *table);
