#include "loaders/ctf/symbols.h"

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/ctf/binaries.h"

#define BUCKET_BITS 19
#define MOST_SITES (1 << (BUCKET_BITS - 1))
#define NEVER INT64_MAX
#define OF_CALLBACKS (UINT64_C(1) << 63)

/* Holds at the times after `from`, up to and including `until`. */
struct region {
	uint64_t space, base, size;
	int64_t from, until;
	int64_t identified; /* when its build id was told, or NEVER */
	uint64_t build_id;
	uint32_t binary;
	uint32_t earlier; /* one more than the index of the one before in its space, or 0 */
	bool is_dumped;
};

/* An address, and its name for a span of time. `version` is odd while the answer is written. */
struct ctf_site {
	uint64_t space, address;
	_Atomic uint32_t version;
	_Atomic int64_t from, until;
	_Atomic uint32_t generation, name;
	const char *_Atomic file;
};

struct ctf_symbols {
	/* Only added to, so that they can be read without the lock. Unused pages cost nothing. */
	_Atomic uint32_t buckets[1 << BUCKET_BITS];
	struct ctf_site sites[MOST_SITES];
	uint32_t site_count;
	_Atomic uint32_t generation; /* of what is known; older answers are void */
	pthread_mutex_t lock;	     /* over the rest, and writes to the sites */
	struct ctf_binaries binaries;
	ARRAY(struct region) regions;
	struct map last_in_space; /* to one more than the region's index */
};

/* A search for an address, and the span of time in which its result holds. */
struct query {
	uint64_t space, address;
	int64_t time, from, until;
	const char *file; /* that holds the address, once find_name() has found one */
};

static uint64_t key_of(struct ctf_space space)
{
	return (space.of_callbacks ? OF_CALLBACKS : 0) | (uint64_t)space.trace << 32 | space.pid;
}

struct ctf_symbols *ctf_symbols_new(struct catalog *catalog, const char *sysroot)
{
	struct ctf_symbols *symbols = xcalloc(1, sizeof(*symbols));

	symbols->generation = 1;
	symbols->binaries.catalog = catalog;
	symbols->binaries.root =
		(struct sysroot){ .folder = sysroot ?: "", .inputs = &catalog->inputs };
	pthread_mutex_init(&symbols->lock, NULL);
	return symbols;
}

static void forget(struct ctf_symbols *symbols)
{
	ctf_binaries_clear(&symbols->binaries);
	map_clear(&symbols->last_in_space);
	symbols->regions.count = 0;
	symbols->generation++;
}

void ctf_symbols_free(struct ctf_symbols *symbols)
{
	if (!symbols)
		return;
	forget(symbols);
	map_free(&symbols->last_in_space);
	free(symbols->regions.items);
	pthread_mutex_destroy(&symbols->lock);
	free(symbols);
}

static struct region *region_at(const struct ctf_symbols *symbols, uint64_t number)
{
	return number ? &symbols->regions.items[number - 1] : NULL;
}

static struct region *last_region(const struct ctf_symbols *symbols, uint64_t space)
{
	return region_at(symbols, map_get(&symbols->last_in_space, space));
}

static void add_region(struct ctf_symbols *symbols, struct region region)
{
	region.earlier = (uint32_t)map_get(&symbols->last_in_space, region.space);
	*ARRAY_ADD(&symbols->regions) = region;
	map_set(&symbols->last_in_space, region.space, symbols->regions.count);
	symbols->generation++;
}

/* The region at @base that began last, at or before @time; or NULL. */
static struct region *region_based_at(const struct ctf_symbols *symbols, uint64_t space,
				      uint64_t base, int64_t time)
{
	struct region *best = NULL;

	for (struct region *region = last_region(symbols, space); region;
	     region = region_at(symbols, region->earlier)) {
		if (region->base == base && region->from <= time &&
		    (!best || region->from > best->from))
			best = region;
	}
	return best;
}

void ctf_symbols_map(struct ctf_symbols *symbols, struct ctf_space space,
		     const struct ctf_mapping *mapping)
{
	pthread_mutex_lock(&symbols->lock);

	const struct region *known =
		region_based_at(symbols, key_of(space), mapping->base, mapping->time);
	const bool is_new = !known || known->from != mapping->time;

	if (is_new && symbols->regions.count == LIMIT_CTF_MAPPINGS)
		catalog_warn(symbols->binaries.catalog,
			     _("more files were loaded than the limit of %d, so functions of later "
			       "ones are not named"),
			     LIMIT_CTF_MAPPINGS);
	else if (is_new)
		add_region(symbols,
			   (struct region){
				   .space = key_of(space),
				   .base = mapping->base,
				   .size = mapping->size,
				   .from = mapping->time,
				   .until = NEVER,
				   .identified = NEVER,
				   .binary = ctf_binaries_add(&symbols->binaries, mapping->name,
							      mapping->name_length),
				   .is_dumped = mapping->is_dumped,
			   });
	pthread_mutex_unlock(&symbols->lock);
}

