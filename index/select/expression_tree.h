/* A parsed expression, and what the files that parse, evaluate and check it share. */
#pragma once

#include <pthread.h>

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

static inline bool relation_is_equality(enum relation relation)
{
	return relation == RELATION_EQUAL || relation == RELATION_UNEQUAL;
}

static inline bool relation_is_order(enum relation relation)
{
	return relation >= RELATION_LESS && relation <= RELATION_AT_LEAST;
}

/* A value as it was typed, in each way that it can be read. */
struct literal {
	const char *text; /* without quotes */
	size_t length;
	bool is_quoted; /* then it is a number only where the other side is one */
	bool is_number, is_real, is_duration, negative, hex;
	bool is_address; /* hexadecimal digits with no "0x", which make `address` */
	uint64_t magnitude, address;
	int32_t constant; /* what a name such as -ENOENT or SIGALRM stands for, or 0 */
	double real;
	struct regex *regex;
	uint64_t *cpus; /* CPUS{...}: LIMIT_CPUS bits */
};

/* Which of a comparison's two right sides counts. */
enum right_reading {
	READING_LITERAL,
	READING_TERM,
	READING_EITHER, /* a bare word: the term where a row has a value for it, else the literal */
};

struct comparison {
	struct term *left, *right; /* `right` is NULL with READING_LITERAL from the start */
	uint64_t mask;		   /* applied to the left first: `flags & 3 == 1` */
	enum relation relation;
	struct literal literal;
	size_t column; /* of the right side */
	_Atomic uint8_t reading;
	bool is_ambiguous;   /* it was parsed with READING_EITHER */
	bool terms_have_met; /* while it is being bound */
};

enum term_kind {
	TERM_CONSTANT,
	TERM_FIELD,
	/* These four have two children. */
	TERM_ADD,
	TERM_SUBTRACT,
	TERM_MULTIPLY,
	TERM_DIVIDE,
	/* Conditions. */
	TERM_COMPARISON,
	TERM_NOT,
	TERM_ALL,
	TERM_ANY,
	/* Only in a check's own expressions: whether `probe` holds. */
	TERM_PROBE,
};

/* Embed it in what the test needs. */
struct probe {
	bool (*holds)(struct probe *probe, struct field_source *subject);
};

struct term {
	enum term_kind kind;
	enum field_unit unit;
	uint32_t height;       /* of its arithmetic */
	size_t column, length; /* in the expression's text */
	union {
		struct literal *constant;
		struct field *field;
		struct comparison *comparison;
		struct probe *probe;
	};
	struct term *first_child, *next;
};

struct expression {
	const struct trace_set *set;
	const char *text;
	struct term *root;
	bool needs_whole_index;
	atomic_bool is_bound;
	pthread_mutex_t binding;
	/* For freeing. They include the parts of readings that were tried and given up. */
	ARRAY(struct comparison *) comparisons;
	ARRAY(struct field *) fields;
	struct arena arena;
};

/* The built-in word that is all of @term, or else FIELD_OWN. */
static inline enum field_kind term_word(const struct term *term)
{
	return term->kind == TERM_FIELD ? term->field->kind : FIELD_OWN;
}

static inline bool value_is_number(const struct value *value)
{
	return value->kind != VALUE_STRING && value->kind != VALUE_STRUCT &&
	       value->kind != VALUE_ARRAY;
}

/* expression_literal.c */

/* Reads the `text` of @literal as a number, a duration, an address and a constant, where it can be
 * one. */
void literal_read_number(struct literal *literal);

/* Reads it as a timestamp or a date and time instead. The error has no column. */
struct error *literal_read_time(struct literal *literal, const struct trace_set *set);

/* Reads it as the kernel's CPUS{0-3,7} into zeroed `cpus`. Returns false if the list is bad. */
bool literal_read_cpus(struct literal *literal);

/* expression_parse.c */

/*
 * Parses a value or a condition from byte *@at of @text, up to a comma or the end, and moves *@at
 * there. The root is not made a condition.
 */
struct error *expression_parse_value(const char *text, size_t *at, const struct trace_set *set,
				     struct expression **expression);

/* expression_compare.c */

/* Whether @value, of the comparison's left side in the row of @subject, fits its literal. */
bool compare_with_literal(const struct comparison *comparison, const struct trace_set *set,
			  struct field_source *subject, const struct value *value);

/* Whether @value is the text, or has the label, that the comparison's literal spells. */
bool literal_spells(const struct comparison *comparison, const struct value *value);

/* The enum word_fact bits of the literal and that @value. Also looks at the value's label. */
uint32_t literal_facts(const struct comparison *comparison, const struct trace_set *set,
		       struct field_source *subject, const struct value *value);

/* Whether @left and @right, values of its two terms, are of types that it can compare. */
bool values_are_comparable(const struct comparison *comparison, const struct value *left,
			   const struct value *right);

/* Whether its relation holds between two such values. */
bool compare_values(const struct comparison *comparison, const struct value *left,
		    const struct value *right);

/* expression_match.c */

/* Like field_visit(), for any term. In arithmetic, a field stands for its first value. */
bool term_visit(const struct term *term, const struct trace_set *set, struct field_source *subject,
		field_visitor *visitor, void *context);

/* Whether the row has values for both terms of @comparison, and they can be compared. */
bool comparison_terms_meet(const struct comparison *comparison, const struct trace_set *set,
			   struct field_source *subject);

/* Whether it could select a row if no row had a value for these @count comparisons. */
bool expression_can_match_without(const struct expression *expression,
				  const struct comparison *const *absent, size_t count);
