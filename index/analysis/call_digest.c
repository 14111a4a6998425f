#include "index/analysis/call_digest.h"

#include <xxhash.h>

#include "lib/bisect.h"
#include "loaders/api_state.h"

#define WINDOW_FIELDS (4 * ALIGN_WINDOW_CALLS)
#define MOST_FIELD_NAMES 65536
#define CALLS_AFTER_CREATION 6
#define BLOB_PART_BYTES 65536
/* Below this a pointer is an offset, or NULL. */
#define LEAST_ADDRESS 65536
#define ANY_ADDRESS UINT64_C(0xadd7e55add7e55)
#define PAIRED_HANDLE (UINT64_C(1) << 63)

struct call_digester {
	struct field_sink sink;
	struct call_reader *reader;
	struct trace *trace;
	const struct event *event;
	uint64_t ordinal;
	uint64_t whole, field;
	uint32_t depth, name, field_count;
	enum argument_role role;
	uint8_t kind;
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash + value + 1) * HASH_SPREAD;
	hash ^= hash >> 32;
	return hash * HASH_SPREAD ^ hash >> 29;
}

uint64_t handle_key(uint32_t kind, uint64_t handle)
{
	return handle ^ (uint64_t)kind << 56;
}

static int compare_pairs(const void *a, const void *b)
{
	const struct handle_pair *left = a, *right = b;

	return left->key != right->key ? COMPARE(left->key, right->key)
				       : COMPARE(left->ordinal, right->ordinal);
}

void call_reader_sort_pairs(struct call_reader *reader)
{
	sort_items(reader->pairs.items, reader->pairs.count, sizeof(*reader->pairs.items),
		   compare_pairs);
}

/* A format with a model types its pointers. Elsewhere they are known by where they point. */
static bool is_address(const struct call_digester *digester, const struct value *value)
{
	if (digester->trace->loader->model)
		return value->flags & VALUE_HEX && value->integer >= LEAST_ADDRESS && value->type &&
		       !strcmp(value->type, "pointer");
	return value->flags & VALUE_HEX && value->integer >> 32 && !(value->integer >> 47);
}

static void add_field(struct call_digester *digester, uint64_t value, uint32_t name)
{
	*ARRAY_ADD(&digester->reader->fields) = (struct field_digest){ value, name };
	digester->field_count++;
}

static uint64_t digest_handle(struct call_digester *digester, const struct value *value)
{
	const struct call_reader *reader = digester->reader;

	if (reader->mode == HANDLES_BY_NUMBER || !value->integer)
		return value->integer;
	if (reader->mode == HANDLES_TO_LEARN && digester->role == ARGUMENT_NEW_HANDLE &&
	    digester->field_count < LIMIT_STATE_HANDLES)
		add_field(digester, value->integer, digester->kind);
	if (reader->mode == HANDLES_TO_LEARN || reader->unpaired_kinds >> digester->kind % 64 & 1)
		return ANY_ADDRESS;

	const struct handle_pair *pairs = reader->pairs.items;
	const struct handle_pair wanted = { handle_key(digester->kind, value->integer),
					    digester->ordinal, 0 };
	const size_t after =
		BISECT(at, reader->pairs.count, compare_pairs(&pairs[at], &wanted) <= 0);

	if (after && pairs[after - 1].key == wanted.key)
		return pairs[after - 1].old ^ PAIRED_HANDLE;
	return is_address(digester, value) ? ANY_ADDRESS : value->integer;
}

static uint64_t digest_bytes(const struct call_digester *digester, const struct value *value)
{
	uint8_t part[BLOB_PART_BYTES];
	uint64_t hash = value->size;

	for (uint64_t done = 0, size = 1; done < value->size && size; done += size) {
		size = value->bytes ? MIN(value->size - done, sizeof(part))
				    : value_read(digester->trace, value, done, part, sizeof(part));
		hash = mix(hash,
			   XXH3_64bits(value->bytes ? (const uint8_t *)value->bytes + done : part,
				       size));
	}
	return hash;
}

static uint64_t digest_of(struct call_digester *digester, const struct value *value)
{
	const double real = value->real + 0.0; /* -0 is 0 */
	uint64_t bits;

	switch (value->kind) {
	case VALUE_REAL:
		memcpy(&bits, &real, sizeof(bits));
		return bits;
	case VALUE_STRING:
	case VALUE_BLOB:
		return digest_bytes(digester, value);
	case VALUE_STRUCT:
	case VALUE_ARRAY:
		return value->size;
	case VALUE_UNSIGNED:
		if (value->label)
			return XXH3_64bits(value->label, value->label_length);
		if (digester->role == ARGUMENT_HANDLE || digester->role == ARGUMENT_NEW_HANDLE)
			return digest_handle(digester, value);
		return digester->role == ARGUMENT_PLAIN && is_address(digester, value)
			       ? ANY_ADDRESS
			       : value->integer;
	default:
		return value->integer;
	}
}

