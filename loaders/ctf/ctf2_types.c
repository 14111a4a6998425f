/* CTF 2's field classes. */
#include <xxhash.h>

#include "lib/i18n.h"
#include "loaders/ctf/ctf2.h"

enum trait {
	IS_FIXED = 1 << 0,
	IS_SIGNED = 1 << 1,
	IS_STATIC = 1 << 2,
	IS_DYNAMIC = 1 << 3,
	HAS_FLAGS = 1 << 4,
};

static const struct field_class {
	const char *name;
	enum ctf_kind kind;
	uint32_t traits;
} field_classes[] = {
	{ "fixed-length-unsigned-integer", CTF_INTEGER, IS_FIXED },
	{ "fixed-length-signed-integer", CTF_INTEGER, IS_FIXED | IS_SIGNED },
	{ "fixed-length-bit-array", CTF_BITS, IS_FIXED },
	{ "fixed-length-bit-map", CTF_BITS, IS_FIXED | HAS_FLAGS },
	{ "fixed-length-boolean", CTF_BOOLEAN, IS_FIXED },
	{ "fixed-length-floating-point-number", CTF_REAL, IS_FIXED },
	{ "variable-length-unsigned-integer", CTF_VARINT, 0 },
	{ "variable-length-signed-integer", CTF_VARINT, IS_SIGNED },
	{ "null-terminated-string", CTF_STRING, 0 },
	{ "static-length-string", CTF_TEXT, IS_STATIC },
	{ "dynamic-length-string", CTF_TEXT, IS_DYNAMIC },
	{ "static-length-blob", CTF_BLOB, IS_STATIC },
	{ "dynamic-length-blob", CTF_BLOB, IS_DYNAMIC },
	{ "structure", CTF_STRUCT, 0 },
	{ "static-length-array", CTF_ARRAY, IS_STATIC },
	{ "dynamic-length-array", CTF_ARRAY, IS_DYNAMIC },
	{ "optional", CTF_OPTIONAL, 0 },
	{ "variant", CTF_VARIANT, 0 },
};

static void *allocate(struct ctf2 *reader, size_t count, size_t size)
{
	return arena_alloc(&reader->metadata->arena, count * size);
}

