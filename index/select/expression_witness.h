/* Between expression_check.c, which finds the parts that have no meaning, and the file that says
 * why. */
#pragma once

#include "index/select/expression_check.h"
#include "index/select/expression_tree.h"

/* What the values of a term were, in the events that gave its comparison no meaning. */
enum value_sighting {
	SAW_NUMBER = 1 << 0,
	SAW_TEXT = 1 << 1,
	SAW_LABEL = 1 << 2,
	SAW_REAL = 1 << 3,
	SAW_NEST = 1 << 4, /* a struct, or an empty array */
};

struct field_use {
	const struct term *term;
	bool is_operand; /* of arithmetic */
	bool is_right;
	_Atomic uint32_t sightings;
};

/* The search for a witness: an event in which one comparison has a meaning. */
struct witness_search {
	struct probe probe;
	const struct expression *expression;
	const struct comparison *comparison;
	const struct term *scope; /* a test of the name that must hold as well; or NULL */
	ARRAY(struct field_use) fields;
	bool is_found;
};

/* Why no event is a witness, and how grave that is. */
enum gravity {
	GRAVITY_NOTE,	 /* it has a meaning, but asks for something that never occurs */
	GRAVITY_ABSENT,	 /* no event has a value for it */
	GRAVITY_NONSENSE /* the types do not fit */
};

/* Words the failure of @search. */
struct error *witness_explain(const struct witness_search *search, struct index *index,
			      enum gravity *gravity);