void ctf_symbols_unmap(struct ctf_symbols *symbols, struct ctf_space space, uint64_t base,
		       int64_t time)
{
	pthread_mutex_lock(&symbols->lock);
	for (struct region *region = last_region(symbols, key_of(space)); region;
	     region = region_at(symbols, region->earlier)) {
		if (region->base == base && region->from < time && time < region->until) {
			region->until = time;
			symbols->generation++;
		}
	}
	pthread_mutex_unlock(&symbols->lock);
}

void ctf_symbols_identify(struct ctf_symbols *symbols, struct ctf_space space, uint64_t base,
			  int64_t time, const uint8_t *build_id, size_t size)
{
	pthread_mutex_lock(&symbols->lock);

	struct region *region = region_based_at(symbols, key_of(space), base, time);

	if (region && time < region->identified) {
		region->identified = time;
		region->build_id = ctf_hash_build_id(build_id, size);
		symbols->generation++;
	}
	pthread_mutex_unlock(&symbols->lock);
}

/* Whether the query's time is after @moment. Its result cannot outlast such a moment. */
static bool is_after(struct query *query, int64_t moment)
{
	if (query->time > moment)
		query->from = MAX(query->from, moment);
	else
		query->until = MIN(query->until, moment);
	return query->time > moment;
}

static bool covers(struct query *query, const struct region *region)
{
	return query->address - region->base < region->size && is_after(query, region->from) &&
	       !is_after(query, region->until);
}

/* With the process unknown, a name is safe only if all that had the address agree on it. */
static const struct region *find_in_any_process(const struct ctf_symbols *symbols,
						struct query *query)
{
	const struct region *found = NULL;
	bool is_disputed = false;

	for (size_t i = 0; i < symbols->regions.count; i++) {
		const struct region *region = &symbols->regions.items[i];

		if (region->space >> 32 != query->space >> 32 || !covers(query, region))
			continue;
		is_disputed |=
			found && (found->binary != region->binary || found->base != region->base);
		found = found && found->from > region->from ? found : region;
	}
	return is_disputed ? NULL : found;
}

static const struct region *find_region(const struct ctf_symbols *symbols, struct query *query)
{
	const struct region *found = NULL;
	bool was_dumped = false;

	if (!symbols->regions.items)
		return NULL;
	if (!(uint32_t)query->space)
		return find_in_any_process(symbols, query);
	for (const struct region *region = last_region(symbols, query->space); region;
	     region = region_at(symbols, region->earlier)) {
		was_dumped |= region->is_dumped && is_after(query, region->from);
		if (covers(query, region) && (!found || region->from > found->from))
			found = region;
	}
	/* A forked child that never listed its files has those of its parent. */
	if (!found && !was_dumped && !(query->space & OF_CALLBACKS))
		return find_in_any_process(symbols, query);
	return found;
}

static uint32_t find_name(struct ctf_symbols *symbols, struct query *query)
{
	struct ctf_binaries *const binaries = &symbols->binaries;
	const struct region *const region = find_region(symbols, query);
	char hex[2 + NUMBER_ROOM] = "0x";
	uint32_t name = 0;

	if (region && !(query->space & OF_CALLBACKS))
		query->file = binaries->all.items[region->binary].path;
	if (region && query->space & OF_CALLBACKS)
		name = catalog_add_string(binaries->catalog,
					  binaries->all.items[region->binary].path);
	else if (region)
		name = ctf_binaries_name(binaries, region->binary, region->base, query->address,
					 is_after(query, region->identified) ? region->build_id
									     : 0);
	return name
		       ?: catalog_add_name(binaries->catalog, hex,
					   (size_t)(put_hex(hex + 2, query->address) - hex));
}

uint32_t ctf_symbols_search(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address,
			    int64_t time)
{
	pthread_mutex_lock(&symbols->lock);

	const uint32_t name = find_name(
		symbols, &(struct query){ key_of(space), address, time, INT64_MIN, NEVER, NULL });

	pthread_mutex_unlock(&symbols->lock);
	return name;
}

/* The number of the site, or 0. Stores the bucket that has it, or that would. */
static ALWAYS_INLINE uint32_t find_site(const struct ctf_symbols *symbols, uint64_t space,
					uint64_t address, size_t *bucket)
{
	for (*bucket = (address + space * HASH_SPREAD) * HASH_SPREAD >> (64 - BUCKET_BITS);;
	     *bucket = (*bucket + 1) % COUNT_OF(symbols->buckets)) {
		const uint32_t number = symbols->buckets[*bucket];

		if (!number || (symbols->sites[number].address == address &&
				symbols->sites[number].space == space))
			return number;
	}
}

static NOINLINE uint32_t add_site(struct ctf_symbols *symbols, uint64_t space, uint64_t address)
{
	size_t bucket;

	pthread_mutex_lock(&symbols->lock);

	uint32_t number = find_site(symbols, space, address, &bucket);

	if (!number && symbols->site_count + 1 < MOST_SITES) {
		number = ++symbols->site_count;
		symbols->sites[number].space = space;
		symbols->sites[number].address = address;
		symbols->buckets[bucket] = number;
	}
	pthread_mutex_unlock(&symbols->lock);
	return number;
}

