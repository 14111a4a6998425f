/*
 * Evaluates an expression on a row. A comparison with a field that the row lacks is neither true
 * nor false, and stays so under "!", as in SQL: only a true result selects the row.
 */
#include "index/select/expression_tree.h"

/* A set of the results that are possible. */
enum outcome {
	OUTCOME_FALSE = 1 << 0,
	OUTCOME_TRUE = 1 << 1,
	OUTCOME_ABSENT = 1 << 2,
	OUTCOME_ANY = 7,
};

struct test {
	const struct trace_set *set;
	struct field_source *subject;
	bool has_row; /* if not, only the following are known */
	uint32_t name, function;
	const struct comparison *const *absent;
	size_t absent_count;
};

/* What arithmetic works on. */
struct operand {
	bool is_found, is_real;
	int64_t integer;
	double real;
};

static uint32_t test_term(const struct test *test, const struct term *term);

static struct test test_of_row(const struct trace_set *set, struct field_source *subject)
{
	const struct event *event = field_source_event(subject);

	return (struct test){ .set = set,
			      .subject = subject,
			      .has_row = true,
			      .name = subject->span ? subject->span->name : event->name,
			      .function = event_bounds_call(event) ? event->function : 0 };
}

static bool take_operand(void *context, const struct value *value)
{
	const bool is_real = value->kind == VALUE_REAL;
	const uint64_t bits = value->kind == VALUE_BLOB	  ? value->size
			      : value->kind == VALUE_NULL ? 0
							  : value->integer;

	*(struct operand *)context =
		(struct operand){ value_is_number(value), is_real, (int64_t)bits,
				  is_real ? value->real : (double)(int64_t)bits };
	return true;
}

static bool calculate_reals(enum term_kind kind, double a, double b, struct value *result)
{
	*result = (struct value){ .kind = VALUE_REAL };
	if (kind == TERM_DIVIDE && b == 0)
		return false;
	result->real = kind == TERM_ADD	       ? a + b
		       : kind == TERM_SUBTRACT ? a - b
		       : kind == TERM_MULTIPLY ? a * b
					       : __builtin_floor(a / b);
	return true;
}

/* Returns false if the result overflows or is undefined. */
static bool calculate_integers(enum term_kind kind, int64_t a, int64_t b, struct value *result)
{
	int64_t number = 0;
	const bool fails = kind == TERM_ADD	   ? __builtin_add_overflow(a, b, &number)
			   : kind == TERM_SUBTRACT ? __builtin_sub_overflow(a, b, &number)
			   : kind == TERM_MULTIPLY ? __builtin_mul_overflow(a, b, &number)
						   : !b || (a == INT64_MIN && b == -1);

	if (kind == TERM_DIVIDE && !fails)
		number = a / b - (a % b && (a < 0) != (b < 0));
	*result = (struct value){ .kind = VALUE_SIGNED, .integer = (uint64_t)number };
	return !fails;
}

static bool calculate(const struct term *term, const struct trace_set *set,
		      struct field_source *subject, struct value *result)
{
	struct operand a = { 0 }, b = { 0 };

	term_visit(term->first_child, set, subject, take_operand, &a);
	if (a.is_found)
		term_visit(term->first_child->next, set, subject, take_operand, &b);
	if (!b.is_found)
		return false;
	return a.is_real || b.is_real
		       ? calculate_reals(term->kind, a.real, b.real, result)
		       : calculate_integers(term->kind, a.integer, b.integer, result);
}

/* `flags & 3` is the masked number, and any other condition is true or false. */
static bool evaluate_condition(const struct term *term, const struct trace_set *set,
			       struct field_source *subject, struct value *result)
{
	const struct comparison *comparison =
		term->kind == TERM_COMPARISON ? term->comparison : NULL;
	const struct test test = test_of_row(set, subject);
	struct operand operand = { 0 };

