/* Map files, and which module and symbol an address lies in. */
#include "loaders/uftrace/modules.h"

#include <xxhash.h>

#include "lib/bisect.h"
#include "lib/i18n.h"
#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/window.h"

#define BUILD_ID_MARK " build-id:"
#define SUFFIX_DIGITS 4

/* How far back to look for a symbol that encloses smaller ones. */
#define ENCLOSED_SYMBOLS 8

static struct module *module_of(struct modules *modules, const char *path, const char *build_id)
{
	uint64_t hash =
		XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(build_id, strlen(build_id)));

	for (uint64_t place; (place = map_get(&modules->by_path, hash)); hash++) {
		struct module *known = modules->all.items[place - 1];

		if (!strcmp(known->path, path) && !strcmp(known->build_id, build_id))
			return known;
	}

	struct module *module = arena_alloc(&modules->arena, sizeof(*module));

	module->path = arena_strndup(&modules->arena, path, strlen(path));
	module->build_id = arena_strndup(&modules->arena, build_id, strlen(build_id));
	*ARRAY_ADD(&modules->all) = module;
	map_set(&modules->by_path, hash, modules->all.count);
	return module;
}

void uftrace_modules_init(struct modules *modules, struct catalog *catalog,
			  const struct folder *folder, const struct uftrace_info *info,
			  const char *sysroot)
{
	*modules = (struct modules){
		.catalog = catalog,
		.folder = folder,
		.info = info,
		.root = { .folder = sysroot ?: "", .inputs = &catalog->inputs },
		.absolute = !(info->features & FEATURE_RELATIVE_SYMBOLS),
	};
	pthread_mutex_init(&modules->lock, NULL);
	if (uftrace_folder_find(folder, "python.fake.sym"))
		modules->python = module_of(modules, "python.fake", "");
}

void uftrace_modules_free(struct modules *modules)
{
	if (!modules->catalog)
		return;
	for (size_t i = 0; i < modules->all.count; i++) {
		struct module *module = modules->all.items[i];

		free(module->symbols.items);
		free(module->entries.items);
		uftrace_enums_free(&module->enums);
		elf_symbols_free(module->elf);
		free(module->local_symbols);
	}
	free(modules->all.items);
	map_free(&modules->by_path);
	sysroot_clear(&modules->root);
	arena_free(&modules->arena);
	pthread_mutex_destroy(&modules->lock);
}

/* How well a file's header fits @module: 0 for no evidence, and less if it is another build's. */
static int32_t header_score(struct catalog *catalog, struct input *input,
			    const struct module *module)
{
	struct line_reader lines = line_reader_of(catalog, input, 512);
	int32_t score = 0;

	for (const char *line; (line = line_reader_next(&lines)) && *line == '#' && score < 4;) {
		const char *path = after_prefix(line, "# path name: ");
		const char *build_id = after_prefix(line, "# build-id: ");

		if (path && !strcmp(path, module->path))
			score = 2;
		if (build_id && *build_id && *module->build_id) {
			score = strcmp(build_id, module->build_id) ? -4 : score + 4;
			break;
		}
	}
	line_reader_free(&lines);
	return score;
}

