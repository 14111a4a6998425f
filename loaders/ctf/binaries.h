/* The ELF files that a trace names, read when first needed. Not thread-safe. */
#pragma once

#include "lib/elf_symbols.h"
#include "loaders/catalog.h"

struct ctf_binary {
	char *path; /* as recorded */
	bool is_read;
	struct elf_symbols *table;
};

struct ctf_binaries {
	struct catalog *catalog;
	struct sysroot root;
	ARRAY(struct ctf_binary) all;
	struct map by_path;
};

/* The index of the file with this path. */
uint32_t ctf_binaries_add(struct ctf_binaries *binaries, const char *path, size_t length);

/* What a build id is compared by; never 0. */
uint64_t ctf_hash_build_id(const uint8_t *bytes, size_t size);

/*
 * The id of the name of the function at @address, in a file that was loaded at @base; or 0. Unless
 * @build_id is 0, the file on disk must have it.
 */
uint32_t ctf_binaries_name(struct ctf_binaries *binaries, uint32_t index, uint64_t base,
			   uint64_t address, uint64_t build_id);

/* Finds that function's source, as the loader's locate() does. */
bool ctf_binaries_locate(struct ctf_binaries *binaries, uint32_t index, uint64_t base,
			 uint64_t address, uint64_t build_id, struct text *path, uint32_t *line);

/* Appends the paths, and for each file that was looked for a stamp of how it was. */
void ctf_binaries_save(const struct ctf_binaries *binaries, struct text *out);

/* Reads into an empty set. Fails if a file that was looked for is no longer as it was. */
bool ctf_binaries_load(struct ctf_binaries *binaries, struct reader *saved);

/* Leaves the set empty. */
void ctf_binaries_clear(struct ctf_binaries *binaries);
