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
	struct node value;
};

struct parser {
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
struct node parse_expression(struct parser *parser);

/* Steps over @token, or fails. */
void parser_expect(struct parser *parser, int32_t token);

/* Steps over the name of a field and returns the field; or fails, and returns NULL. */
const struct event_field *parse_field_name(struct parser *parser);

/* helpers.c */

/* Parses the arguments of the helper @name, from after the '(' to before the ')'. */
struct node parse_helper(struct parser *parser, struct span name);

/* nodes.c: each checks its operands' sorts, and folds constants. */

/* Gives up: from here on there are no more tokens. Returns a harmless node. */
struct node parser_fail(struct parser *parser);

struct node node_constant(uint64_t value, struct c_type type);
struct node node_field_bytes(const struct event_field *field);

/* Completes @node with @count @operands. */
struct node node_with(struct parser *parser, struct node node, const struct node *operands,
		      size_t count);

/* Returns @node if it is of @sort, or can be taken as such; else fails. */
struct node node_as(struct parser *parser, struct node node, enum node_sort sort);

struct node node_cast(struct parser *parser, struct node operand, struct c_type type);
struct node node_binary(struct parser *parser, int32_t operation, struct node left,
			struct node right);
struct node node_choice(struct parser *parser, struct node condition, struct node yes,
			struct node no);

/* What `*bytes` is. */
struct node node_element(struct parser *parser, struct node bytes);
