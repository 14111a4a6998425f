/* A parsed expression, shared by its parser and its evaluator. */
#pragma once

#include "index/select/expression.h"

enum relation {
	RELATION_SET, /* no operator: not zero, not empty */
	RELATION_EQUAL,
	RELATION_UNEQUAL,
	RELATION_LESS,
	RELATION_AT_MOST,
	RELATION_GREATER,
	RELATION_AT_LEAST,
	RELATION_BITS,
	RELATION_GLOB,
	RELATION_REGEX,
	RELATION_NOT_REGEX,
};

struct literal {
	const char *text; /* as typed, without quotes */
	size_t length;
	bool is_number, is_real, negative, hex;
	uint64_t magnitude;
	double real;
	struct regex *regex;
};

struct comparison {
	struct field field;
	size_t column;
	uint64_t mask; /* applied to the value first: `flags & 3 == 1` */
	enum relation relation;
	struct literal literal;
};

enum term_kind {
	TERM_COMPARISON,
	TERM_NOT,
	TERM_ALL,
	TERM_ANY,
};

struct term {
	enum term_kind kind;
	struct comparison *comparison;
	struct term *first_child, *next;
};

struct expression {
	const struct trace_set *set;
	struct term *root;
	ARRAY(struct comparison *) comparisons;
	struct arena arena;
};
