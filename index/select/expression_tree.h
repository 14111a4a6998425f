/* A parsed expression, shared by its parser and its evaluator. */
#pragma once

#include "index/select/expression.h"

/* In the order of expression_builtins. */
enum operand_kind {
	OPERAND_NAME,
	OPERAND_FUNCTION,
	OPERAND_TIME,
	OPERAND_DURATION,
	OPERAND_DEPTH,
	OPERAND_FRAME,
	OPERAND_COMMON_PID,
	OPERAND_COMMON_COMM,
	OPERAND_COMMON_CPU,
	/* For these four, a field of the same name wins. */
	OPERAND_TID,
	OPERAND_PID,
	OPERAND_COMM,
	OPERAND_CPU,
	OPERAND_FIELD,
};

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

/* A member's name or, if that is NULL, an element's index. */
struct path_step {
	const char *name;
	uint64_t index;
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
	enum operand_kind operand;
	ARRAY(struct path_step) path;
	bool any_field; /* the path is `*` */
	size_t column;
	uint64_t mask; /* applied to the value first: `flags & 3 == 1` */
	enum relation relation;
	struct literal literal;
	atomic_bool seen; /* some event had the field */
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
