#include "loaders/ctf/layout.h"

#include "lib/i18n.h"

/* Plans spell out a name wherever its type is used, so a long one counts as several fields. */
#define NAME_BYTES_PER_FIELD 64

struct layout_builder {
	struct ctf_workshop *workshop;
	const struct ctf_metadata *metadata;
	struct ctf_layout *layout;
	struct ctf_where where;
	struct error *error;
	enum ctf_scope scope;
	ARRAY(struct ctf_field *) fields;  /* all so far */
	ARRAY(struct ctf_field *) targets; /* what the path at hand can stand for */
	struct ctf_field *open[LIMIT_NESTING];
	uint32_t depth;
};

struct ctf_field *ctf_member_named(const struct ctf_field *scope, const char *name)
{
	for (uint32_t i = 0; scope && i < scope->child_count; i++) {
		if (!strcmp(scope->children[i].name, name))
			return &scope->children[i];
	}
	return NULL;
}

uint32_t ctf_roles_within(const struct ctf_field *field)
{
	uint32_t roles = field ? field->roles : 0;

	for (uint32_t i = 0; field && i < field->child_count; i++)
		roles |= ctf_roles_within(&field->children[i]);
	return roles;
}

/* TSDL lets a name start with an underscore to keep it from being a keyword. */
static const char *shown_name(const struct layout_builder *builder, const char *written)
{
	if (!written)
		return "";
	return written + (builder->metadata->version == 1 && *written == '_');
}

static void fail_at_path(struct layout_builder *builder, const struct ctf_path *path,
			 const char *cause)
{
	if (!builder->error)
		builder->error = ctf_error(builder->metadata, path->where, "'%s': %s",
					   path->names[path->count - 1], cause);
}

static struct ctf_field *find_child(const struct layout_builder *builder,
				    const struct ctf_field *parent, const char *name)
{
	for (uint32_t i = 0; name && i < parent->child_count; i++) {
		if (parent->children[i].written && !strcmp(parent->children[i].written, name))
			return &parent->children[i];
	}
	return name ? ctf_member_named(parent, shown_name(builder, name)) : NULL;
}

/* Adds to the targets what @names lead to from @field. */
static void follow(struct layout_builder *builder, struct ctf_field *field,
		   const char *const *names, uint32_t count)
{
	if (!field)
		return;
	if (field->kind < CTF_STRUCT) {
		if (!count && field->kind <= CTF_VARINT && field->kind != CTF_REAL)
			*ARRAY_ADD(&builder->targets) = field;
	} else if (field->kind == CTF_STRUCT ||
		   (count && field->kind == CTF_VARIANT && builder->metadata->version == 1 &&
		    find_child(builder, field, *names))) {
		if (count)
			follow(builder, find_child(builder, field, *names), names + 1, count - 1);
	} else if (field->is_open) {
		if (field->child_count)
			follow(builder, &field->children[field->child_count - 1], names, count);
	} else if (field->kind != CTF_ARRAY) {
		for (uint32_t i = 0; i < field->child_count; i++)
			follow(builder, &field->children[i], names, count);
	}
}

static void follow_in_scope(struct layout_builder *builder, enum ctf_scope scope,
			    const struct ctf_path *path)
{
	follow(builder, builder->layout->scopes[scope], path->names, path->count);
	if (!builder->targets.count)
		return;
	if (builder->scope == CTF_EVENT_HEADER && scope < CTF_EVENT_HEADER)
		builder->layout->header_looks_back = true;
	if (builder->scope > CTF_EVENT_HEADER && scope <= CTF_EVENT_HEADER)
		builder->layout->body_looks_back = true;
}

/* A name and a step up after it cancel. Returns how many steps up remain, all at the front. */
static uint32_t simplify(struct ctf_path *path, const char **room)
{
	uint32_t ups = 0, count = 0;

	for (uint32_t i = 0; i < path->count; i++) {
		if (path->names[i])
			room[count++] = path->names[i];
		else if (count)
			count--;
		else
			ups++;
	}
	path->names = room;
	path->count = count;
	return ups;
}

