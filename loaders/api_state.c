#include "loaders/api_state.h"

#include <xxhash.h>

#include "lib/sanitize.h"

/* What the allocator and the hash table add to each thing. */
#define OVERHEAD_BYTES 24
#define MOST_TITLE_BYTES 256

struct api_state *api_state_new(void)
{
	struct api_state *state = xcalloc(1, sizeof(*state));

	TAILQ_INIT(&state->objects);
	return state;
}

static void free_item(struct api_item *item)
{
	free(item->title);
	free(item->value);
	free(item);
}

void api_state_free(struct api_state *state)
{
	if (!state)
		return;
	for (struct api_object *object = TAILQ_FIRST(&state->objects), *next_object; object;
	     object = next_object) {
		for (struct api_item *item = TAILQ_FIRST(&object->items), *next; item;
		     item = next) {
			next = TAILQ_NEXT(item, of_owner);
			free_item(item);
		}
		next_object = TAILQ_NEXT(object, of_state);
		free(object);
	}
	map_free(&state->items);
	text_free(&state->scratch);
	free(state->touches.items);
	free(state->doomed.items);
	free(state);
}

static void doom(struct api_state *state, struct api_object *object)
{
	if (!object->is_doomed)
		*ARRAY_ADD(&state->doomed) = object;
	object->is_doomed = true;
}

struct api_object *api_object_new(struct api_state *state, uint8_t kind, uint64_t handle)
{
	struct api_object *object = xmalloc(sizeof(*object));

	*object = (struct api_object){ .id = ++state->last_id,
				       .handle = handle,
				       .created_at = state->now.ordinal,
				       .kind = kind };
	TAILQ_INIT(&object->items);
	TAILQ_INSERT_TAIL(&state->objects, object, of_state);
	state->bytes += sizeof(*object) + OVERHEAD_BYTES;
	doom(state, object);
	return object;
}

struct api_object *api_state_root(struct api_state *state, uint8_t source)
{
	if (!state->roots[source]) {
		/* Asking for it must not change the ids of others. */
		state->roots[source] = api_object_new(state, 0, 0);
		state->roots[source]->id = UINT64_MAX - source;
		state->roots[source]->holders++;
		state->last_id--;
	}
	return state->roots[source];
}

static void free_object(struct api_state *state, struct api_object *object)
{
	for (struct api_item *item = TAILQ_FIRST(&object->items), *next; item; item = next) {
		next = TAILQ_NEXT(item, of_owner);
		api_item_remove(state, item);
	}
	for (struct api_item *item = LIST_FIRST(&object->referrers), *next; item; item = next) {
		next = LIST_NEXT(item, of_link);
		api_item_remove(state, item);
	}
	if (state->watched == object)
		state->watched = NULL;
	TAILQ_REMOVE(&state->objects, object, of_state);
	state->bytes -= sizeof(*object) + OVERHEAD_BYTES;
	free(object);
}

void api_state_settle(struct api_state *state)
{
	while (state->doomed.count) {
		struct api_object *object = state->doomed.items[--state->doomed.count];

		if (object->holders)
			object->is_doomed = false;
		else
			free_object(state, object);
	}
	state->touches.count = 0;
	state->drawn = NULL;
}

void api_state_touch(struct api_state *state, struct api_object *object, enum object_verb verb,
		     const char *argument)
{
	if (state->observed && object && state->touches.count < LIMIT_STATE_HANDLES)
		*ARRAY_ADD(&state->touches) = (struct api_touch){ object, argument, verb };
}

static uint64_t key_of(const struct api_object *owner, const char *name)
{
	return XXH3_64bits(name, strlen(name)) + owner->id * HASH_SPREAD;
}

static struct api_item *item_at(const struct api_state *state, uint64_t key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds integers */
	return (struct api_item *)(uintptr_t)map_get(&state->items, key);
}

struct api_item *api_item_find(const struct api_state *state, const struct api_object *owner,
			       const char *name)
{
	return owner ? item_at(state, key_of(owner, name)) : NULL;
}

struct api_object *api_item_follow(const struct api_state *state, const struct api_object *owner,
				   const char *name)
{
	const struct api_item *item = api_item_find(state, owner, name);

	return item ? item->link : NULL;
}

static size_t item_bytes(const struct api_item *item)
{
	return sizeof(*item) + strlen(item->name) + 4 * (size_t)OVERHEAD_BYTES;
}

struct api_item *api_item_get(struct api_state *state, struct api_object *owner, const char *name)
{
	const uint64_t key = key_of(owner, name);
	struct api_item *item = item_at(state, key);

	if (item)
		return item;

	const size_t size = strlen(name) + 1;

	item = xcalloc(1, sizeof(*item) + size);
	memcpy(item->name, name, size);
	item->owner = owner;
	TAILQ_INSERT_TAIL(&owner->items, item, of_owner);
	map_set(&state->items, key, (uintptr_t)item);
	state->bytes += item_bytes(item);
	return item;
}

void api_item_remove(struct api_state *state, struct api_item *item)
{
	if (!item)
		return;
	api_item_link(state, item, NULL, 0);
	TAILQ_REMOVE(&item->owner->items, item, of_owner);
	map_remove(&state->items, key_of(item->owner, item->name));
	state->bytes -=
		item_bytes(item) + item->value_size + (item->title ? strlen(item->title) : 0);
	free_item(item);
}

