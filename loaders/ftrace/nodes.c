/* Builds expression trees by the typing rules of C. */
#include "lib/limits.h"
#include "loaders/ftrace/parser.h"

struct print_node parser_fail(struct print_parser *parser)
{
	parser->failed = true;
	parser->lexer = (struct lexer){ TOKEN_END, span_of("", 0), span_of("", 0) };
	return node_constant(0, C_INT);
}

struct print_node node_constant(uint64_t value, struct c_type type)
{
	return (struct print_node){ .kind = NODE_CONSTANT,
				    .type = type,
				    .value = c_convert(value, type) };
}

struct print_node node_field_bytes(const struct event_field *field)
{
	return (struct print_node){ .kind = NODE_FIELD_BYTES,
				    .sort = SORT_BYTES,
				    .type = { field->element_size, field->is_signed },
				    .field = field };
}

static void inherit(struct print_node *node, const struct print_node *operand)
{
	node->is_guess |= operand->is_guess;
	node->has_table |= operand->has_table;
	node->many_fields |= operand->many_fields ||
			     (node->field && operand->field && node->field != operand->field);
	if (!node->field)
		node->field = operand->field;
	node->depth = MAX(node->depth, operand->depth + 1);
	node->size += operand->size + 1;
}

struct print_node node_with(struct print_parser *parser, struct print_node node,
			    const struct print_node *operands, size_t count)
{
	bool is_constant = node.sort == SORT_NUMBER;

	for (size_t i = 0; i < count; i++) {
		inherit(&node, &operands[i]);
		node.operands[i] = &operands[i];
		is_constant &= operands[i].kind == NODE_CONSTANT;
	}
	if (parser->failed || node.depth > LIMIT_NESTING || node.size > LIMIT_PRINT_NODES)
		return parser_fail(parser);
	if (is_constant) {
		const struct kernel_record none = { parser->kernel, (const uint8_t *)"", 0 };
		struct print_node constant =
			node_constant(evaluate_operation(&node, &none), node.type);

		/*
		 * A key of "1 << FIRST_BIT" is right, and it hides the later ones, which are not.
		 */
		constant.is_guess = node.is_guess && !constant.value;
		return constant;
	}

	struct print_node *kept = arena_alloc(&parser->kernel->arena, count * sizeof(*kept));

	for (size_t i = 0; i < count; i++) {
		kept[i] = operands[i];
		node.operands[i] = &kept[i];
	}
	return node;
}

struct print_node node_as(struct print_parser *parser, struct print_node node, enum node_sort sort)
{
	if (node.sort == sort)
		return node;
	if (sort == SORT_BYTES && node.kind == NODE_FIELD)
		return node_field_bytes(node.field);
	return parser_fail(parser);
}

/* As a truth value, an array or a string is a pointer that is not null. */
static struct print_node as_truth(struct print_node node)
{
	return node.sort == SORT_NUMBER ? node : node_constant(1, C_INT);
}

struct print_node node_cast(struct print_parser *parser, struct print_node operand,
			    struct c_type type)
{
	if (operand.sort != SORT_NUMBER || !type.size)
		return operand;

	/* Values are held extended to 64 bits, so most casts change only the type. */
	const bool keeps_value =
		type.size == 8 ||
		(type.is_signed == operand.type.is_signed && type.size >= operand.type.size) ||
		(!operand.type.is_signed && type.size > operand.type.size);

	if (keeps_value && operand.kind == NODE_FIELD) {
		operand.type = type;
		return operand;
	}
	return node_with(parser, (struct print_node){ .kind = NODE_CAST, .type = type }, &operand,
			 1);
}

static bool yields_truth(int32_t operation)
{
	switch (operation) {
	case '<':
	case '>':
	case PAIR('<', '='):
	case PAIR('>', '='):
	case PAIR('=', '='):
	case PAIR('!', '='):
	case PAIR('&', '&'):
	case PAIR('|', '|'):
		return true;
	default:
		return false;
	}
}

struct print_node node_binary(struct print_parser *parser, int32_t operation,
			      struct print_node left, struct print_node right)
{
	if (operation == '+' && left.sort == SORT_BYTES) {
		const struct print_node node = { .kind = NODE_ADVANCE,
						 .sort = SORT_BYTES,
						 .type = left.type,
						 .operand_type = left.type };

		return node_with(parser, node,
				 (struct print_node[]){ left, node_as(parser, right, SORT_NUMBER) },
				 2);
	}
	if (operation == PAIR('&', '&') || operation == PAIR('|', '|')) {
		left = as_truth(left);
		right = as_truth(right);
	}

	const struct print_node operands[] = { node_as(parser, left, SORT_NUMBER),
					       node_as(parser, right, SORT_NUMBER) };
	const bool is_shift = operation == PAIR('<', '<') || operation == PAIR('>', '>');
	const struct c_type type = c_common_type(left.type, is_shift ? C_INT : right.type);

	return node_with(parser,
			 (struct print_node){ .kind = NODE_BINARY,
					      .operation = (uint16_t)operation,
					      .operand_type = type,
					      .type = yields_truth(operation) ? C_INT : type },
			 operands, 2);
}

struct print_node node_choice(struct print_parser *parser, struct print_node condition,
			      struct print_node yes, struct print_node no)
{
	struct print_node node = { .kind = NODE_CHOICE,
				   .sort = yes.sort == no.sort ? yes.sort : SORT_TEXT,
				   .type = yes.type };

	if (node.sort == SORT_NUMBER)
		node.type = c_common_type(yes.type, no.type);
	return node_with(parser, node, (struct print_node[]){ as_truth(condition), yes, no }, 3);
}

struct print_node node_element(struct print_parser *parser, struct print_node bytes)
{
	if (bytes.sort != SORT_BYTES)
		return parser_fail(parser);
	return node_with(parser, (struct print_node){ .kind = NODE_ELEMENT, .type = bytes.type },
			 &bytes, 1);
}