	if (comparison && comparison->relation == RELATION_BITS &&
	    comparison->reading == READING_LITERAL && comparison->literal.is_number) {
		const struct literal *mask = &comparison->literal;

		term_visit(comparison->left, set, subject, take_operand, &operand);
		*result = (struct value){ .kind = VALUE_UNSIGNED,
					  .flags = VALUE_HEX,
					  .integer = (uint64_t)operand.integer &
						     (mask->negative ? -mask->magnitude
								     : mask->magnitude) };
		return operand.is_found && !operand.is_real;
	}

	const uint32_t outcome = test_term(&test, term);

	*result = (struct value){ .kind = VALUE_BOOLEAN, .integer = outcome == OUTCOME_TRUE };
	return outcome != OUTCOME_ABSENT;
}

static struct value constant_value(const struct literal *constant)
{
	return (struct value){ .kind = constant->is_real		 ? VALUE_REAL
				       : constant->magnitude > INT64_MAX ? VALUE_UNSIGNED
									 : VALUE_SIGNED,
			       .integer = constant->negative ? -constant->magnitude
							     : constant->magnitude,
			       .real = constant->real };
}

bool term_visit(const struct term *term, const struct trace_set *set, struct field_source *subject,
		field_visitor *visitor, void *context)
{
	struct value value;

	if (term->kind == TERM_FIELD)
		return field_visit(term->field, set, subject, visitor, context);
	if (term->kind == TERM_CONSTANT)
		value = constant_value(term->constant);
	else if (term->kind >= TERM_COMPARISON ? !evaluate_condition(term, set, subject, &value)
					       : !calculate(term, set, subject, &value))
		return false;
	visitor(context, &value);
	return true;
}

/* Tries each value of a comparison's left side, with each of its right. */
struct trial {
	const struct comparison *comparison;
	const struct trace_set *set;
	struct field_source *subject;
	enum right_reading reading;
	const struct value *left;
	bool terms_meet, holds;
};

static bool try_pair(void *context, const struct value *right)
{
	struct trial *trial = context;

	if (values_are_comparable(trial->comparison, trial->left, right)) {
		trial->terms_meet = true;
		trial->holds = compare_values(trial->comparison, trial->left, right);
	}
	return trial->holds;
}

static bool try_value(void *context, const struct value *value)
{
	struct trial *trial = context;
	const struct comparison *comparison = trial->comparison;
	/* Text that a field really holds stays text, even if another field has that name. */
	const bool is_text = comparison->is_ambiguous && literal_spells(comparison, value);

	trial->left = value;
	trial->terms_meet |= is_text;
	if (trial->reading != READING_LITERAL && !is_text)
		term_visit(comparison->right, trial->set, trial->subject, try_pair, trial);
	trial->left = NULL;
	if (is_text || (trial->reading != READING_TERM && !trial->terms_meet))
		trial->holds = compare_with_literal(comparison, trial->set, trial->subject, value);
	return trial->holds;
}

bool comparison_terms_meet(const struct comparison *comparison, const struct trace_set *set,
			   struct field_source *subject)
{
	struct trial trial = { comparison, set, subject, .reading = READING_TERM };

	term_visit(comparison->left, set, subject, try_value, &trial);
	return trial.terms_meet;
}

static enum outcome test_name(const struct test *test, const struct comparison *comparison,
			      uint32_t id)
{
	if (id == NAME_ANY)
		return OUTCOME_ANY;
	if (!id)
		return OUTCOME_ABSENT;

	const struct name *name = catalog_name(test->set->catalog, id);
	const struct value value = { .kind = VALUE_STRING,
				     .bytes = name->text,
				     .size = name->length };

	return compare_with_literal(comparison, test->set, test->subject, &value) ? OUTCOME_TRUE
										  : OUTCOME_FALSE;
}

static enum outcome test_comparison(const struct test *test, const struct comparison *comparison)
{
	const enum field_kind word = term_word(comparison->left);
	struct trial trial = { comparison, test->set, test->subject,
			       .reading = atomic_load_explicit(&comparison->reading,
							       memory_order_relaxed) };

