/* Where functions are defined, by the DWARF of one file. Not thread-safe. */
#pragma once

#include "lib/sysroot.h"

/* Reads the DWARF at @path. NULL if there is none, or more than LIMIT_METADATA_BYTES of it. */
struct elf_lines *elf_lines_load(struct sysroot *root, const char *path);

/* The source file of the function that covers @address, or NULL. It lasts as long as @lines. */
const char *elf_lines_find(struct elf_lines *lines, uint64_t address, uint32_t *line);

/* @lines may be NULL. */
void elf_lines_free(struct elf_lines *lines);
