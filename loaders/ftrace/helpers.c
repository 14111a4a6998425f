/* Parses calls of the helpers that print formats use: __get_str(), __print_flags() and the rest. */
#include "lib/number.h"
#include "loaders/ftrace/parser.h"

static struct print_node parse_as(struct print_parser *parser, enum node_sort sort)
{
	return node_as(parser, parse_expression(parser), sort);
}

static struct print_node parse_next(struct print_parser *parser, enum node_sort sort)
{
	parser_expect(parser, ',');
	return parse_as(parser, sort);
}

static struct print_node text_node(enum node_kind kind, const char *separator)
{
	return (struct print_node){ .kind = kind,
				    .sort = SORT_TEXT,
				    .string = span_from(separator) };
}

static struct print_node parse_get_bytes(struct print_parser *parser)
{
	const struct event_field *field = parse_field_name(parser);

	if (!field)
		return parser_fail(parser);
	if (!field->is_string_list)
		return node_field_bytes(field);
	parser_expect(parser, '[');

	const struct print_node word =
		node_element(parser, node_binary(parser, '+', node_field_bytes(field),
						 parse_expression(parser)));

	parser_expect(parser, ']');
	return node_with(parser,
			 (struct print_node){
				 .kind = NODE_LOCATED, .sort = SORT_BYTES, .type = { 1, false } },
			 &word, 1);
}

static struct print_node parse_get_stack(struct print_parser *parser)
{
	const struct print_node bytes = parse_get_bytes(parser);

	return node_with(parser, text_node(NODE_STACK, ""), &bytes, 1);
}

static struct print_node length_of(struct print_parser *parser, struct print_node bytes)
{
	return node_with(parser, (struct print_node){ .kind = NODE_LENGTH, .type = { 4, false } },
			 &bytes, 1);
}

static struct print_node parse_get_length(struct print_parser *parser)
{
	return length_of(parser, parse_get_bytes(parser));
}

static struct print_node parse_get_bitmask(struct print_parser *parser)
{
	const struct print_node bytes = parse_get_bytes(parser);

	return node_with(parser, text_node(NODE_BITMASK, ""), &bytes, 1);
}

static struct print_node parse_get_cpumask(struct print_parser *parser)
{
	const struct print_node bytes = parse_get_bytes(parser);

	return node_with(parser, text_node(NODE_CPUMASK, ""), &bytes, 1);
}

/* Parses ", { KEY, NAME }" as often as it comes. As in the kernel, a null name ends the table. */
static struct print_node parse_table(struct print_parser *parser, struct print_node node,
				     struct print_node value)
{
	ARRAY(struct table_entry) entries = { 0 };
	const bool was_in_table = parser->in_table;
	bool ended = false;

	parser->in_table = true;
	while (lexer_take(&parser->lexer, ',') && lexer_take(&parser->lexer, '{')) {
		if (lexer_take(&parser->lexer, '}'))
			continue;

		const struct print_node key = parse_as(parser, SORT_NUMBER);

		parser_expect(parser, ',');

		const struct print_node name = parse_expression(parser);

		lexer_take(&parser->lexer, ',');
		parser_expect(parser, '}');
		if (key.kind != NODE_CONSTANT)
			parser_fail(parser);
		ended |= name.kind != NODE_STRING;
		if (!ended && !key.is_guess && (key.value || node.kind == NODE_SYMBOLIC))
			*ARRAY_ADD(&entries) =
				(struct table_entry){ c_convert(key.value, node.operand_type),
						      name.string };
	}
	parser->in_table = was_in_table;

	const size_t size = entries.count * sizeof(*entries.items);

	if (size)
		node.entries =
			memcpy(arena_alloc(&parser->kernel->arena, size), entries.items, size);
	node.entry_count = (uint32_t)entries.count;
	node.has_table = true;
	free(entries.items);
	return node_with(parser, node, &value, 1);
}

/* Keys are compared in the width of the value, so that an unsigned field can match a key of -1. */
static struct print_node table_node(enum node_kind kind, const struct print_node *value)
{
	struct print_node node = text_node(kind, "");

	node.operand_type.size = MAX(value->type.size, 4);
	return node;
}

static struct print_node parse_print_symbolic(struct print_parser *parser)
{
	const struct print_node value = parse_as(parser, SORT_NUMBER);

	return parse_table(parser, table_node(NODE_SYMBOLIC, &value), value);
}

static struct print_node parse_print_flags(struct print_parser *parser)
{
	const struct print_node value = parse_as(parser, SORT_NUMBER);
	const struct print_node separator = parse_next(parser, SORT_BYTES);
	struct print_node node = table_node(NODE_FLAGS, &value);

	if (separator.kind != NODE_STRING)
		return parser_fail(parser);
	node.string = separator.string;
	return parse_table(parser, node, value);
}