	for (size_t i = 0; i < test->absent_count; i++) {
		if (test->absent[i] == comparison)
			return OUTCOME_ABSENT;
	}
	if (trial.reading == READING_LITERAL && (word == FIELD_NAME || word == FIELD_FUNCTION))
		return test_name(test, comparison,
				 word == FIELD_NAME ? test->name : test->function);
	if (!test->has_row)
		return OUTCOME_ANY;
	if (!term_visit(comparison->left, test->set, test->subject, try_value, &trial) ||
	    (trial.reading == READING_TERM && !trial.terms_meet))
		return OUTCOME_ABSENT;
	return trial.holds ? OUTCOME_TRUE : OUTCOME_FALSE;
}

static uint32_t negate(uint32_t outcomes)
{
	return (outcomes & OUTCOME_ABSENT) | (outcomes & OUTCOME_TRUE) >> 1 |
	       (outcomes & OUTCOME_FALSE) << 1;
}

static uint32_t conjoin(uint32_t a, uint32_t b)
{
	const bool absent = (a & OUTCOME_ABSENT && b & ~OUTCOME_FALSE) ||
			    (b & OUTCOME_ABSENT && a & ~OUTCOME_FALSE);

	return ((a | b) & OUTCOME_FALSE) | (a & b & OUTCOME_TRUE) | (absent ? OUTCOME_ABSENT : 0);
}

static uint32_t test_term(const struct test *test, const struct term *term)
{
	if (term->kind == TERM_COMPARISON)
		return test_comparison(test, term->comparison);
	if (term->kind == TERM_PROBE && !test->has_row)
		return OUTCOME_ANY;
	if (term->kind == TERM_PROBE)
		return term->probe->holds(term->probe, test->subject) ? OUTCOME_TRUE
								      : OUTCOME_FALSE;
	if (term->kind == TERM_NOT)
		return negate(test_term(test, term->first_child));

	/* "Any" is "not all of the negations". */
	uint32_t all = OUTCOME_TRUE;

	for (const struct term *child = term->first_child; child && all != OUTCOME_FALSE;
	     child = child->next) {
		const uint32_t outcomes = test_term(test, child);

		all = conjoin(all, term->kind == TERM_ANY ? negate(outcomes) : outcomes);
	}
	return term->kind == TERM_ANY ? negate(all) : all;
}

bool expression_matches(struct expression *expression, struct field_source *subject)
{
	const struct test test = test_of_row(expression->set, subject);

	return test_term(&test, expression->root) == OUTCOME_TRUE;
}

enum verdict expression_verdict(struct expression *expression, struct field_source *subject,
				uint32_t name, uint32_t function)
{
	const struct test test = { expression->set, subject, .name = name, .function = function };
	const uint32_t outcomes = test_term(&test, expression->root);

	return outcomes == OUTCOME_TRUE	 ? VERDICT_ALWAYS
	       : outcomes & OUTCOME_TRUE ? VERDICT_OPEN
					 : VERDICT_NEVER;
}

bool expression_can_match_without(const struct expression *expression,
				  const struct comparison *const *absent, size_t count)
{
	const struct test test = { expression->set, .name = NAME_ANY, .function = NAME_ANY,
				   .absent = absent, .absent_count = count };

	return test_term(&test, expression->root) & OUTCOME_TRUE;
}

bool expression_needs_whole_calls(const struct expression *expression)
{
	return expression->needs_whole_index;
}

bool expression_needs_tracking(const struct expression *expression)
{
	for (size_t i = 0; i < expression->fields.count; i++) {
		const enum field_kind kind = expression->fields.items[i]->kind;

		if (kind != FIELD_NAME && kind != FIELD_TIME && kind < FIELD_OWN)
			return true;
	}
	return false;
}

bool expression_gave_up(const struct expression *expression)
{
	for (size_t i = 0; expression && i < expression->comparisons.count; i++) {
		if (regex_gave_up(expression->comparisons.items[i]->literal.regex))
			return true;
	}
	return false;
}