static uint32_t place_of_name(struct digest_names *names, const char *name)
{
	const uint64_t hash = XXH3_64bits(name, strlen(name));
	const uint64_t found = map_get(&names->places, hash);

	if (found)
		return (uint32_t)found - 1;
	if (names->list.count < MOST_FIELD_NAMES) {
		char *copy = xstrdup(names->list.count + 1 < MOST_FIELD_NAMES ? name : "?");

		*ARRAY_ADD(&names->list) = copy;
		map_set(&names->places, hash, names->list.count);
	}
	return (uint32_t)names->list.count - 1;
}

static void start_field(struct call_digester *digester, const char *name)
{
	const struct api_model *model = digester->trace->loader->model;
	struct map *roles = &digester->reader->roles;

	digester->name = place_of_name(digester->reader->names, name);
	digester->field = 0;
	if (!model)
		return;

	const uint64_t key = ((uint64_t)digester->event->source << 24 | digester->event->type)
				     << 32 |
			     digester->name;
	uint64_t found = map_get(roles, key);

	if (!found) {
		const struct argument_meaning meaning =
			model->argument(digester->trace, digester->event, name);

		found = ((uint64_t)meaning.role + 1) << 8 | meaning.kind;
		if (!meaning.varies)
			map_set(roles, key, found);
	}
	digester->role = (enum argument_role)((found >> 8) - 1);
	digester->kind = (uint8_t)found;
}

static void end_field(struct call_digester *digester)
{
	if (digester->role == ARGUMENT_IGNORED)
		return;
	digester->whole = mix(digester->whole, digester->field + digester->name);
	if (digester->reader->mode != HANDLES_TO_LEARN)
		add_field(digester, digester->field, digester->name);
}

static void take_value(struct field_sink *sink, const struct value *value)
{
	struct call_digester *digester = CONTAINER_OF(sink, struct call_digester, sink);

	if (!digester->depth)
		start_field(digester, value->name ? value->name : "");
	digester->field = mix(digester->field, digest_of(digester, value));
	digester->depth += value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
	if (!digester->depth)
		end_field(digester);
}

static void close_value(struct field_sink *sink)
{
	struct call_digester *digester = CONTAINER_OF(sink, struct call_digester, sink);

	if (digester->depth && !--digester->depth)
		end_field(digester);
}

/* Ids differ between catalogs, so a name counts by its text. */
static uint64_t hash_of_name(struct call_reader *reader, uint32_t id)
{
	uint64_t hash = map_get(&reader->name_hashes, id);

	if (!hash) {
		const struct name *name =
			catalog_name(index_set(reader->events.index)->catalog, id);

		hash = XXH3_64bits(name->text, name->length) | 1;
		map_set(&reader->name_hashes, id, hash);
	}
	return hash;
}

static const struct event *exit_of(struct call_reader *reader, const struct slice *slice, size_t at)
{
	const uint32_t partner = slice->partners.items[at];

	if (slice->events.items[at].flags & (EVENT_WHOLE_CALL | EVENT_UNPAIRED))
		return NULL;
	if (partner != PARTNER_NONE)
		return &slice->events.items[partner];
	return event_at(&reader->partners, find_partner(&reader->partners, slice->first + at));
}

static void add_call(struct call_reader *reader, const struct slice *slice, size_t at)
{
	const struct trace_set *set = index_set(reader->events.index);
	const struct event *event = &slice->events.items[at], *exit = exit_of(reader, slice, at);
	const bool is_whole = event->flags & EVENT_WHOLE_CALL;
	const uint32_t name = is_whole ? event->name : event->function;
	const uint64_t function = mix(hash_of_name(reader, name), is_whole ? 0 : event->depth);
	struct call_digester digester = { .sink = { take_value, close_value },
					  .reader = reader,
					  .trace = event_trace(set, event),
					  .event = event,
					  .ordinal = slice->first + at,
					  .whole = function };

	event_fields(set, event, &digester.sink);
	if (exit && exit->source == event->source)
		event_fields(set, exit, &digester.sink);
	if (reader->mode == HANDLES_TO_LEARN && reader->calls_to_follow < CALLS_AFTER_CREATION) {
		struct call_key *creation = &reader->keys.items[MAX(reader->keys.count, 1) - 1];

		creation->whole = mix(creation->whole, digester.whole);
		reader->fields.count -= digester.field_count;
		return;
	}
	*ARRAY_ADD(&reader->keys) = (struct call_key){ function, digester.whole };
	*ARRAY_ADD(&reader->places) =
		(struct call_place){ digester.ordinal, event_number(set, event, digester.ordinal),
				     name, digester.field_count };
}

