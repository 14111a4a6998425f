/* TSDL's types and declarators. */
#include <xxhash.h>

#include "lib/i18n.h"
#include "loaders/ctf/tsdl.h"

/* As in C, these do not clash with each other. */
enum name_space {
	SPACE_ALIAS,
	SPACE_STRUCT,
	SPACE_ENUM,
	SPACE_VARIANT,
	SPACE_COUNT
};

struct tsdl_enumerator {
	size_t label;
	struct ctf_range range;
};

static struct ctf_type *keep_type(struct tsdl *parser, const struct ctf_type *type)
{
	return ctf_keep(&parser->metadata->arena, type, 1, sizeof(*type));
}

static uint64_t name_key(const struct tsdl *parser, uint32_t depth, enum name_space space,
			 const char *name)
{
	return XXH3_64bits_withSeed(name, strlen(name),
				    parser->scopes[depth] * SPACE_COUNT + space);
}

static void define(struct tsdl *parser, enum name_space space, const char *name,
		   const struct ctf_type *type)
{
	if (name && !parser->error)
		map_set(&parser->type_names, name_key(parser, parser->depth, space, name),
			(uintptr_t)type);
}

static const struct ctf_type *look_up(struct tsdl *parser, enum name_space space, const char *name,
				      struct ctf_where where)
{
	if (!name) {
		tsdl_expected(parser, "'{'");
		return &ctf_no_type;
	}
	for (uint32_t depth = parser->depth + 1; !parser->error && depth--;) {
		const uint64_t found =
			map_get(&parser->type_names, name_key(parser, depth, space, name));

		if (found)
			return (const struct ctf_type *)(uintptr_t)found;
	}
	tsdl_fail(parser, where, _("the type '%s' is not declared"), name);
	return &ctf_no_type;
}

static uint32_t checked_alignment(struct tsdl *parser, uint64_t bits, struct ctf_where where)
{
	if (ctf_is_alignment(bits))
		return (uint32_t)bits;
	tsdl_fail(parser, where, _("an alignment must be a power of two"));
	return 1;
}

static uint8_t checked_size(struct tsdl *parser, uint64_t bits, struct ctf_where where)
{
	if (bits < 1 || bits > 64)
		tsdl_fail(parser, where, _("an integer needs a size of 1 to 64 bits"));
	return (uint8_t)bits;
}

/* Reads the attributes that integers and reals share. */
static void number_attribute(struct tsdl *parser, const struct tsdl_attribute *attribute,
			     struct ctf_type *type)
{
	if (tsdl_is(attribute, "align"))
		type->alignment = checked_alignment(parser, tsdl_unsigned(parser, attribute),
						    attribute->where);
	else if (tsdl_is(attribute, "byte_order"))
		type->order = tsdl_order(parser, attribute);
	else
		tsdl_unknown(parser, attribute);
}

static const char *mapped_clock(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	const char *const text = attribute->text ?: "";
	const char *const name = strchr(text, '.'), *const end = strrchr(text, '.');

	if (strncmp(text, "clock.", strlen("clock.")) == 0 && name != end &&
	    strcmp(end, ".value") == 0)
		return arena_strndup(&parser->metadata->arena, name + 1, (size_t)(end - name - 1));
	tsdl_bad_value(parser, attribute);
	return NULL;
}

static const struct ctf_type *integer_type(struct tsdl *parser, struct ctf_where where)
{
	struct ctf_type type = { .kind = CTF_INTEGER, .base = 10 };
	struct tsdl_attribute attribute;
	uint64_t bits = 0;

	for (tsdl_open_block(parser); tsdl_next_attribute(parser, &attribute);) {
		if (tsdl_is(&attribute, "size"))
			bits = tsdl_unsigned(parser, &attribute);
		else if (tsdl_is(&attribute, "signed"))
			type.is_signed = tsdl_boolean(parser, &attribute);
		else if (tsdl_is(&attribute, "base"))
			type.base = tsdl_base(parser, &attribute);
		else if (tsdl_is(&attribute, "encoding"))
			type.unit = tsdl_is_encoded(parser, &attribute);
		else if (tsdl_is(&attribute, "map"))
			type.clock = mapped_clock(parser, &attribute);
		else
			number_attribute(parser, &attribute, &type);
	}
	type.bits = checked_size(parser, bits, where);
	if (!type.alignment)
		type.alignment = bits % 8 ? 1 : 8;
	return keep_type(parser, &type);
}