uint32_t ctf_symbols_site(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address)
{
	size_t bucket;

	return find_site(symbols, key_of(space), address, &bucket)
		       ?: add_site(symbols, key_of(space), address);
}

static NOINLINE uint32_t name_anew(struct ctf_symbols *symbols, struct ctf_site *site, int64_t time)
{
	struct query query = { site->space, site->address, time, INT64_MIN, NEVER, NULL };

	pthread_mutex_lock(&symbols->lock);

	const uint32_t name = find_name(symbols, &query);

	site->version++;
	site->from = query.from;
	site->until = query.until;
	site->generation = symbols->generation;
	site->name = name;
	site->file = query.file;
	site->version++;
	pthread_mutex_unlock(&symbols->lock);
	return name;
}

/* Whether what was read of @site since it had this @version holds at @time. */
static ALWAYS_INLINE bool site_holds(const struct ctf_symbols *symbols, const struct ctf_site *site,
				     uint32_t version, int64_t time)
{
	return site->from < time && time <= site->until &&
	       site->generation == symbols->generation && site->version == version &&
	       !(version & 1);
}

uint32_t ctf_symbols_name(struct ctf_symbols *symbols, uint32_t number, int64_t time)
{
	struct ctf_site *const site = &symbols->sites[number];
	const uint32_t version = site->version;
	const uint32_t name = site->name;

	return LIKELY(site_holds(symbols, site, version, time)) ? name
								: name_anew(symbols, site, time);
}

const char *ctf_symbols_file(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address,
			     int64_t time)
{
	const uint32_t number = ctf_symbols_site(symbols, space, address);
	const struct ctf_site *const site = &symbols->sites[number];
	const uint32_t version = site->version;
	const char *const file = site->file;
	struct query query = { key_of(space), address, time, INT64_MIN, NEVER, NULL };

	if (number && site_holds(symbols, site, version, time))
		return file;
	pthread_mutex_lock(&symbols->lock);
	find_name(symbols, &query);
	pthread_mutex_unlock(&symbols->lock);
	return query.file;
}

bool ctf_symbols_locate(struct ctf_symbols *symbols, struct ctf_space space, uint64_t address,
			int64_t time, struct text *path, uint32_t *line)
{
	struct query query = { key_of(space), address, time, INT64_MIN, NEVER, NULL };

	pthread_mutex_lock(&symbols->lock);

	const struct region *const region =
		space.of_callbacks ? NULL : find_region(symbols, &query);
	const bool found =
		region &&
		ctf_binaries_locate(&symbols->binaries, region->binary, region->base, address,
				    time > region->identified ? region->build_id : 0, path, line);

	pthread_mutex_unlock(&symbols->lock);
	return found;
}

void ctf_symbols_save(struct ctf_symbols *symbols, struct text *out)
{
	pthread_mutex_lock(&symbols->lock);
	ctf_binaries_save(&symbols->binaries, out);
	text_varint(out, symbols->regions.count);
	for (size_t i = 0; i < symbols->regions.count; i++) {
		const struct region *region = &symbols->regions.items[i];

		text_varint(out, region->space);
		text_varint(out, region->base);
		text_varint(out, region->size);
		text_signed_varint(out, region->from);
		text_signed_varint(out, region->until);
		text_signed_varint(out, region->identified);
		text_varint(out, region->build_id);
		text_varint(out, (uint64_t)region->binary << 1 | region->is_dumped);
	}
	pthread_mutex_unlock(&symbols->lock);
}

static bool load_regions(struct ctf_symbols *symbols, struct reader *saved)
{
	const uint64_t count = reader_varint(saved);

	for (uint64_t i = 0; i < MIN(count, LIMIT_CTF_MAPPINGS); i++) {
		struct region region = { .space = reader_varint(saved) };

		region.base = reader_varint(saved);
		region.size = reader_varint(saved);
		region.from = reader_signed_varint(saved);
		region.until = reader_signed_varint(saved);
		region.identified = reader_signed_varint(saved);
		region.build_id = reader_varint(saved);

		const uint64_t last = reader_varint(saved);

		if (saved->failed || last >> 1 >= symbols->binaries.all.count)
			return false;
		region.binary = (uint32_t)(last >> 1);
		region.is_dumped = last & 1;
		add_region(symbols, region);
	}
	return !saved->failed;
}

bool ctf_symbols_load(struct ctf_symbols *symbols, struct reader *saved)
{
	pthread_mutex_lock(&symbols->lock);
	forget(symbols);

	const bool is_valid =
		ctf_binaries_load(&symbols->binaries, saved) && load_regions(symbols, saved);

	if (!is_valid)
		forget(symbols);
	pthread_mutex_unlock(&symbols->lock);
	return is_valid;
}
