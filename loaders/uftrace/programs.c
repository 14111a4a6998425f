#include "loaders/uftrace/programs.h"

#include <sys/stat.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/uftrace/parse.h"

/* "" if none was recorded. */
static const char *build_id_of(const struct modules *modules, const struct module *module)
{
	const char *id = *module->build_id ? module->build_id : module->symbols_build_id;

	if (!id && !strcmp(module->path, uftrace_info_value(modules->info, "exename", "")))
		id = uftrace_info_value(modules->info, "build_id", "");
	return id && id[strspn(id, "0")] ? id : "";
}

/*
 * A recording that is under way may have no build ids yet. It is taken to be of this machine, where
 * a file that has not been touched since the first program was started is the one that runs.
 */
static bool is_running_here(const struct modules *modules, const struct module *module)
{
	const struct folder *folder = modules->folder;
	struct stat status;

	if (!folder->is_unfinished || stat(module->path, &status))
		return false;
	for (size_t i = uftrace_folder_place(folder, "sid-"); i < folder->files.count; i++) {
		const struct folder_file *map = &folder->files.items[i];

		if (after_prefix(map->name, "sid-") &&
		    map->input->modified <
			    status.st_ctim.tv_sec * NANOSECONDS_PER_SECOND + status.st_ctim.tv_nsec)
			return false;
	}
	return true;
}

/* With the lock held. NULL if there is no file to be trusted. */
static struct elf_symbols *table_of(struct modules *modules, struct module *module)
{
	if (module->has_elf || module == modules->python)
		return module->elf;

	const char *build_id = build_id_of(modules, module);

	module->has_elf = true;
	if (*build_id)
		module->elf = elf_symbols_load_build(&modules->root, module->path, build_id);
	else if (*modules->root.folder || is_running_here(modules, module))
		module->elf = elf_symbols_load(&modules->root, module->path);
	if (module->elf)
		module->local_symbols =
			xcalloc(module->elf->symbols.count, sizeof(*module->local_symbols));
	return module->elf;
}

void uftrace_program_complete(struct modules *modules, struct place *place, uint64_t address)
{
	struct module *module = place->module;

	pthread_mutex_lock(&modules->lock);

	const struct elf_symbols *table = table_of(modules, module);
	const uint64_t base = table && table->is_relocated ? place->start : 0;
	const struct elf_symbol *found = table ? elf_symbols_find(table, address - base) : NULL;

	if (found) {
		const size_t number = (size_t)(found - table->symbols.items);
		struct symbol *symbol = &module->local_symbols[number];

		/* Its start is what a .sym or .dbg file would have. */
		if (!symbol->is_local)
			*symbol = (struct symbol){ .start = base + found->address -
							    (modules->absolute ? 0 : place->start),
						   .size = (uint32_t)MIN(found->size, UINT32_MAX),
						   .name_at = (uint32_t)number,
						   .type = found->is_stub ? 'P' : 'T',
						   .is_local = true };
		place->symbol = symbol;
		place->start = base + found->address;
	}
	pthread_mutex_unlock(&modules->lock);
	if (!table && *modules->root.folder && module != modules->python)
		catalog_warn(modules->catalog,
			     _("%s%s: no such ELF file, or not the build that was traced, so some "
			       "functions show as addresses"),
			     modules->root.folder, module->path);
}

bool uftrace_program_locate(struct modules *modules, const struct place *place, struct text *path,
			    uint32_t *line)
{
	pthread_mutex_lock(&modules->lock);

	struct elf_symbols *table =
		place->symbol->type == 'P' ? NULL : table_of(modules, place->module);
	const uint64_t address = table && table->is_relocated ? place->symbol->start : place->start;
	struct elf_symbol *symbol = table ? elf_symbols_find(table, address) : NULL;
	const bool found = symbol && symbol->address == address &&
			   elf_symbols_locate(table, &modules->root, symbol, path, line);

	pthread_mutex_unlock(&modules->lock);
	return found;
}