static const struct ctf_type *real_type(struct tsdl *parser, struct ctf_where where)
{
	struct ctf_type type = { .kind = CTF_REAL, .alignment = 8 };
	struct tsdl_attribute attribute;
	uint64_t exponent = 0, mantissa = 0;

	for (tsdl_open_block(parser); tsdl_next_attribute(parser, &attribute);) {
		if (tsdl_is(&attribute, "exp_dig"))
			exponent = tsdl_unsigned(parser, &attribute);
		else if (tsdl_is(&attribute, "mant_dig"))
			mantissa = tsdl_unsigned(parser, &attribute);
		else
			number_attribute(parser, &attribute, &type);
	}
	if (!(exponent == 8 && mantissa == 24) && !(exponent == 11 && mantissa == 53))
		tsdl_fail(parser, where,
			  _("only floating-point numbers of 32 and 64 bits are supported"));
	type.bits = (uint8_t)(exponent + mantissa);
	return keep_type(parser, &type);
}

static const struct ctf_type *string_type(struct tsdl *parser)
{
	static const struct ctf_type string = { .kind = CTF_STRING, .alignment = 8, .unit = 1 };
	struct tsdl_attribute attribute;

	if (parser->token.kind != '{')
		return &string;
	for (tsdl_open_block(parser); tsdl_next_attribute(parser, &attribute);) {
		if (tsdl_is(&attribute, "encoding"))
			tsdl_is_encoded(parser, &attribute);
		else
			tsdl_unknown(parser, &attribute);
	}
	return &string;
}

static const char *optional_name(struct tsdl *parser)
{
	return parser->token.kind == TSDL_WORD ? tsdl_take_name(parser) : NULL;
}

static struct ctf_range enumerator_range(struct tsdl *parser, bool is_signed, uint64_t next)
{
	const struct ctf_where where = parser->token.where;
	struct ctf_range range = { next, next };
	bool is_negative = false;

	if (!tsdl_accept(parser, '='))
		return range;
	range.low = range.high = tsdl_take_number(parser, &is_negative);
	if (tsdl_accept(parser, TSDL_ELLIPSIS))
		range.high = tsdl_take_number(parser, &is_negative);
	if (is_signed ? (int64_t)range.low > (int64_t)range.high : range.low > range.high)
		tsdl_fail(parser, where, _("this range ends before it starts"));
	return range;
}

/* Gives each label all the ranges declared under its name. */
static void gather_ranges(struct tsdl *parser, struct ctf_label *labels,
			  const struct tsdl_enumerator *entries, size_t count)
{
	struct ctf_range *room = arena_alloc(&parser->metadata->arena, count * sizeof(*room));

	for (size_t i = 0; i < count; i++) {
		struct ctf_ranges *ranges = &labels[entries[i].label].ranges;

		if (!ranges->items) {
			ranges->items = room;
			room += ranges->count;
			ranges->count = 0;
		}
		((struct ctf_range *)ranges->items)[ranges->count++] = entries[i].range;
	}
}

static void read_enumerators(struct tsdl *parser, struct ctf_type *type)
{
	ARRAY(struct tsdl_enumerator) entries = { 0 };
	ARRAY(struct ctf_label) labels = { 0 };
	struct map known = { 0 };
	uint64_t next = 0;

	ARRAY_RESERVE(&labels, 1);
	for (tsdl_open_block(parser); tsdl_in_block(parser);) {
		const char *const name = tsdl_take_name(parser);
		const uint64_t key = XXH3_64bits(name, strlen(name));
		const struct ctf_range range = enumerator_range(parser, type->is_signed, next);

		if (!map_get(&known, key)) {
			*ARRAY_ADD(&labels) = (struct ctf_label){ .name = name };
			map_set(&known, key, labels.count);
		}

		const size_t label = map_get(&known, key) - 1;

		labels.items[label].ranges.count++;
		*ARRAY_ADD(&entries) = (struct tsdl_enumerator){ label, range };
		next = range.high + 1;
		if (parser->token.kind != '}')
			tsdl_expect(parser, ',');
	}
	gather_ranges(parser, labels.items, entries.items, entries.count);
	type->has_labels = true;
	type->label_count = (uint32_t)labels.count;
	type->labels = ctf_keep(&parser->metadata->arena, labels.items, labels.count,
				sizeof(*labels.items));
	free(entries.items);
	free(labels.items);
	map_free(&known);
}

