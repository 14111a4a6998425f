#include "loaders/uftrace/sites.h"

#include <inttypes.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "loaders/uftrace/programs.h"

#define FIRST_TABLE_SLOTS 64
#define SMALL_TABLE_SLOTS 16384
#define LARGE_TABLE_SLOTS 262144

void uftrace_sites_init(struct sites *sites, const struct uftrace_info *info,
			struct modules *modules)
{
	*sites =
		(struct sites){ .modules = modules, .specs = { .info = info, .modules = modules } };
	pthread_mutex_init(&sites->lock, NULL);
}

void uftrace_sites_free(struct sites *sites, const struct sessions *sessions)
{
	if (!sites->modules)
		return;
	for (size_t i = 0; i < sessions->all.count; i++) {
		for (struct site_table *table = sessions->all.items[i]->sites; table;) {
			struct site_table *older = table->older;

			free(table);
			table = older;
		}
	}
	uftrace_specs_free(&sites->specs);
	free(sites->all.items);
	id_table_free(&sites->known);
	map_free(&sites->callers);
	arena_free(&sites->arena);
	pthread_mutex_destroy(&sites->lock);
}

static void fill_slot(struct site_table *table, uint64_t key, struct site *site)
{
	size_t at = site_hash(key);

	while (table->slots[at & table->mask].key)
		at++;
	table->slots[at & table->mask].site = site;
	table->slots[at & table->mask].name = site ? site->name : 0;
	atomic_store_explicit(&table->slots[at & table->mask].key, key, memory_order_release);
	table->count++;
}

/*
 * A small table is kept sparse: a collision costs a mispredicted branch on every record. In a large
 * one that is little beside the cache miss, and memory counts.
 */
static bool is_full(const struct site_table *table)
{
	const size_t size = table->mask + 1;

	return table->count >= (size <= SMALL_TABLE_SLOTS  ? size / 8
				: size < LARGE_TABLE_SLOTS ? size / 2
							   : size / 4 * 3);
}

static struct site_table *larger_table(struct site_table *older)
{
	const size_t had = older ? older->mask + 1 : 0;
	const size_t size = had ? had * (had < SMALL_TABLE_SLOTS ? 4 : 2) : FIRST_TABLE_SLOTS;
	struct site_table *table = xcalloc(1, sizeof(*table) + size * sizeof(*table->slots));

	table->older = older;
	table->mask = size - 1;
	for (size_t i = 0; i < had; i++) {
		if (older->slots[i].key)
			fill_slot(table, older->slots[i].key, older->slots[i].site);
	}
	return table;
}

static void remember(struct sites *sites, struct uftrace_session *session, uint64_t key,
		     struct site *site)
{
	struct site_table *table = session->sites;

	if (sites->slot_count == LIMIT_UFTRACE_ADDRESSES || site_slot_of(table, key))
		return;
	if (!table || is_full(table))
		session->sites = table = larger_table(table);
	fill_slot(table, key, site);
	sites->slot_count++;
}

static struct site *new_site(struct sites *sites, const struct site *wanted)
{
	struct site *site = arena_alloc(&sites->arena, sizeof(*site));

	site->name = wanted->name;
	site->caller = wanted->caller;
	site->session = wanted->session;
	site->place = wanted->place;
	sites->unnamed_count += !site->place.symbol || site->caller;
	return site;
}

/*
 * Returns a site that equals @wanted, and adds none if a library is loaded again and again. Most
 * symbols only ever have one site, so the first is not kept track of.
 */
static struct site *intern(struct sites *sites, const struct site *wanted)
{
	if (wanted->place.symbol && !wanted->place.symbol->has_site) {
		wanted->place.symbol->has_site = true;
		return new_site(sites, wanted);
	}

	const uint64_t words[] = { (uintptr_t)wanted->session, (uintptr_t)wanted->place.symbol,
				   wanted->place.start, wanted->name, wanted->caller };
	struct id_search search = { .hash = (uint32_t)XXH3_64bits(words, sizeof(words)) };

	while (id_table_next(&sites->known, &search)) {
		struct site *site = sites->all.items[search.id];

		if (site->session == wanted->session && site->name == wanted->name &&
		    site->caller == wanted->caller && site->place.start == wanted->place.start &&
		    site->place.symbol == wanted->place.symbol)
			return site;
	}