struct input *uftrace_module_file(const struct modules *modules, const struct module *module,
				  const char *extension)
{
	const struct folder *folder = modules->folder;
	const char *base = uftrace_base_name(module->path);
	struct input *best = NULL;
	int32_t best_score = 0;

	for (size_t i = uftrace_folder_place(folder, base); i < folder->files.count; i++) {
		const struct folder_file *file = &folder->files.items[i];
		const char *rest = after_prefix(file->name, base);

		if (!rest)
			break;

		const bool plain = !strcmp(rest, extension);
		const bool suffixed = *rest == '-' && strlen(rest) > SUFFIX_DIGITS &&
				      !strcmp(rest + 1 + SUFFIX_DIGITS, extension);

		if (!plain && !suffixed)
			continue;

		const int32_t score = header_score(modules->catalog, file->input, module) + plain;

		if (score > best_score) {
			best = file->input;
			best_score = score;
		}
	}
	return best;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH", perhaps with a build id after it. */
static bool parse_mapping(struct modules *modules, struct uftrace_session *session, char *line)
{
	struct mapping mapping;
	char *at = scan_hex(line, &mapping.start);

	if (!at || *at != '-' || !(at = scan_hex(at + 1, &mapping.end)))
		return false;
	for (int column = 0; column < 4; column++) {
		if (*at != ' ')
			return false;
		at += strspn(at, " ");
		at += strcspn(at, " ");
	}

	const char *path = at + strspn(at, " ");
	char *mark = strstr(at, BUILD_ID_MARK);

	if (mark)
		*mark = '\0';
	if (!*path || *path == '[')
		return true;

	/* The recorder cuts a path at its first space. Only the program's is on record elsewhere.
	 */
	const char *rest = after_prefix(session->program, path);

	if (rest && *rest == ' ' && !session->mappings.count)
		path = session->program;

	/* Older recorders wrote a line for each segment. */
	if (session->mappings.count) {
		struct mapping *last = &session->mappings.items[session->mappings.count - 1];

		if (!strcmp(last->module->path, path)) {
			last->end = MAX(last->end, mapping.end);
			return true;
		}
	}
	mapping.module = module_of(modules, path, mark ? mark + strlen(BUILD_ID_MARK) : "");
	*ARRAY_ADD(&session->mappings) = mapping;
	if (!session->main_module || !strcmp(path, session->program))
		session->main_module = mapping.module;
	return true;
}

static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static void read_map(struct modules *modules, struct uftrace_session *session)
{
	char *name = xasprintf("sid-%s.map", session->id);
	struct input *input = uftrace_folder_find(modules->folder, name);

	if (input) {
		struct line_reader lines = line_reader_of(modules->catalog, input, 16384);

		for (char *line; (line = line_reader_next(&lines));) {
			if (*line != '#' && !parse_mapping(modules, session, line))
				line_reader_reject(&lines);
		}
		if (!session->mappings.count && !lines.rejected)
			catalog_damage(modules->catalog, input->path, OFFSET_NONE,
				       _("no module is listed; functions show as addresses"));
		line_reader_free(&lines);
	} else if (*session->id) {
		uftrace_folder_lacks(modules->folder, modules->catalog, name,
				     _("functions show as addresses"));
	}
	free(name);
	sort_items(session->mappings.items, session->mappings.count, sizeof(struct mapping),
		   compare_mappings);
	for (size_t i = 0; i < session->libraries.count; i++) {
		struct library_load *load = &session->libraries.items[i];

		load->module = module_of(modules, load->path, "");
	}
}

static const struct mapping *mapping_at(struct modules *modules, struct uftrace_session *session,
					uint64_t address)
{
	if (UNLIKELY(!session->mapped)) {
		pthread_mutex_lock(&modules->lock);
		if (!session->mapped)
			read_map(modules, session);
		session->mapped = true;
		pthread_mutex_unlock(&modules->lock);
	}

	const struct mapping *mappings = session->mappings.items;
	const size_t begun = BISECT(at, session->mappings.count, mappings[at].start <= address);

	return begun && address < mappings[begun - 1].end ? &mappings[begun - 1] : NULL;
}

static struct place place_in(struct modules *modules, struct module *module, uint64_t base,
			     uint64_t address)
{
	const uint64_t offset = address - base;

	uftrace_symbols_load(modules, module);

	const size_t begun =
		BISECT(at, module->symbols.count, module->symbols.items[at].start <= offset);

	for (size_t back = 1; back <= MIN(begun, ENCLOSED_SYMBOLS); back++) {
		struct symbol *symbol = &module->symbols.items[begun - back];

		if (offset - symbol->start < symbol->size)
			return (struct place){ module, symbol, base + symbol->start, false };
	}
	return (struct place){ .module = module, .start = base };
}

/* A library's end is not on record, so on a miss the nearest one below is the likely owner. */
static struct place place_in_libraries(struct modules *modules,
				       const struct uftrace_session *session,
				       uint32_t library_count, uint64_t address)
{
	const struct library_load *nearest = NULL;

	while (library_count--) {
		const struct library_load *load = &session->libraries.items[library_count];

		if (address < load->base || address - load->base > UINT32_MAX)
			continue;
		/* It was unloaded: a newer library has its address. */
		if (nearest && load->base == nearest->base)
			continue;

		const struct place place = place_in(modules, load->module, load->base, address);

		if (place.symbol)
			return place;
		if (!nearest || load->base > nearest->base)
			nearest = load;
	}
	return nearest ? (struct place){ .module = nearest->module, .start = nearest->base }
		       : (struct place){ 0 };
}

struct place uftrace_place_of(struct modules *modules, struct uftrace_session *session,
			      uint32_t library_count, uint64_t address)
{
	const struct mapping *mapping = mapping_at(modules, session, address);
	struct place place = { 0 };

	if (mapping)
		place = place_in(modules, mapping->module, modules->absolute ? 0 : mapping->start,
				 address);
	else if (modules->python && address <= UINT32_MAX)
		place = place_in(modules, modules->python, 0, address);
	place.mapped = place.symbol;
	if (place.symbol)
		return place;
	if (mapping)
		place.start = mapping->start;

	const struct place loaded = place_in_libraries(modules, session, library_count, address);

	return loaded.symbol || !place.module ? loaded : place;
}