static const struct ctf_type *enum_type(struct tsdl *parser, struct ctf_where where)
{
	const char *const name = optional_name(parser);
	const bool has_container = tsdl_accept(parser, ':');

	if (!has_container && parser->token.kind != '{')
		return look_up(parser, SPACE_ENUM, name, where);
	/* Else a chain of containers would recurse with no block to count its depth. */
	while (tsdl_accept_word(parser, "const"))
		continue;
	if (tsdl_is_word(&parser->token, "enum"))
		tsdl_expected(parser, _("an integer type"));

	struct ctf_type *type =
		keep_type(parser, has_container ? tsdl_type(parser, false)
						: look_up(parser, SPACE_ALIAS, "int", where));

	if (type->kind != CTF_INTEGER)
		tsdl_fail(parser, where, _("an enumeration must be based on an integer"));
	read_enumerators(parser, type);
	define(parser, SPACE_ENUM, name, type);
	return type;
}

/* Moves what names a scope from the front of @path to its origin. */
static void find_origin(struct ctf_path *path)
{
	static const char *const prefixes[CTF_SCOPE_COUNT][4] = {
		{ "trace", "packet", "header" }, { "stream", "packet", "context" },
		{ "stream", "event", "header" }, { "stream", "event", "context" },
		{ "event", "context" },		 { "event", "fields" },
	};

	if (path->count == 2 && !strcmp(path->names[0], "env"))
		path->origin = CTF_PATH_IN_ENVIRONMENT;
	for (uint32_t scope = 0; scope < CTF_SCOPE_COUNT; scope++) {
		const char *const *const prefix = prefixes[scope];
		uint32_t same = 0;

		while (prefix[same] && same + 1 < path->count &&
		       !strcmp(prefix[same], path->names[same]))
			same++;
		if (prefix[same])
			continue;
		path->origin = CTF_PATH_IN_SCOPE;
		path->scope = scope;
		path->names += same;
		path->count -= same;
		return;
	}
}

static const struct ctf_path *read_path(struct tsdl *parser)
{
	struct arena *const arena = &parser->metadata->arena;
	struct ctf_path path = { .where = parser->token.where };
	const char *names[LIMIT_NESTING];

	do
		names[path.count++] = tsdl_take_name(parser);
	while (path.count < LIMIT_NESTING && tsdl_accept(parser, '.'));
	path.names = ctf_keep(arena, names, path.count, sizeof(*names));
	find_origin(&path);
	return ctf_keep(arena, &path, 1, sizeof(path));
}

/* Reads any `[LENGTH]`s. The first is the outermost array. */
static const struct ctf_type *read_dimensions(struct tsdl *parser, const struct ctf_type *element)
{
	const struct ctf_type *whole = element, **innermost = &whole;

	while (tsdl_accept(parser, '[')) {
		struct ctf_member *member = arena_alloc(&parser->metadata->arena, sizeof(*member));
		struct ctf_type array = { .kind = CTF_ARRAY, .alignment = 1, .member_count = 1 };
		const struct ctf_where where = parser->token.where;
		bool is_negative = false;

		if (parser->token.kind == TSDL_WORD)
			array.path = read_path(parser);
		else
			array.length = tsdl_take_number(parser, &is_negative);
		if (is_negative)
			tsdl_fail(parser, where, _("a length cannot be negative"));
		tsdl_expect(parser, ']');
		member->type = element;
		array.members = member;
		*innermost = keep_type(parser, &array);
		innermost = &member->type;
	}
	return whole;
}

static const struct ctf_type *read_bit_width(struct tsdl *parser, const struct ctf_type *type)
{
	const struct ctf_where where = parser->token.where;
	struct ctf_type *narrow = keep_type(parser, type);
	bool is_negative;

	if (type->kind != CTF_INTEGER)
		tsdl_fail(parser, where, _("only an integer can have a width in bits"));
	narrow->bits = checked_size(parser, tsdl_take_number(parser, &is_negative), where);
	narrow->alignment = 1;
	return narrow;
}

static struct ctf_member read_declarator(struct tsdl *parser, const struct ctf_type *type)
{
	size_t parentheses = 0;

	while (tsdl_accept(parser, '('))
		parentheses++;

	const char *const name = tsdl_take_name(parser);

	for (; parentheses; parentheses--)
		tsdl_expect(parser, ')');
	type = tsdl_accept(parser, ':') ? read_bit_width(parser, type)
					: read_dimensions(parser, type);
	return (struct ctf_member){ .name = name, .type = type };
}

static struct ctf_type *read_members(struct tsdl *parser, enum ctf_kind kind)
{
	ARRAY(struct ctf_member) members = { 0 };

