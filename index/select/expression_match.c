/*
 * Tests events against an expression. A comparison with a field that the event lacks is neither
 * true nor false, and stays so under "!", as in SQL: only a true result selects the event.
 */
#include <fnmatch.h>
#include <math.h>

#include "index/select/expression_tree.h"
#include "lib/number.h"
#include "lib/sanitize.h"

/* A set of the results that are possible. */
enum outcome {
	OUTCOME_FALSE = 1 << 0,
	OUTCOME_TRUE = 1 << 1,
	OUTCOME_ABSENT = 1 << 2,
	OUTCOME_ANY = 7,
};

#define UNORDERED 2

struct test {
	const struct trace_set *set;
	struct field_source *subject;
	const struct event *event; /* NULL if only the following are known */
	uint32_t name, function;
};

static bool relation_holds(enum relation relation, int32_t order)
{
	switch (relation) {
	case RELATION_EQUAL:
		return order == 0;
	case RELATION_UNEQUAL:
		return order != 0;
	case RELATION_LESS:
		return order == -1;
	case RELATION_AT_MOST:
		return order == -1 || order == 0;
	case RELATION_GREATER:
		return order == 1;
	case RELATION_AT_LEAST:
		return order == 1 || order == 0;
	default:
		return false;
	}
}

static int32_t order_of_reals(double value, const struct literal *literal, bool single)
{
	double wanted = literal->is_real
				? literal->real
				: (double)literal->magnitude * (literal->negative ? -1 : 1);

	if (single)
		wanted = (float)wanted;
	return isnan(value) ? UNORDERED : COMPARE(value, wanted);
}

static int32_t order_of_integers(uint64_t bits, bool is_signed, const struct literal *literal)
{
	const bool negative = is_signed && (int64_t)bits < 0;
	const uint64_t magnitude = negative ? -bits : bits;

	if (literal->is_real)
		return order_of_reals((double)magnitude * (negative ? -1 : 1), literal, false);
	if (literal->hex && !literal->negative && bits == literal->magnitude)
		return 0;
	if (negative != literal->negative)
		return negative ? -1 : 1;
	return COMPARE(magnitude, literal->magnitude) * (negative ? -1 : 1);
}

/* Whether one of the words of "A|B | C" is the literal. */
static bool has_flag(const char *label, size_t length, const struct literal *literal)
{
	for (size_t at = 0, end; at < length; at = end + 1) {
		for (end = at; end < length && !strchr("|,+ ", label[end]);)
			end++;
		if (end - at == literal->length &&
		    !memcmp(label + at, literal->text, literal->length))
			return true;
	}
	return false;
}

static bool test_text(const struct test *test, const struct comparison *comparison,
		      const char *text, size_t length)
{
	const struct literal *literal = &comparison->literal;
	struct text *clean = &test->subject->text;

	if (comparison->relation == RELATION_SET)
		return length;
	if (comparison->relation == RELATION_BITS)
		return has_flag(text, length, literal);
	if (comparison->relation < RELATION_GLOB) {
		const int difference =
			length ? memcmp(text, literal->text, MIN(length, literal->length)) : 0;
		const int32_t order =
			difference ? COMPARE(difference, 0) : COMPARE(length, literal->length);

		return relation_holds(comparison->relation, order);
	}
	clean->length = 0;
	sanitize_append(clean, text, length, SANITIZE_UTF8);
	if (comparison->relation == RELATION_GLOB)
		return !fnmatch(literal->text, text_terminate(clean), 0);
	return regex_matches(literal->regex, test->subject->scratch, clean->data, clean->length) ==
	       (comparison->relation == RELATION_REGEX);
}

static bool test_integer(const struct test *test, const struct comparison *comparison,
			 const struct value *value)
{
	const struct literal *literal = &comparison->literal;
	const uint64_t bits = value->kind == VALUE_NULL ? 0 : value->integer & comparison->mask;
	char digits[NUMBER_ROOM];

	if (comparison->relation == RELATION_SET)
		return bits;
	if (literal->is_number && comparison->relation == RELATION_BITS)
		return bits & (literal->negative ? -literal->magnitude : literal->magnitude);
	if (literal->is_number)
		return relation_holds(
			comparison->relation,
			order_of_integers(bits, value->kind == VALUE_SIGNED, literal));
	if (comparison->relation > RELATION_UNEQUAL && comparison->relation < RELATION_BITS)
		return false;
	if (value->label)
		return test_text(test, comparison, value->label, value->label_length);
	if (value->kind == VALUE_BOOLEAN)
		return test_text(test, comparison, bits ? "true" : "false", bits ? 4 : 5);
	if (!bits && !strcmp(literal->text, "NULL"))
		return relation_holds(comparison->relation, 0);

	const char *end = value->kind == VALUE_SIGNED ? put_signed(digits, (int64_t)bits)
						      : put_unsigned(digits, bits);

	return test_text(test, comparison, digits, (size_t)(end - digits));
}