static void find_targets(struct layout_builder *builder, struct ctf_path path)
{
	const bool searches_outward = builder->metadata->version == 1;
	const char *names[LIMIT_NESTING];
	uint32_t ups = simplify(&path, names);

	builder->targets.count = 0;
	if (path.origin == CTF_PATH_IN_SCOPE) {
		if (!ups)
			follow_in_scope(builder, path.scope, &path);
		return;
	}
	for (uint32_t depth = builder->depth; depth--;) {
		if (builder->open[depth]->kind != CTF_STRUCT || (ups && ups--))
			continue;
		follow(builder, builder->open[depth], path.names, path.count);
		if (builder->targets.count || !searches_outward)
			return;
	}
	for (uint32_t scope = builder->scope;
	     searches_outward && !builder->targets.count && scope--;)
		follow_in_scope(builder, scope, &path);
}

/* The options of a variant can each hold the field that a path names: they then share a slot. */
static uint16_t share_slot(struct layout_builder *builder, const struct ctf_path *path)
{
	uint16_t slot = builder->targets.items[0]->slot;

	if (!slot && builder->layout->slot_count == LIMIT_CTF_REFERENCES) {
		fail_at_path(builder, path, _("more fields give a length or a tag than the limit"));
		return 0;
	}
	if (!slot)
		slot = (uint16_t)builder->layout->slot_count++;
	for (size_t i = 0; i < builder->targets.count; i++) {
		const uint16_t old = builder->targets.items[i]->slot;

		builder->targets.items[i]->slot = slot;
		for (size_t j = 0; old && old != slot && j < builder->fields.count; j++) {
			struct ctf_field *field = builder->fields.items[j];

			field->slot = field->slot == old ? slot : field->slot;
			field->source = field->source == old ? slot : field->source;
		}
	}
	return slot;
}

/* Ties @field to what its type's path names, and returns that field; or NULL. */
static const struct ctf_field *tie(struct layout_builder *builder, struct ctf_field *field)
{
	const struct ctf_path *const path = field->type->path;

	if (path->origin == CTF_PATH_IN_ENVIRONMENT && field->kind == CTF_ARRAY) {
		const struct ctf_setting *setting = ctf_setting(builder->metadata, path->names[1]);

		if (setting && !setting->text && setting->number >= 0) {
			field->length = (uint64_t)setting->number;
			return NULL;
		}
	}
	find_targets(builder, *path);
	if (!builder->targets.count) {
		fail_at_path(builder, path, _("no earlier integer field has this name"));
		return NULL;
	}
	field->source = share_slot(builder, path);
	return builder->targets.items[0];
}

/* In TSDL an option is selected by the label of the same name. */
static struct ctf_ranges ranges_of_label(const struct layout_builder *builder,
					 const struct ctf_type *tag, const struct ctf_field *option)
{
	for (uint32_t i = 0; i < tag->label_count; i++) {
		if (!strcmp(tag->labels[i].name, option->written))
			return tag->labels[i].ranges;
	}
	for (uint32_t i = 0; i < tag->label_count; i++) {
		if (!strcmp(shown_name(builder, tag->labels[i].name), option->name))
			return tag->labels[i].ranges;
	}
	return (struct ctf_ranges){ 0 };
}