static bool wants_call(struct call_reader *reader, const struct event *event)
{
	struct trace *trace = event_trace(index_set(reader->events.index), event);

	reader->saw_loss |= event->kind == EVENT_LOST;
	if (event->task != reader->task || !trace || event->flags & EVENT_WAIT ||
	    (event->kind != EVENT_ENTER && !(event->flags & EVENT_WHOLE_CALL)))
		return false;
	if (reader->mode != HANDLES_TO_LEARN)
		return true;
	if (trace->loader->model && trace->loader->model->creates_objects(trace, event))
		reader->calls_to_follow = CALLS_AFTER_CREATION + 1;
	return reader->calls_to_follow && reader->calls_to_follow--;
}

static bool is_full(const struct call_reader *reader, size_t share)
{
	return (reader->keys.count - reader->first) * share >= ALIGN_WINDOW_CALLS ||
	       (reader->fields.count - reader->first_field) * share >= (size_t)WINDOW_FIELDS;
}

static void read_slice(struct call_reader *reader)
{
	reader->next = find_in_task(&reader->events, reader->task, UINT32_MAX, reader->next,
				    reader->end, false);
	if (reader->next == ORDINAL_NONE || !event_at(&reader->events, reader->next)) {
		reader->next = reader->end;
		return;
	}

	const struct slice *slice = reader->events.slice;
	const size_t end = slice_offset(slice, reader->end);
	size_t at = slice_offset(slice, reader->next);

	if (reader->matcher && reader->selected_slice != reader->events.slice_number) {
		ARRAY_RESERVE(&reader->selected, slice->events.count);
		matcher_select(reader->matcher, slice, at, end, reader->selected.items);
		reader->selected_slice = reader->events.slice_number;
	}
	for (; at < end && !is_full(reader, 1); at++) {
		if (wants_call(reader, &slice->events.items[at]) &&
		    (!reader->matcher || reader->selected.items[at]))
			add_call(reader, slice, at);
	}
	reader->next = slice->first + at;
}

#define DROP_FIRST(array, number)                                                                  \
	memmove((array)->items, (array)->items + (number),                                         \
		((array)->count -= (number)) * sizeof(*(array)->items))

struct align_window call_reader_window(struct call_reader *reader, const struct job *job)
{
	if (!is_full(reader, 2) && reader->next < reader->end) {
		DROP_FIRST(&reader->keys, reader->first);
		DROP_FIRST(&reader->places, reader->first);
		DROP_FIRST(&reader->fields, reader->first_field);
		reader->first = reader->first_field = 0;
		while (!is_full(reader, 1) && reader->next < reader->end && !job_cancelled(job))
			read_slice(reader);
	}
	return (struct align_window){ reader->keys.items + reader->first,
				      (uint32_t)(reader->keys.count - reader->first),
				      reader->next >= reader->end };
}

void call_reader_open(struct call_reader *reader, struct index *index)
{
	reader->events.index = reader->partners.index = index;
	event_reader_bypass_cache(&reader->events);
	event_reader_bypass_cache(&reader->partners);
	ARRAY_RESERVE(&reader->keys, 1);
	ARRAY_RESERVE(&reader->places, 1);
	ARRAY_RESERVE(&reader->fields, 1);
}

static void drop_matcher(struct call_reader *reader)
{
	if (reader->matcher)
		matcher_free(reader->matcher);
	reader->matcher = NULL;
}

void call_reader_start(struct call_reader *reader, uint32_t task, uint64_t from, uint64_t to,
		       const struct filter *filter)
{
	struct index *index = reader->events.index;

	drop_matcher(reader);
	if (filter && filter_tests_events(filter))
		reader->matcher = matcher_new(filter, index_set(index), index);
	reader->keys.count = reader->places.count = reader->fields.count = 0;
	reader->first = reader->first_field = reader->calls_to_follow = 0;
	reader->selected_slice = SLICE_NONE;
	reader->task = task;
	reader->next = from;
	reader->end = task == TASK_NONE ? from : to;
}

void call_reader_free(struct call_reader *reader)
{
	drop_matcher(reader);
	event_reader_free(&reader->events);
	event_reader_free(&reader->partners);
	free(reader->pairs.items);
	free(reader->keys.items);
	free(reader->places.items);
	free(reader->fields.items);
	free(reader->selected.items);
	map_free(&reader->roles);
	map_free(&reader->name_hashes);
}

void digest_names_free(struct digest_names *names)
{
	for (size_t i = 0; i < names->list.count; i++)
		free(names->list.items[i]);
	free(names->list.items);
	map_free(&names->places);
}
