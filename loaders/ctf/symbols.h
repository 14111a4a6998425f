/*
 * Names for addresses. A trace holds none: its events tell when each process had which file loaded
 * where, and the files' own symbols do the rest. An answer depends only on what was learned at
 * strictly earlier times, so it is the same in every pass. All of this is thread-safe.
 */
#pragma once

#include "loaders/catalog.h"

/* Where an address is valid. One word, because it is passed for every call. */
struct ctf_space {
	uint64_t pid : 32; /* 0 if events do not tell: all the trace's processes then share it */
	uint64_t trace : 31;
	uint64_t of_callbacks : 1; /* addresses are those of callback objects, not of code */
};

/* A file in memory, or one callback. */
struct ctf_mapping {
	uint64_t base, size;
	int64_t time;
	const char *name; /* the file's path, or the callback's name */
	size_t name_length;
	bool is_dumped; /* part of a full list of the process's files */
};

/* @sysroot may be NULL. */
struct ctf_symbols *ctf_symbols_new(struct catalog *catalog, const char *sysroot);

/* @symbols may be NULL. */
void ctf_symbols_free(struct ctf_symbols *symbols);

/* Learning the same thing again changes nothing. */
void ctf_symbols_map(struct ctf_symbols *symbols, struct ctf_space space,
		     const struct ctf_mapping *mapping);
void ctf_symbols_unmap(struct ctf_symbols *symbols, struct ctf_space space, uint64_t base,
		       int64_t time);
void ctf_symbols_identify(struct ctf_symbols *symbols, struct ctf_space space, uint64_t base,
			  int64_t time, const uint8_t *build_id, size_t size);

/* A number that stands for @address in @space; 0 once there are too many. Seldom locks. */
uint32_t ctf_symbols_site(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address);

/* The id of the name of what was at @site at @time, or else of its address in hex. Seldom locks. */
uint32_t ctf_symbols_name(struct ctf_symbols *symbols, uint32_t site, int64_t time);

/* The same for an address that has no site. */
uint32_t ctf_symbols_search(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address,
			    int64_t time);

/*
 * The recorded path of the file that held @address at @time, or NULL. It lasts until the next
 * ctf_symbols_load(). Seldom locks.
 */
const char *ctf_symbols_file(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address,
			     int64_t time);

/* Finds the source of the function that was at @address at @time, as the loader's locate() does. */
bool ctf_symbols_locate(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address,
			int64_t time, struct text *path, uint32_t *line);

/* Loading fails if any file that names were sought in has since changed, appeared or gone. */
void ctf_symbols_save(struct ctf_symbols *symbols, struct text *out);
bool ctf_symbols_load(struct ctf_symbols *symbols, struct reader *saved);
