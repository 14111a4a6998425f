/* The program and its libraries: map, .sym and .dbg files, each read on first use. Thread-safe. */
#pragma once

#include "lib/elf_symbols.h"
#include "loaders/uftrace/enums.h"
#include "loaders/uftrace/info.h"
#include "loaders/uftrace/sessions.h"

/* Names stay in the file until they are wanted: a large program has far more than it calls. */
struct symbol {
	uint64_t start;
	uint32_t size;
	uint32_t name_at, name_length;
	_Atomic uint32_t name; /* demangled, in the catalog; 0 until asked for */
	char type;
	bool has_site; /* the sites' own */
	bool is_local; /* from the ELF file on this machine: `name_at` is its place in that table */
};

struct debug_entry {
	uint64_t start;
	uint64_t details_at; /* the lines after its "F:" line */
};

struct module {
	const char *path, *build_id;
	atomic_bool has_symbols, has_debug; /* whether the file was looked for */
	struct input *symbol_file, *debug_file;
	ARRAY(struct symbol) symbols;	   /* by start */
	ARRAY(struct debug_entry) entries; /* by start */
	struct enum_table enums;
	const char *symbols_build_id; /* what its .sym file says, or NULL */
	bool has_elf;		      /* whether the file was looked for */
	struct elf_symbols *elf;
	struct symbol *local_symbols; /* one for each of those in `elf` */
};

struct modules {
	pthread_mutex_t lock;
	struct catalog *catalog;
	const struct folder *folder;
	const struct uftrace_info *info;
	struct sysroot root;
	bool absolute; /* the symbols of mapped modules hold addresses, not offsets */
	ARRAY(struct module *) all;
	struct map by_path;
	struct module *python; /* what Python functions are numbered in, or NULL */
	struct arena arena;
};

/* What an address is part of. Either pointer may be NULL. */
struct place {
	struct module *module;
	struct symbol *symbol;
	uint64_t start; /* the symbol's address; with no symbol, where the module was loaded */
	bool mapped;	/* the module is in the session's map, so time plays no part */
};

/* What a .dbg file says about a function. The texts are terminated if they are not empty. */
struct debug_details {
	struct text file, specs[2]; /* specs are indexed by record type */
	uint32_t line;
};

/* @sysroot may be NULL. */
void uftrace_modules_init(struct modules *modules, struct catalog *catalog,
			  const struct folder *folder, const struct uftrace_info *info,
			  const char *sysroot);
void uftrace_modules_free(struct modules *modules);

/* Looks in the session's map, then in its first @library_count libraries, newest first. */
struct place uftrace_place_of(struct modules *modules, struct uftrace_session *session,
			      uint32_t library_count, uint64_t address);

/* The symbol's demangled name, as an id in the catalog. */
uint32_t uftrace_symbol_name(struct modules *modules, const struct module *module,
			     struct symbol *symbol);

/* The symbol's name as it is stored, so perhaps mangled; "" if it cannot be read. Free it. */
char *uftrace_symbol_raw_name(const struct module *module, const struct symbol *symbol);

/* Reads the module's symbols unless that was done. `symbol_file` stays NULL if it has none. */
void uftrace_symbols_load(struct modules *modules, struct module *module);

/* The same for `entries` and `enums`. */
void uftrace_debug_load(struct modules *modules, struct module *module);

/* Fills the zeroed @details, if the module's .dbg file knows @symbol. Free them either way. */
void uftrace_debug_details(struct modules *modules, struct module *module,
			   const struct symbol *symbol, struct debug_details *details);
void uftrace_debug_details_free(struct debug_details *details);

/* The module's file with this @extension, or NULL. Modules of one base name are told apart. */
struct input *uftrace_module_file(const struct modules *modules, const struct module *module,
				  const char *extension);
