/* Finds a traced program's ELF file, and the file that its debug information was split into. */
#pragma once

#include <gelf.h>

#include "lib/sysroot.h"

/* Zero is a closed one. */
struct elf_file {
	Elf *elf;
	int descriptor;
};

/* Returns false unless @path is a readable, regular ELF file. Never opens a FIFO or a device. */
bool elf_file_open(struct elf_file *file, struct sysroot *root, const char *path);
void elf_file_close(struct elf_file *file);

/* The @size bytes of a build id as lower-case hex digits. Free them. */
char *elf_build_id_digits(const uint8_t *bytes, size_t size);

/* The file's build id in that form, or "" if it has none. */
char *elf_file_build_id(const struct elf_file *file);

/* The first section called @name, or NULL. Stores its header. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* Where a distribution keeps the debug file of a @build_id of two digits or more. Free it. */
char *elf_build_id_path(const char *build_id);

/*
 * Opens as @debug the separate debug file of @program, which is at @path, and returns its path to
 * free(); or returns NULL. It is sought by build id, and then by the name in the debug link: beside
 * the program, in .debug there, and under /usr/lib/debug. No server is asked.
 */
char *elf_file_open_debug(struct elf_file *debug, struct sysroot *root,
			  const struct elf_file *program, const char *path);