	struct site *site = new_site(sites, wanted);

	id_table_add(&sites->known, search.hash, (uint32_t)sites->all.count);
	*ARRAY_ADD(&sites->all) = site;
	return site;
}

static uint32_t add_name(struct sites *sites, char *name)
{
	const uint32_t id = catalog_add_string(sites->modules->catalog, name);

	free(name);
	return id;
}

static uint32_t name_of_address(struct sites *sites, const struct module *module, uint64_t address)
{
	const struct modules *modules = sites->modules;

	if (module && !module->symbol_file) {
		char *file = xasprintf("%s.sym", uftrace_base_name(module->path));

		uftrace_folder_lacks(modules->folder, modules->catalog, file,
				     _("its functions show as addresses"));
		free(file);
	}
	if (sites->unnamed_count < LIMIT_UFTRACE_UNNAMED)
		return add_name(sites, xasprintf("<%" PRIx64 ">", address));
	catalog_warn(modules->catalog,
		     _("%s: more than %d addresses have no symbol; the rest show as <unknown>"),
		     modules->folder->path, LIMIT_UFTRACE_UNNAMED);
	return catalog_add_string(modules->catalog, "<unknown>");
}

static struct site *resolve(struct sites *sites, const struct scope *scope, uint64_t address)
{
	struct site wanted = { .session = scope->session };

	wanted.place =
		uftrace_place_of(sites->modules, scope->session, scope->library_count, address);
	if (!wanted.place.symbol && wanted.place.module)
		uftrace_program_complete(sites->modules, &wanted.place, address);
	if (wanted.place.symbol)
		wanted.name = uftrace_symbol_name(sites->modules, wanted.place.module,
						  wanted.place.symbol);
	pthread_mutex_lock(&sites->lock);
	if (!wanted.place.symbol)
		wanted.name = name_of_address(sites, wanted.place.module, address);

	struct site *site = intern(sites, &wanted);
	const bool timeless = wanted.place.mapped || !scope->session->libraries.count;

	remember(sites, scope->session, site_key(address, 0), timeless ? site : NULL);
	if (!timeless && scope->library_count < UINT16_MAX - 1)
		remember(sites, scope->session, site_key(address, scope->library_count + 1), site);
	pthread_mutex_unlock(&sites->lock);
	return site;
}

struct site *uftrace_site_find(struct sites *sites, const struct scope *scope, uint64_t address)
{
	const struct site_slot *slot = NULL;

	if (scope->library_count < UINT16_MAX - 1)
		slot = site_slot_of(scope->session->sites,
				    site_key(address, scope->library_count + 1));
	return slot ? slot->site : resolve(sites, scope, address);
}

struct site *uftrace_site_called_from(struct sites *sites, const struct scope *scope,
				      const struct site *site, uint64_t caller)
{
	caller &= ADDRESS_MASK;

	const struct site *from = site_at(sites, scope, caller);
	const uint64_t words[] = { (uintptr_t)from, caller };
	const uint64_t key = XXH3_64bits(words, sizeof(words));
	struct site wanted = { .name = site->name, .session = site->session, .place = site->place };

	pthread_mutex_lock(&sites->lock);
	wanted.caller = (uint32_t)map_get(&sites->callers, key);
	if (!wanted.caller) {
		wanted.caller = from->name;
		if (from->place.symbol && sites->unnamed_count < LIMIT_UFTRACE_UNNAMED) {
			const char *name = catalog_name(sites->modules->catalog, from->name)->text;

			wanted.caller = add_name(sites, xasprintf("%s+0x%" PRIx64, name,
								  caller - from->place.start));
			map_set(&sites->callers, key, wanted.caller);
		}
	}

	struct site *copy = intern(sites, &wanted);

	pthread_mutex_unlock(&sites->lock);
	return copy;
}

const struct argument_plan *uftrace_site_make_plan(struct sites *sites, struct site *site,
						   enum record_type type)
{
	static const struct argument_plan nothing;

	pthread_mutex_lock(&sites->lock);
	if (!site->plans[type])
		site->plans[type] = site->place.symbol
					    ? uftrace_specs_plan(&sites->specs, site->session,
								 &site->place, type)
					    : &nothing;
	pthread_mutex_unlock(&sites->lock);
	return site->plans[type];
}