static uint32_t roles_by_name(const struct layout_builder *builder, const struct ctf_field *field)
{
	static const struct {
		const char *name;
		enum ctf_scope scope;
		enum ctf_role role;
	} names[] = {
		{ "magic", CTF_PACKET_HEADER, CTF_ROLE_MAGIC },
		{ "stream_id", CTF_PACKET_HEADER, CTF_ROLE_STREAM_CLASS },
		{ "stream_instance_id", CTF_PACKET_HEADER, CTF_ROLE_STREAM_ID },
		{ "packet_size", CTF_PACKET_CONTEXT, CTF_ROLE_PACKET_SIZE },
		{ "content_size", CTF_PACKET_CONTEXT, CTF_ROLE_CONTENT_SIZE },
		{ "timestamp_begin", CTF_PACKET_CONTEXT, CTF_ROLE_TIME },
		{ "timestamp_end", CTF_PACKET_CONTEXT, CTF_ROLE_END_TIME },
		{ "events_discarded", CTF_PACKET_CONTEXT, CTF_ROLE_DISCARDED },
		{ "packet_seq_num", CTF_PACKET_CONTEXT, CTF_ROLE_SEQUENCE },
		{ "cpu_id", CTF_PACKET_CONTEXT, CTF_ROLE_CPU },
		{ "compression_scheme", CTF_PACKET_CONTEXT, CTF_ROLE_COMPRESSION },
		{ "encryption_scheme", CTF_PACKET_CONTEXT, CTF_ROLE_ENCRYPTION },
		{ "checksum_scheme", CTF_PACKET_CONTEXT, CTF_ROLE_CHECKSUM },
		{ "id", CTF_EVENT_HEADER, CTF_ROLE_EVENT_CLASS },
		{ "timestamp", CTF_EVENT_HEADER, CTF_ROLE_TIME },
	};

	if (builder->scope == CTF_EVENT_HEADER && field->type->clock)
		return CTF_ROLE_BIT(CTF_ROLE_TIME);
	if (builder->scope != CTF_EVENT_HEADER && builder->depth != 1)
		return 0;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (names[i].scope == builder->scope && !strcmp(names[i].name, field->name) &&
		    (builder->metadata->version == 1 || names[i].role == CTF_ROLE_CPU))
			return CTF_ROLE_BIT(names[i].role);
	}
	return 0;
}

static void settle_roles(struct layout_builder *builder, struct ctf_field *field)
{
	if (builder->scope > CTF_EVENT_HEADER)
		return;
	field->roles = field->type->roles;
	if (ctf_is_integer(field))
		field->roles |= roles_by_name(builder, field);
	if (builder->scope == CTF_PACKET_HEADER && field->stride == 8 && !field->source &&
	    field->length == CTF_UUID_BYTES && field->alignment >= 8 &&
	    builder->metadata->version == 1 && !strcmp(field->name, "uuid"))
		field->roles |= CTF_ROLE_BIT(CTF_ROLE_UUID);
	if (field->roles && field->type->clock && !builder->layout->clock_name)
		builder->layout->clock_name = field->type->clock;
}

static void settle_array(struct ctf_field *array)
{
	const struct ctf_field *element = array->children;

	if (element->kind >= CTF_VARINT || element->roles ||
	    element->number.bits % element->alignment)
		return;
	array->stride = element->number.bits;
	if (element->unit && element->number.bits == 8 && element->alignment == 8) {
		array->kind = CTF_TEXT;
		array->unit = 1;
	}
}

static void build(struct layout_builder *builder, struct ctf_field *field,
		  const struct ctf_member *member);

static void build_children(struct layout_builder *builder, struct ctf_field *field,
			   const struct ctf_field *tag)
{
	const struct ctf_type *const type = field->type;

	builder->workshop->field_count += type->member_count;
	if (builder->depth + 2 >= LIMIT_NESTING)
		builder->error =
			ctf_error(builder->metadata, builder->where,
				  _("types nest deeper than the limit of %d"), LIMIT_NESTING);
	else if (builder->fields.count + type->member_count > LIMIT_CTF_CLASS_FIELDS ||
		 builder->workshop->field_count >
			 LIMIT_CTF_FIELDS + builder->workshop->trace_count * LIMIT_CTF_TRACE_FIELDS)
		builder->error = ctf_error(builder->metadata, builder->where,
					   _("this class has more fields than the limit"));
	if (builder->error)
		return;
	field->children = arena_alloc(&builder->workshop->arena,
				      type->member_count * sizeof(*field->children));
	builder->open[builder->depth++] = field;
	while (field->child_count < type->member_count && !builder->error) {
		struct ctf_field *child = &field->children[field->child_count++];

		build(builder, child, &type->members[field->child_count - 1]);
		if (field->kind == CTF_STRUCT || field->kind == CTF_ARRAY)
			field->alignment = MAX(field->alignment, child->alignment);
		else if (tag && builder->metadata->version == 1)
			child->ranges = ranges_of_label(builder, tag->type, child);
	}
	builder->depth--;
	if (field->kind == CTF_ARRAY && field->child_count)
		settle_array(field);
}

