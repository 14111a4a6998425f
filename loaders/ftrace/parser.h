/*
 * What the parts of the print format parser share. Nodes are passed by value and copied to the
 * arena only as operands, so that the thousands of constants in a table of flags leave nothing
 * behind.
 */
#pragma once

#include "loaders/ftrace/expression.h"
#include "loaders/ftrace/lexer.h"

#define PARSER_VARIABLES 32

/* Declared in a statement expression, such as min() expands to. */
struct variable {
	struct span name;
	struct print_node value;
};

struct print_parser {
	struct lexer lexer;
	struct kernel *kernel;
	const struct event_format *format;
	bool failed;
	bool in_table; /* identifiers are enumerators here, never symbols */
	uint32_t nesting, symbol_searches, variable_count;
	struct variable variables[PARSER_VARIABLES];
};

/* parser.c */

/* Parses an expression that has no comma operator. */
struct print_node parse_expression(struct print_parser *parser);

/* Steps over @token, or fails. */
void parser_expect(struct print_parser *parser, int32_t token);

/* Steps over the name of a field and returns the field; or fails, and returns NULL. */
const struct event_field *parse_field_name(struct print_parser *parser);

/* helpers.c */

/* Parses the arguments of the helper @name, from after the '(' to before the ')'. */
struct print_node parse_helper(struct print_parser *parser, struct span name);

/* nodes.c: each checks its operands' sorts, and folds constants. */

/* Gives up: from here on there are no more tokens. Returns a harmless node. */
struct print_node parser_fail(struct print_parser *parser);

struct print_node node_constant(uint64_t value, struct c_type type);
struct print_node node_field_bytes(const struct event_field *field);

/* Completes @node with @count @operands. */
struct print_node node_with(struct print_parser *parser, struct print_node node,
			    const struct print_node *operands, size_t count);

/* Returns @node if it is of @sort, or can be taken as such; else fails. */
struct print_node node_as(struct print_parser *parser, struct print_node node, enum node_sort sort);

struct print_node node_cast(struct print_parser *parser, struct print_node operand,
			    struct c_type type);
struct print_node node_binary(struct print_parser *parser, int32_t operation,
			      struct print_node left, struct print_node right);
struct print_node node_choice(struct print_parser *parser, struct print_node condition,
			      struct print_node yes, struct print_node no);

/* What `*bytes` is. */
struct print_node node_element(struct print_parser *parser, struct print_node bytes);