static size_t array_length(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* The index in @words of @value, which the property @key has. */
static uint32_t choose(struct ctf2 *reader, const char *key, struct json_object *value,
		       const char *const *words, size_t count)
{
	for (uint32_t i = 0; value && i < count; i++) {
		if (!strcmp(json_object_get_string(value), words[i]))
			return i;
	}
	ctf2_bad_value(reader, key);
	return 0;
}

static uint64_t read_bound(struct ctf2 *reader, const char *key, struct json_object *pair,
			   size_t index)
{
	struct json_object *bound =
		array_length(pair) == 2 ? json_object_array_get_idx(pair, index) : NULL;

	if (!json_object_is_type(bound, json_type_int))
		ctf2_bad_value(reader, key);
	return json_object_get_int64(bound) < 0 ? (uint64_t)json_object_get_int64(bound)
						: json_object_get_uint64(bound);
}

static struct ctf_ranges read_ranges(struct ctf2 *reader, struct json_object *object,
				     const char *key)
{
	struct json_object *pairs = ctf2_get(reader, object, key, json_type_array, CTF2_REQUIRED);
	const size_t count = array_length(pairs);
	struct ctf_range *ranges = allocate(reader, count, sizeof(*ranges));

	for (size_t i = 0; i < count; i++) {
		ranges[i].low = read_bound(reader, key, json_object_array_get_idx(pairs, i), 0);
		ranges[i].high = read_bound(reader, key, json_object_array_get_idx(pairs, i), 1);
	}
	return (struct ctf_ranges){ ranges, (uint32_t)count };
}

static int compare_labels(const void *left, const void *right)
{
	return strcmp(((const struct ctf_label *)left)->name,
		      ((const struct ctf_label *)right)->name);
}

/* JSON objects have no order, so labels get that of their names. */
static void read_labels(struct ctf2 *reader, struct json_object *object, const char *key,
			struct ctf_type *type)
{
	struct json_object *names = ctf2_get(reader, object, key, json_type_object, CTF2_OPTIONAL);
	struct json_object_iter entry;

	if (!names)
		return;

	struct ctf_label *labels =
		allocate(reader, (size_t)json_object_object_length(names), sizeof(*labels));

	json_object_object_foreachC(names, entry)
	{
		struct ctf_label *label = &labels[type->label_count++];

		label->name = arena_strndup(&reader->metadata->arena, entry.key, strlen(entry.key));
		label->ranges = read_ranges(reader, names, entry.key);
	}
	sort_items(labels, type->label_count, sizeof(*labels), compare_labels);
	type->labels = labels;
	type->has_labels = type->label_count;
}

static uint32_t read_roles(struct ctf2 *reader, struct json_object *object)
{
	static const char *const names[] = {
		[CTF_ROLE_MAGIC] = "packet-magic-number",
		[CTF_ROLE_UUID] = "metadata-stream-uuid",
		[CTF_ROLE_STREAM_CLASS] = "data-stream-class-id",
		[CTF_ROLE_STREAM_ID] = "data-stream-id",
		[CTF_ROLE_PACKET_SIZE] = "packet-total-length",
		[CTF_ROLE_CONTENT_SIZE] = "packet-content-length",
		[CTF_ROLE_TIME] = "default-clock-timestamp",
		[CTF_ROLE_END_TIME] = "packet-end-default-clock-timestamp",
		[CTF_ROLE_DISCARDED] = "discarded-event-record-counter-snapshot",
		[CTF_ROLE_SEQUENCE] = "packet-sequence-number",
		[CTF_ROLE_EVENT_CLASS] = "event-record-class-id",
	};
	struct json_object *list =
		ctf2_get(reader, object, "roles", json_type_array, CTF2_OPTIONAL);
	uint32_t roles = 0;

	for (size_t i = 0; i < array_length(list); i++)
		roles |= CTF_ROLE_BIT(choose(reader, "roles", json_object_array_get_idx(list, i),
					     names, COUNT_OF(names)));
	return roles;
}

static const struct ctf_path *read_location(struct ctf2 *reader, struct json_object *object,
					    const char *key)
{
	static const char *const scopes[CTF_SCOPE_COUNT] = {
		"packet-header",
		"packet-context",
		"event-record-header",
		"event-record-common-context",
		"event-record-specific-context",
		"event-record-payload",
	};
	struct json_object *location =
		ctf2_get(reader, object, key, json_type_object, CTF2_REQUIRED);
	struct json_object *origin = json_object_object_get(location, "origin");
	struct json_object *list =
		ctf2_get(reader, location, "path", json_type_array, CTF2_REQUIRED);
	const size_t count = array_length(list);
	struct ctf_path *path = allocate(reader, 1, sizeof(*path));
	const char **names = allocate(reader, count, sizeof(*names));

	for (size_t i = 0; i < count; i++) {
		const char *const name = json_object_get_string(json_object_array_get_idx(list, i));

		if (name)
			names[i] = arena_strndup(&reader->metadata->arena, name, strlen(name));
	}
	if (!count || count > LIMIT_NESTING || !names[count - 1])
		ctf2_bad_value(reader, "path");
	*path = (struct ctf_path){ .names = names,
				   .count = (uint32_t)count,
				   .where = reader->where };
	if (origin) {
		path->origin = CTF_PATH_IN_SCOPE;
		path->scope = choose(reader, "origin", origin, scopes, COUNT_OF(scopes));
	}
	return path;
}

static uint32_t read_alignment(struct ctf2 *reader, struct json_object *object, const char *key)
{
	const uint64_t bits = ctf2_unsigned(reader, object, key, 1);

	if (!ctf_is_alignment(bits))
		ctf2_bad_value(reader, key);
	return (uint32_t)bits;
}

static void read_fixed(struct ctf2 *reader, struct json_object *object, struct ctf_type *type)
{
	static const char *const byte_orders[] = { "little-endian", "big-endian" };
	static const char *const bit_orders[] = { "first-to-last", "last-to-first" };
	const uint64_t bits = ctf2_unsigned(reader, object, "length", 0);
	const uint32_t order = choose(reader, "byte-order",
				      json_object_object_get(object, "byte-order"), byte_orders, 2);
	struct json_object *bit_order = json_object_object_get(object, "bit-order");

	if (type->kind == CTF_REAL && bits != 32 && bits != 64)
		ctf2_fail(reader, _("only floating-point numbers of 32 and 64 bits are supported"));
	if (bits < 1 || bits > 64)
		ctf2_fail(reader, _("an integer needs a size of 1 to 64 bits"));
	type->bits = (uint8_t)bits;
	type->order = order ? CTF_ORDER_BIG : CTF_ORDER_LITTLE;
	type->is_reversed =
		bit_order && choose(reader, "bit-order", bit_order, bit_orders, 2) != order;
	type->alignment = read_alignment(reader, object, "alignment");
}

static void read_integer(struct ctf2 *reader, struct json_object *object, struct ctf_type *type)
{
	const uint64_t base = ctf2_unsigned(reader, object, "preferred-display-base", 10);

	if (base != 2 && base != 8 && base != 10 && base != 16)
		ctf2_bad_value(reader, "preferred-display-base");
	type->base = (uint8_t)base;
	type->roles = read_roles(reader, object) & ~CTF_ROLE_BIT(CTF_ROLE_UUID);
	read_labels(reader, object, "mappings", type);
}

static void read_encoding(struct ctf2 *reader, struct json_object *object, struct ctf_type *type)
{
	static const char *const names[] = { "utf-8", "utf-16be", "utf-16le", "utf-32be",
					     "utf-32le" };
	static const uint8_t units[] = { 1, 2, 2, 4, 4 };
	struct json_object *name = json_object_object_get(object, "encoding");
	const uint32_t index = name ? choose(reader, "encoding", name, names, COUNT_OF(names)) : 0;

	type->unit = units[index];
	type->order = index % 2 ? CTF_ORDER_BIG : CTF_ORDER_LITTLE;
}

static void read_members(struct ctf2 *reader, struct json_object *object, struct ctf_type *type)
{
	const bool is_variant = type->kind == CTF_VARIANT;
	struct json_object *list =
		ctf2_get(reader, object, is_variant ? "options" : "member-classes", json_type_array,
			 is_variant ? CTF2_REQUIRED : CTF2_OPTIONAL);
	struct ctf_member *members = allocate(reader, array_length(list), sizeof(*members));

	type->members = members;
	type->member_count = (uint32_t)array_length(list);
	for (uint32_t i = 0; i < type->member_count; i++) {
		struct json_object *member = json_object_array_get_idx(list, i);

		members[i].name = ctf2_string(reader, member, "name",
					      is_variant ? CTF2_OPTIONAL : CTF2_REQUIRED);
		members[i].type = ctf2_type(reader, member, "field-class", CTF2_REQUIRED);
		if (is_variant)
			members[i].ranges = read_ranges(reader, member, "selector-field-ranges");
	}
}

static void read_content(struct ctf2 *reader, struct json_object *object, struct ctf_type *type)
{
	static const struct ctf_range is_true = { 1, UINT64_MAX };
	const char *const key = type->kind == CTF_ARRAY ? "element-field-class" : "field-class";
	struct ctf_member *member = allocate(reader, 1, sizeof(*member));

	member->type = ctf2_type(reader, object, key, CTF2_REQUIRED);
	member->ranges = json_object_object_get(object, "selector-field-ranges")
				 ? read_ranges(reader, object, "selector-field-ranges")
				 : (struct ctf_ranges){ &is_true, 1 };
	type->members = member;
	type->member_count = 1;
}

static const struct ctf_type *read_class(struct ctf2 *reader, struct json_object *object,
					 const struct field_class *class)
{
	const enum ctf_kind kind = class->kind;
	struct ctf_type *type = allocate(reader, 1, sizeof(*type));

	*type = (struct ctf_type){ .kind = kind,
				   .alignment = kind < CTF_STRUCT ? 8 : 1,
				   .bits = 64,
				   .base = 16,
				   .is_signed = class->traits & IS_SIGNED };
	if (class->traits & IS_FIXED)
		read_fixed(reader, object, type);
	if (class->traits & HAS_FLAGS)
		read_labels(reader, object, "flags", type);
	if (class->traits & IS_STATIC &&
	    ctf2_get(reader, object, "length", json_type_int, CTF2_REQUIRED))
		type->length = ctf2_unsigned(reader, object, "length", 0);
	if (class->traits & IS_DYNAMIC)
		type->path = read_location(reader, object, "length-field-location");
	if (kind == CTF_INTEGER || kind == CTF_VARINT)
		read_integer(reader, object, type);
	if (kind == CTF_STRING || kind == CTF_TEXT)
		read_encoding(reader, object, type);
	if (kind == CTF_BLOB && type->length == CTF_UUID_BYTES)
		type->roles = read_roles(reader, object) & CTF_ROLE_BIT(CTF_ROLE_UUID);
	if (kind == CTF_STRUCT || kind == CTF_ARRAY)
		type->alignment = read_alignment(reader, object, "minimum-alignment");
	if (kind == CTF_VARIANT || kind == CTF_OPTIONAL)
		type->path = read_location(reader, object, "selector-field-location");
	if (kind == CTF_STRUCT || kind == CTF_VARIANT)
		read_members(reader, object, type);
	if (kind == CTF_ARRAY || kind == CTF_OPTIONAL)
		read_content(reader, object, type);
	return type;
}

void ctf2_define_alias(struct ctf2 *reader, const char *name, const struct ctf_type *type)
{
	map_set(&reader->aliases, XXH3_64bits(name, strlen(name)), (uintptr_t)type);
}

static const struct ctf_type *find_alias(struct ctf2 *reader, const char *name)
{
	const uint64_t found = map_get(&reader->aliases, XXH3_64bits(name, strlen(name)));

	if (found)
		return (const struct ctf_type *)(uintptr_t)found;
	ctf2_fail(reader, _("the type '%s' is not declared"), name);
	return &ctf_no_type;
}

const struct ctf_type *ctf2_type(struct ctf2 *reader, struct json_object *parent, const char *key,
				 enum ctf2_need need)
{
	struct json_object *object = json_object_object_get(parent, key);

	if (!object && need == CTF2_OPTIONAL)
		return NULL;
	if (json_object_is_type(object, json_type_string))
		return find_alias(reader, json_object_get_string(object));

	const char *const name = json_object_get_string(json_object_object_get(object, "type"));

	if (!name) {
		ctf2_bad_value(reader, key);
		return &ctf_no_type;
	}
	for (size_t i = 0; i < COUNT_OF(field_classes); i++) {
		if (!strcmp(name, field_classes[i].name))
			return read_class(reader, object, &field_classes[i]);
	}
	ctf2_fail(reader, _("the field class '%s' is unknown"), name);
	return &ctf_no_type;
}