static void build(struct layout_builder *builder, struct ctf_field *field,
		  const struct ctf_member *member)
{
	const struct ctf_type *const type = member->type;
	const enum ctf_order order = type->order ?: builder->metadata->order;

	*field = (struct ctf_field){
		.kind = type->kind,
		.number = { type->bits, type->is_signed, order == CTF_ORDER_BIG, type->is_reversed,
			    type->kind < CTF_VARINT && order != CTF_ORDER_BIG &&
				    !type->is_reversed &&
				    (type->bits <= 56 || type->alignment >= 8) },
		.alignment = type->alignment,
		.unit = type->unit,
		.is_open = true,
		.stride = type->kind == CTF_TEXT || type->kind == CTF_BLOB ? 8 : 0,
		.length = type->length,
		.ranges = member->ranges,
		.name = shown_name(builder, member->name),
		.written = member->name,
		.type = type,
	};
	*ARRAY_ADD(&builder->fields) = field;
	builder->workshop->field_count +=
		strnlen(field->name, LIMIT_NAME_BYTES) / NAME_BYTES_PER_FIELD;

	const struct ctf_field *tag = type->path ? tie(builder, field) : NULL;

	if (type->kind == CTF_VARIANT && builder->metadata->version == 1 && !builder->error &&
	    (!tag || !tag->type->has_labels))
		builder->error = ctf_error(
			builder->metadata, type->path ? type->path->where : builder->where,
			_("the variant '%s' needs an enumeration as its tag"), field->name);
	if (type->kind >= CTF_STRUCT && !builder->error)
		build_children(builder, field, tag);
	field->is_open = false;
	settle_roles(builder, field);
}

struct error *ctf_lay_out(struct ctf_workshop *workshop, const struct ctf_metadata *metadata,
			  const struct ctf_type *const types[CTF_SCOPE_COUNT],
			  struct ctf_where where, struct ctf_layout *layout)
{
	struct layout_builder builder = {
		.workshop = workshop, .metadata = metadata, .layout = layout, .where = where
	};

	*layout = (struct ctf_layout){ .slot_count = 1 };
	for (; builder.scope < CTF_SCOPE_COUNT && !builder.error; builder.scope++) {
		if (!types[builder.scope])
			continue;
		layout->scopes[builder.scope] =
			arena_alloc(&workshop->arena, sizeof(struct ctf_field));
		build(&builder, layout->scopes[builder.scope],
		      &(struct ctf_member){ .type = types[builder.scope] });
	}
	free(builder.fields.items);
	free(builder.targets.items);
	return builder.error;
}

struct error *ctf_lay_out_event(struct ctf_workshop *workshop, const struct ctf_event_class *class,
				struct ctf_layout *layout)
{
	const struct ctf_stream_class *const stream = class->stream;
	const struct ctf_type *const types[CTF_SCOPE_COUNT] = {
		stream->metadata->packet_header, stream->packet_context, stream->event_header,
		stream->common_context,		 class->context,	 class->payload,
	};

	return ctf_lay_out(workshop, stream->metadata, types, class->where, layout);
}

void ctf_workshop_free(struct ctf_workshop *workshop)
{
	arena_free(&workshop->arena);
	ctf_pool_free(&workshop->pool);
}