void api_item_link(struct api_state *state, struct api_item *item, struct api_object *link,
		   uint8_t flags)
{
	if (item->link) {
		LIST_REMOVE(item, of_link);
		if (!(item->flags & ITEM_WEAK) && !--item->link->holders)
			doom(state, item->link);
	}
	item->link = link;
	item->flags = flags;
	if (link) {
		LIST_INSERT_HEAD(&link->referrers, item, of_link);
		link->holders += !(flags & ITEM_WEAK);
	}
}

void api_item_set(struct api_state *state, struct api_item *item, const void *value, size_t size)
{
	if (size > item->value_size)
		item->value = xrealloc(item->value, size, 1);
	else if (size < item->value_size / 2)
		item->value = xrealloc(item->value, size + 1, 1);
	if (size)
		memcpy(item->value, value, size);
	state->bytes += size - item->value_size;
	item->value_size = (uint32_t)size;
	item->set_by = state->now;
}

void api_item_forget(struct api_state *state, struct api_item *item)
{
	api_item_link(state, item, NULL, ITEM_SHOWN | ITEM_UNKNOWN);
	api_item_set(state, item, NULL, 0);
	item->number = 0;
}

void api_item_set_title(struct api_state *state, struct api_item *item, const char *bytes,
			size_t size)
{
	struct text title = { 0 };

	sanitize_append(&title, bytes, MIN(size, MOST_TITLE_BYTES), SANITIZE_LINE);
	state->bytes += title.length - (item->title ? strlen(item->title) : 0);
	free(item->title);
	item->title = xstrdup(text_terminate(&title));
	text_free(&title);
}

static void save_item(const struct api_item *item, struct text *out)
{
	text_append(out, item->name, strlen(item->name) + 1);
	text_append(out, item->title ? item->title : "", item->title ? strlen(item->title) + 1 : 1);
	text_sized(out, item->value, item->value_size);
	text_varint(out, item->set_by.ordinal);
	text_signed_varint(out, (int64_t)(item->set_by.number - item->set_by.ordinal));
	text_varint(out, item->number);
	text_varint(out, item->link ? item->link->id : 0);
	text_varint(out, item->flags);
}

void api_state_save(const struct api_state *state, struct text *out)
{
	const struct api_object *object;
	const struct api_item *item;

	TAILQ_FOREACH (object, &state->objects, of_state) {
		text_varint(out, object->id);
		text_varint(out, object->handle);
		text_varint(out, object->created_at);
		text_varint(out, (uint64_t)object->kind << 1 | object->deleted);
	}
	text_varint(out, 0);
	text_varint(out, state->last_id);
	TAILQ_FOREACH (object, &state->objects, of_state) {
		TAILQ_FOREACH (item, &object->items, of_owner)
			save_item(item, out);
		text_char(out, 0);
	}
}

static bool is_over(const struct api_state *state, struct reader *saved)
{
	saved->failed |= state->bytes > 2 * (size_t)LIMIT_STATE_BYTES;
	return saved->failed;
}

/* Fills @by_id with the objects' addresses. */
static void load_objects(struct api_state *state, struct reader *saved, struct map *by_id)
{
	for (uint64_t id; (id = reader_varint(saved)) && !is_over(state, saved);) {
		const bool is_root = UINT64_MAX - id < LIMIT_TRACES;
		struct api_object *object =
			is_root ? api_state_root(state, (uint8_t)~id) : api_object_new(state, 0, 0);

		saved->failed |= map_get(by_id, id) != 0;
		map_set(by_id, id, (uintptr_t)object);
		object->id = id;
		object->handle = reader_varint(saved);
		object->created_at = reader_varint(saved);

		const uint64_t kind = reader_varint(saved);

		object->kind = (uint8_t)(kind >> 1);
		object->deleted = kind & 1;
	}
	state->last_id = reader_varint(saved);
}

static void load_item(struct api_state *state, struct reader *saved, const struct map *by_id,
		      struct api_item *item)
{
	const char *title = reader_string(saved);
	const struct reader value = reader_sized(saved);

	if (*title)
		api_item_set_title(state, item, title, strlen(title));
	api_item_set(state, item, value.data, value.size);
	item->set_by.ordinal = reader_varint(saved);
	item->set_by.number = item->set_by.ordinal + (uint64_t)reader_signed_varint(saved);
	item->number = reader_varint(saved);

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds integers */
	struct api_object *link =
		(struct api_object *)(uintptr_t)map_get(by_id, reader_varint(saved));

	api_item_link(state, item, link, (uint8_t)reader_varint(saved));
}

struct api_state *api_state_load(struct reader *saved)
{
	struct api_state *state = api_state_new();
	struct map by_id = { 0 };
	struct api_object *object;

	load_objects(state, saved, &by_id);
	TAILQ_FOREACH (object, &state->objects, of_state) {
		for (const char *name; *(name = reader_string(saved)) && !is_over(state, saved);)
			load_item(state, saved, &by_id, api_item_get(state, object, name));
	}
	map_free(&by_id);
	if (saved->failed) {
		api_state_free(state);
		return NULL;
	}
	api_state_settle(state);
	return state;
}
