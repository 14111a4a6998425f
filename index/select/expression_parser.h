/* What the two halves of the parser share. A function that fails sets `error` and returns NULL. */
#pragma once

#include "index/select/expression_tree.h"
#include "lib/ascii.h"
#include "lib/quantity.h"

struct expression_parser {
	const char *text, *at;
	struct expression *expression;
	struct error *error;
	uint32_t nesting;
	/* Parses the grammar's `any`, which a sum may hold in parentheses. */
	struct term *(*parse_condition)(struct expression_parser *parser);
	bool is_in_list; /* a comma ends the expression */
};

static inline void *parser_fail(struct expression_parser *parser, const char *message)
{
	if (!parser->error)
		parser->error = error_at((size_t)(parser->at - parser->text), "%s", message);
	return NULL;
}

static inline void *parser_fail_at(struct expression_parser *parser, size_t column,
				   const char *message)
{
	parser->at = parser->text + column;
	return parser_fail(parser, message);
}

static inline size_t parser_column(struct expression_parser *parser)
{
	parser->at = skip_spaces(parser->at);
	return (size_t)(parser->at - parser->text);
}

static inline bool parser_accept(struct expression_parser *parser, const char *token)
{
	parser->at = skip_spaces(parser->at);
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

static inline struct term *parser_new_term(struct expression_parser *parser, enum term_kind kind,
					   size_t column, struct term *first_child)
{
	struct term *term = arena_alloc(&parser->expression->arena, sizeof(*term));
	const char *end = parser->at;

	while (end > parser->text + column && is_space(end[-1]))
		end--;
	*term = (struct term){ .kind = kind,
			       .column = column,
			       .length = (size_t)(end - parser->text) - column,
			       .first_child = first_child };
	return term;
}

static inline void parser_set_text(struct expression_parser *parser, struct literal *literal,
				   const char *text, size_t length)
{
	*literal =
		(struct literal){ .text = arena_strndup(&parser->expression->arena, text, length),
				  .length = length };
}

/* Undoes what makes a condition of a lone value. */
static inline struct term *term_as_value(struct term *term)
{
	return term && term->kind == TERM_COMPARISON && term->comparison->relation == RELATION_SET
		       ? term->comparison->left
		       : term;
}

/* expression_sum.c: the grammar's `sum`. */
struct term *parse_sum(struct expression_parser *parser);

/*
 * For a @term next to a time: reads the number that it starts with, if any, as a timestamp, which
 * is in seconds. Returns false if that fails.
 */
bool make_timestamp(struct expression_parser *parser, struct term *term);
