/*
 * Things are shared by their bytes, innermost first, so that equal ones point at the same parts.
 * Bytes of padding that differ only make a needless copy.
 */
#include "loaders/ctf/pool.h"

#include <xxhash.h>

struct sharing {
	struct ctf_pool *pool;
	struct map types; /* by the address of one of the metadata's: its place in the pool */
	uint32_t depth;
	bool is_partial; /* some type nests too deep to follow, and stays where it is */
};

static const void *share(struct ctf_pool *pool, const void *bytes, size_t size)
{
	if (!bytes)
		return NULL;

	struct id_search search = { .hash = (uint32_t)XXH3_64bits(bytes, size) };

	while (id_table_next(&pool->places, &search)) {
		const struct span item = pool->items.items[search.id];

		if (item.length == size && !memcmp(item.data, bytes, size))
			return item.data;
	}

	const void *copy = ctf_keep(&pool->arena, bytes, 1, size);

	id_table_add(&pool->places, search.hash, (uint32_t)pool->items.count);
	*ARRAY_ADD(&pool->items) = (struct span){ copy, size };
	return copy;
}

/* The same for @bytes that were allocated, which it frees. */
static const void *share_and_free(struct ctf_pool *pool, void *bytes, size_t size)
{
	const void *shared = share(pool, bytes, size);

	free(bytes);
	return shared;
}

static const char *share_string(struct ctf_pool *pool, const char *string)
{
	return string ? share(pool, string, strlen(string) + 1) : NULL;
}

static void share_ranges(struct ctf_pool *pool, struct ctf_ranges *to, struct ctf_ranges from)
{
	to->items = share(pool, from.items, from.count * sizeof(*from.items));
	to->count = from.count;
}

static const struct ctf_label *share_labels(struct ctf_pool *pool, const struct ctf_type *type)
{
	if (!type->labels)
		return NULL;

	struct ctf_label *labels = xcalloc(type->label_count, sizeof(*labels));

	for (uint32_t i = 0; i < type->label_count; i++) {
		labels[i].name = share_string(pool, type->labels[i].name);
		share_ranges(pool, &labels[i].ranges, type->labels[i].ranges);
	}
	return share_and_free(pool, labels, type->label_count * sizeof(*labels));
}

static const struct ctf_path *share_path(struct ctf_pool *pool, const struct ctf_path *path)
{
	if (!path)
		return NULL;

	struct ctf_path *copy = xcalloc(1, sizeof(*copy));
	const char **names = xcalloc(path->count, sizeof(*names));

	for (uint32_t i = 0; i < path->count; i++)
		names[i] = share_string(pool, path->names[i]);
	copy->origin = path->origin;
	copy->scope = path->scope;
	copy->names = share_and_free(pool, (void *)names, path->count * sizeof(*names));
	copy->count = path->count;
	copy->where = path->where;
	return share_and_free(pool, copy, sizeof(*copy));
}

static const struct ctf_type *share_type(struct sharing *sharing, const struct ctf_type *type);

static const struct ctf_member *share_members(struct sharing *sharing, const struct ctf_type *type)
{
	if (!type->members)
		return NULL;

	struct ctf_member *members = xcalloc(type->member_count, sizeof(*members));

	sharing->depth++;
	for (uint32_t i = 0; i < type->member_count; i++) {
		members[i].name = share_string(sharing->pool, type->members[i].name);
		members[i].type = share_type(sharing, type->members[i].type);
		share_ranges(sharing->pool, &members[i].ranges, type->members[i].ranges);
	}
	sharing->depth--;
	return share_and_free(sharing->pool, members, type->member_count * sizeof(*members));
}

static const struct ctf_type *share_type(struct sharing *sharing, const struct ctf_type *type)
{
	sharing->is_partial |= sharing->depth > LIMIT_NESTING;
	if (!type || sharing->depth > LIMIT_NESTING)
		return type;

	const uint64_t known = map_get(&sharing->types, (uintptr_t)type);

	if (known)
		return (const struct ctf_type *)(uintptr_t)known;

	struct ctf_type copy;

	memcpy(&copy, type, sizeof(copy));
	copy.clock = share_string(sharing->pool, type->clock);
	copy.labels = share_labels(sharing->pool, type);
	copy.members = share_members(sharing, type);
	copy.path = share_path(sharing->pool, type->path);

	const struct ctf_type *shared = share(sharing->pool, &copy, sizeof(copy));

	map_set(&sharing->types, (uintptr_t)type, (uintptr_t)shared);
	return shared;
}

static void share_classes(struct sharing *sharing, struct ctf_metadata *metadata)
{
	metadata->packet_header = share_type(sharing, metadata->packet_header);
	for (size_t i = 0; i < metadata->streams.count; i++) {
		struct ctf_stream_class *stream = &metadata->streams.items[i];

		stream->packet_context = share_type(sharing, stream->packet_context);
		stream->event_header = share_type(sharing, stream->event_header);
		stream->common_context = share_type(sharing, stream->common_context);
		stream->clock_name = share_string(sharing->pool, stream->clock_name);
	}
	for (size_t i = 0; i < metadata->events.count; i++) {
		struct ctf_event_class *event = &metadata->events.items[i];

		event->name = share_string(sharing->pool, event->name);
		event->context = share_type(sharing, event->context);
		event->payload = share_type(sharing, event->payload);
	}
}

void ctf_pool_take(struct ctf_pool *pool, struct ctf_metadata *metadata)
{
	struct sharing sharing = { .pool = pool };

	share_classes(&sharing, metadata);
	map_free(&sharing.types);
	metadata->path = share_string(pool, metadata->path);
	metadata->uid = share_string(pool, metadata->uid);
	for (size_t i = 0; i < metadata->environment.count; i++) {
		struct ctf_setting *setting = &metadata->environment.items[i];

		setting->key = share_string(pool, setting->key);
		setting->text = share_string(pool, setting->text);
	}
	for (size_t i = 0; i < metadata->clocks.count; i++)
		metadata->clocks.items[i].name = share_string(pool, metadata->clocks.items[i].name);
	if (!sharing.is_partial)
		arena_free(&metadata->arena);
}

void ctf_pool_free(struct ctf_pool *pool)
{
	arena_free(&pool->arena);
	free(pool->items.items);
	id_table_free(&pool->places);
}