	for (tsdl_open_block(parser); tsdl_in_block(parser);) {
		if (tsdl_alias(parser))
			continue;

		const struct ctf_type *type = tsdl_type(parser, true);

		if (tsdl_accept(parser, ';'))
			continue;
		do {
			const struct ctf_member member = read_declarator(parser, type);

			*ARRAY_ADD(&members) = member;
		} while (tsdl_accept(parser, ','));
		tsdl_expect(parser, ';');
	}

	const struct ctf_type type = {
		.kind = kind,
		.alignment = 1,
		.member_count = (uint32_t)members.count,
		.members = ctf_keep(&parser->metadata->arena, members.items, members.count,
				    sizeof(*members.items)),
	};

	free(members.items);
	return keep_type(parser, &type);
}

static const struct ctf_type *struct_type(struct tsdl *parser, struct ctf_where where)
{
	const char *const name = optional_name(parser);
	const bool has_body = parser->token.kind == '{';
	struct ctf_type *type =
		has_body ? read_members(parser, CTF_STRUCT)
			 : keep_type(parser, look_up(parser, SPACE_STRUCT, name, where));
	bool is_negative;

	if (parser->next.kind == '(' && tsdl_accept_word(parser, "align")) {
		where = parser->token.where;
		type->alignment =
			checked_alignment(parser, tsdl_take_number(parser, &is_negative), where);
	}
	if (has_body)
		define(parser, SPACE_STRUCT, name, type);
	return type;
}

static const struct ctf_type *variant_type(struct tsdl *parser, struct ctf_where where)
{
	const char *const name = optional_name(parser);
	const struct ctf_path *tag = NULL;
	struct ctf_type *type;

	if (tsdl_accept(parser, '<')) {
		tag = read_path(parser);
		tsdl_expect(parser, '>');
	}
	if (parser->token.kind == '{') {
		type = read_members(parser, CTF_VARIANT);
		define(parser, SPACE_VARIANT, name, type);
	} else {
		type = keep_type(parser, look_up(parser, SPACE_VARIANT, name, where));
	}
	if (tag)
		type->path = tag;
	return type;
}

/* Reads a name such as `unsigned long` or `void *` into the scratch text. */
static const char *read_alias_name(struct tsdl *parser, bool before_name)
{
	struct text *const name = &parser->scratch;

	for (name->length = 0; parser->token.kind == TSDL_WORD || parser->token.kind == '*';
	     tsdl_advance(parser)) {
		const int32_t next = parser->next.kind;

		if (before_name && name->length && parser->token.kind == TSDL_WORD &&
		    next != TSDL_WORD && next != '*' && next != '(')
			break;
		if (tsdl_is_word(&parser->token, "const"))
			continue;
		if (name->length)
			text_char(name, ' ');
		text_append(name, parser->token.text, parser->token.length);
	}
	if (!name->length)
		tsdl_expected(parser, _("a type"));
	return text_terminate(name);
}

const struct ctf_type *tsdl_type(struct tsdl *parser, bool before_name)
{
	const struct ctf_where where = parser->token.where;

	tsdl_accept_word(parser, "const");
	if (tsdl_accept_word(parser, "integer"))
		return integer_type(parser, where);
	if (tsdl_accept_word(parser, "floating_point"))
		return real_type(parser, where);
	if (tsdl_accept_word(parser, "string"))
		return string_type(parser);
	if (tsdl_accept_word(parser, "enum"))
		return enum_type(parser, where);
	if (tsdl_accept_word(parser, "struct"))
		return struct_type(parser, where);
	if (tsdl_accept_word(parser, "variant"))
		return variant_type(parser, where);
	return look_up(parser, SPACE_ALIAS, read_alias_name(parser, before_name), where);
}

bool tsdl_alias(struct tsdl *parser)
{
	if (tsdl_accept_word(parser, "typealias")) {
		const struct ctf_type *type = read_dimensions(parser, tsdl_type(parser, false));

		if (!tsdl_accept(parser, TSDL_DEFINE))
			tsdl_expected(parser, "':='");
		do
			define(parser, SPACE_ALIAS, read_alias_name(parser, false), type);
		while (tsdl_accept(parser, ','));
	} else if (tsdl_accept_word(parser, "typedef")) {
		const struct ctf_type *type = tsdl_type(parser, true);

		do {
			const struct ctf_member alias = read_declarator(parser, type);

			define(parser, SPACE_ALIAS, alias.name, alias.type);
		} while (tsdl_accept(parser, ','));
	} else {
		return false;
	}
	tsdl_expect(parser, ';');
	return true;
}