static bool test_value(const struct test *test, const struct comparison *comparison,
		       const struct value *value)
{
	const struct literal *literal = &comparison->literal;

	switch (value->kind) {
	case VALUE_STRING:
		if (literal->is_number && comparison->relation > RELATION_UNEQUAL)
			return false;
		return test_text(test, comparison, value->bytes, value->size);
	case VALUE_REAL:
		if (comparison->relation == RELATION_SET)
			return value->real != 0;
		return relation_holds(
			comparison->relation,
			literal->is_number
				? order_of_reals(value->real, literal, value->flags & VALUE_SINGLE)
				: UNORDERED);
	case VALUE_BLOB:
		return test_integer(
			test, comparison,
			&(struct value){ .kind = VALUE_UNSIGNED, .integer = value->size });
	case VALUE_STRUCT:
	case VALUE_ARRAY:
		return comparison->relation == RELATION_SET ||
		       comparison->relation == RELATION_UNEQUAL;
	default:
		return test_integer(test, comparison, value);
	}
}

static enum outcome test_name(const struct test *test, const struct comparison *comparison,
			      uint32_t id)
{
	if (id == NAME_ANY)
		return OUTCOME_ANY;
	if (!id)
		return OUTCOME_ABSENT;

	const struct name *name = catalog_name(test->set->catalog, id);

	return test_text(test, comparison, name->text, name->length) ? OUTCOME_TRUE : OUTCOME_FALSE;
}

struct value_test {
	const struct test *test;
	const struct comparison *comparison;
	bool holds;
};

static bool try_value(void *context, const struct value *value)
{
	struct value_test *trial = context;

	trial->holds = test_value(trial->test, trial->comparison, value);
	return trial->holds;
}

static enum outcome test_comparison(const struct test *test, struct comparison *comparison)
{
	struct value_test trial = { test, comparison, false };

	if (comparison->field.kind == FIELD_NAME)
		return test_name(test, comparison, test->name);
	if (comparison->field.kind == FIELD_FUNCTION)
		return test_name(test, comparison, test->function);
	if (!test->event)
		return OUTCOME_ANY;
	if (!field_visit(&comparison->field, test->set, test->subject, try_value, &trial))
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
	const struct event *event = &subject->slice->events.items[subject->at];
	const struct test test = { expression->set, subject, event, event->name,
				   event_bounds_call(event) ? event->function : 0 };

	return test_term(&test, expression->root) == OUTCOME_TRUE;
}

enum verdict expression_verdict(struct expression *expression, struct field_source *subject,
				uint32_t name, uint32_t function)
{
	const uint32_t outcomes = test_term(
		&(struct test){ expression->set, subject, NULL, name, function }, expression->root);

	return outcomes == OUTCOME_TRUE	 ? VERDICT_ALWAYS
	       : outcomes & OUTCOME_TRUE ? VERDICT_OPEN
					 : VERDICT_NEVER;
}

bool expression_needs_whole_calls(const struct expression *expression)
{
	for (size_t i = 0; i < expression->comparisons.count; i++) {
		if (field_needs_whole_index(&expression->comparisons.items[i]->field))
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

char *expression_unseen_field(const struct expression *expression, size_t number, size_t *column)
{
	for (size_t i = 0; expression && i < expression->comparisons.count; i++) {
		const struct comparison *comparison = expression->comparisons.items[i];
		struct text path = { 0 };

		if (comparison->field.kind != FIELD_OWN || comparison->field.seen || number--)
			continue;
		for (size_t step = 0; step < comparison->field.path.count; step++) {
			if (comparison->field.path.items[step].name)
				text_printf(&path, "%s%s", step ? "." : "",
					    comparison->field.path.items[step].name);
		}
		*column = comparison->column;
		return text_take(&path);
	}
	return NULL;
}