static struct print_node parse_hex(struct print_parser *parser, const char *separator)
{
	const struct print_node bytes = parse_as(parser, SORT_BYTES);
	const struct print_node count = parse_next(parser, SORT_NUMBER);

	return node_with(parser, text_node(NODE_HEX, separator),
			 (struct print_node[]){ bytes, count }, 2);
}

static struct print_node parse_print_hex(struct print_parser *parser)
{
	return parse_hex(parser, " ");
}

static struct print_node parse_print_hex_string(struct print_parser *parser)
{
	return parse_hex(parser, "");
}

/* The bytes are shown as __print_hex() does; the other arguments only lay them out in rows. */
static struct print_node parse_print_hex_dump(struct print_parser *parser)
{
	for (uint32_t i = 0; i < 4; i++) {
		parse_expression(parser);
		parser_expect(parser, ',');
	}

	const struct print_node node = parse_print_hex(parser);

	parse_next(parser, SORT_NUMBER);
	return node;
}

static struct print_node parse_print_array(struct print_parser *parser)
{
	const struct print_node bytes = parse_as(parser, SORT_BYTES);
	const struct print_node count = parse_next(parser, SORT_NUMBER);
	const struct print_node size = parse_next(parser, SORT_NUMBER);

	return node_with(parser, text_node(NODE_ARRAY, ""),
			 (struct print_node[]){ bytes, count, size }, 3);
}

static struct print_node parse_print_dynamic_array(struct print_parser *parser)
{
	const struct print_node bytes = parse_get_bytes(parser);
	const struct print_node size = parse_next(parser, SORT_NUMBER);
	const struct print_node count = node_binary(parser, '/', length_of(parser, bytes), size);

	return node_with(parser, text_node(NODE_ARRAY, ""),
			 (struct print_node[]){ bytes, count, size }, 3);
}

static struct print_node parse_split_seconds(struct print_parser *parser, int32_t operation)
{
	return node_binary(parser, operation, parse_expression(parser),
			   node_constant(NANOSECONDS_PER_SECOND, (struct c_type){ 8, false }));
}

static struct print_node parse_seconds(struct print_parser *parser)
{
	return parse_split_seconds(parser, '/');
}

static struct print_node parse_nanoseconds(struct print_parser *parser)
{
	return parse_split_seconds(parser, '%');
}

static struct print_node parse_expect(struct print_parser *parser)
{
	const struct print_node value = parse_expression(parser);

	parse_next(parser, SORT_NUMBER);
	return value;
}

static struct print_node parse_is_constant(struct print_parser *parser)
{
	return node_constant(parse_expression(parser).kind == NODE_CONSTANT, C_INT);
}

static struct print_node parse_swap(struct print_parser *parser, uint8_t size)
{
	const struct print_node value = parse_as(parser, SORT_NUMBER);

	return node_with(parser, (struct print_node){ .kind = NODE_SWAP, .type = { size, false } },
			 &value, 1);
}

struct print_node parse_helper(struct print_parser *parser, struct span name)
{
	static const struct {
		const char *name;
		struct print_node (*parse)(struct print_parser *parser);
	} helpers[] = {
		{ "str", parse_get_bytes },
		{ "dynamic_array", parse_get_bytes },
		{ "sockaddr", parse_get_bytes },
		{ "dynamic_array_len", parse_get_length },
		{ "bitmask", parse_get_bitmask },
		{ "cpumask", parse_get_cpumask },
		{ "stacktrace", parse_get_stack },
		{ "__print_symbolic", parse_print_symbolic },
		{ "__print_symbolic_u64", parse_print_symbolic },
		{ "__print_flags", parse_print_flags },
		{ "__print_flags_u64", parse_print_flags },
		{ "__print_hex", parse_print_hex },
		{ "__print_hex_str", parse_print_hex_string },
		{ "__print_hex_dump", parse_print_hex_dump },
		{ "__print_array", parse_print_array },
		{ "__print_dynamic_array", parse_print_dynamic_array },
		{ "__print_ns_to_secs", parse_seconds },
		{ "__print_ns_without_secs", parse_nanoseconds },
		{ "__builtin_expect", parse_expect },
		{ "__builtin_constant_p", parse_is_constant },
	};

	if (span_take(&name, "__builtin_bswap") || span_take(&name, "__fswab")) {
		const uint8_t size = span_is(name, "16") ? 2 : span_is(name, "32") ? 4 : 8;

		return size < 8 || span_is(name, "64") ? parse_swap(parser, size)
						       : parser_fail(parser);
	}
	/* The field's own shape tells __get_X() from __get_rel_X(). */
	if (span_take(&name, "__get_"))
		span_take(&name, "rel_");
	for (size_t i = 0; i < COUNT_OF(helpers); i++) {
		if (span_is(name, helpers[i].name))
			return helpers[i].parse(parser);
	}
	return parser_fail(parser);
}
