/* Compares a value with a literal, or with another value. */
#include <fnmatch.h>
#include <math.h>

#include "index/select/expression_tree.h"
#include "lib/number.h"
#include "lib/sanitize.h"

#define UNORDERED 2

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

static int32_t order_of_texts(const char *text, size_t length, const char *other,
			      size_t other_length)
{
	const int difference =
		length && other_length ? memcmp(text, other, MIN(length, other_length)) : 0;

	return difference ? COMPARE(difference, 0) : COMPARE(length, other_length);
}

static bool test_text(const struct comparison *comparison, struct field_source *subject,
		      const char *text, size_t length)
{
	const struct literal *literal = &comparison->literal;
	struct text *clean = &subject->text;

	if (comparison->relation == RELATION_SET)
		return length;
	if (comparison->relation == RELATION_BITS)
		return has_flag(text, length, literal);
	if (comparison->relation < RELATION_GLOB)
		return relation_holds(comparison->relation,
				      order_of_texts(text, length, literal->text, literal->length));
	clean->length = 0;
	sanitize_append(clean, text, length, SANITIZE_UTF8);
	if (comparison->relation == RELATION_GLOB)
		return !fnmatch(literal->text, text_terminate(clean), 0);
	return regex_matches(literal->regex, subject->scratch, clean->data, clean->length) ==
	       (comparison->relation == RELATION_REGEX);
}

static uint64_t bits_of(const struct value *value)
{
	return value->kind == VALUE_NULL   ? 0
	       : value->kind == VALUE_BLOB ? value->size
					   : value->integer;
}

static bool is_literal(const struct literal *literal, const char *text, size_t length)
{
	return length == literal->length && !memcmp(text, literal->text, length);
}

bool literal_spells(const struct comparison *comparison, const struct value *value)
{
	if (value->kind == VALUE_STRING)
		return value->size && is_literal(&comparison->literal, value->bytes, value->size);
	return value->label && is_literal(&comparison->literal, value->label, value->label_length);
}

/* An int that was recorded without its sign may fill only the lower half. */
static bool is_constant(const struct literal *literal, const struct value *value, uint64_t bits)
{
	return bits == (uint64_t)(int64_t)literal->constant ||
	       (value->kind == VALUE_UNSIGNED && bits == (uint32_t)literal->constant);
}

uint32_t literal_facts(const struct comparison *comparison, const struct trace_set *set,
		       struct field_source *subject, const struct value *value)
{
	const struct literal *literal = &comparison->literal;
	const uint64_t bits = bits_of(value) & comparison->mask;
	const uint32_t shown = WORD_DEFINED | WORD_SHOWN;
	uint32_t facts = 0;

	if (value->label) {
		/* A symbol stands for any offset in it, and the state "R" for "R+" too. */
		if (is_literal(literal, value->label, value->label_length) ||
		    (literal->length < value->label_length &&
		     value->label[literal->length] == '+' &&
		     (is_literal(literal, value->label, label_symbol_length(value)) ||
		      is_literal(literal, value->label, value->label_length - 1))))
			facts = shown;
		if (comparison->relation == RELATION_BITS &&
		    has_flag(value->label, value->label_length, literal))
			facts |= WORD_DEFINED | WORD_SET;
	} else if (value->kind == VALUE_BOOLEAN) {
		if (!strcmp(literal->text, "true") || !strcmp(literal->text, "false"))
			facts = (*literal->text == 't') == !!bits ? shown : WORD_DEFINED;
	} else if (!strcmp(literal->text, "NULL")) {
		facts = bits ? WORD_DEFINED : shown;
	}
	if (literal->is_address && value->flags & VALUE_HEX && bits == literal->address)
		facts |= shown;
	if (!facts && comparison->left->kind == TERM_FIELD && comparison->mask == UINT64_MAX)
		facts = field_test_word(comparison->left->field, set, subject, bits, literal->text);
	/* The trace's own names come first. */
	if (!facts && literal->constant && !value->label &&
	    relation_is_equality(comparison->relation))
		facts = is_constant(literal, value, bits) ? shown : WORD_DEFINED;
	return facts;
}

/* Whether the literal is a number that the text may show for another, such as -1 or 254,16. */
static bool is_only_shown(const struct literal *literal, const struct value *value)
{
	return literal->is_real || literal->is_quoted || literal->is_address ||
	       (literal->negative && value->kind != VALUE_SIGNED);
}

static bool test_integer(const struct comparison *comparison, const struct trace_set *set,
			 struct field_source *subject, const struct value *value)
{
	const struct literal *literal = &comparison->literal;
	const enum relation relation = comparison->relation;
	const bool is_signed = value->kind == VALUE_SIGNED;
	const uint64_t bits = bits_of(value) & comparison->mask;
	char digits[NUMBER_ROOM];

	if (relation == RELATION_SET)
		return bits;
	if (relation_is_equality(relation)) {
		const bool equal =
			(literal->is_number && !order_of_integers(bits, is_signed, literal)) ||
			((!literal->is_number || is_only_shown(literal, value)) &&
			 literal_facts(comparison, set, subject, value) & WORD_SHOWN);

		return equal == (relation == RELATION_EQUAL);
	}
	if (relation_is_order(relation))
		return literal->is_number &&
		       relation_holds(relation, order_of_integers(bits, is_signed, literal));
	if (literal->cpus)
		return bits < LIMIT_CPUS && literal->cpus[bits / 64] >> bits % 64 & 1;
	if (relation == RELATION_BITS && literal->is_number)
		return bits & (literal->negative ? -literal->magnitude : literal->magnitude);
	if (relation == RELATION_BITS)
		return literal_facts(comparison, set, subject, value) & WORD_SET;
	if (value->label)
		return test_text(comparison, subject, value->label, value->label_length);
	if (value->kind == VALUE_BOOLEAN)
		return test_text(comparison, subject, bits ? "true" : "false", bits ? 4 : 5);

	const char *end =
		is_signed ? put_signed(digits, (int64_t)bits) : put_unsigned(digits, bits);

	return test_text(comparison, subject, digits, (size_t)(end - digits));
}

bool compare_with_literal(const struct comparison *comparison, const struct trace_set *set,
			  struct field_source *subject, const struct value *value)
{
	const struct literal *literal = &comparison->literal;

	switch (value->kind) {
	case VALUE_STRING:
		if (literal->is_number && !literal->is_quoted &&
		    comparison->relation > RELATION_UNEQUAL)
			return false;
		return test_text(comparison, subject, value->bytes, value->size);
	case VALUE_REAL:
		if (comparison->relation == RELATION_SET)
			return value->real != 0;
		return relation_holds(
			comparison->relation,
			literal->is_number
				? order_of_reals(value->real, literal, value->flags & VALUE_SINGLE)
				: UNORDERED);
	case VALUE_STRUCT:
	case VALUE_ARRAY:
		return comparison->relation == RELATION_SET ||
		       comparison->relation == RELATION_UNEQUAL;
	default:
		return test_integer(comparison, set, subject, value);
	}
}

bool values_are_comparable(const struct comparison *comparison, const struct value *left,
			   const struct value *right)
{
	if (left->kind == VALUE_STRING || right->kind == VALUE_STRING)
		return left->kind == right->kind && comparison->relation != RELATION_BITS;
	if (!value_is_number(left) || !value_is_number(right))
		return false;
	if (comparison->relation == RELATION_BITS &&
	    (left->kind == VALUE_REAL || right->kind == VALUE_REAL))
		return false;
	/* In `state == running` the word is one of the field's labels. */
	return !left->label || !comparison->is_ambiguous ||
	       term_word(comparison->right) == FIELD_OWN;
}

bool compare_values(const struct comparison *comparison, const struct value *left,
		    const struct value *right)
{
	if (left->kind == VALUE_STRING)
		return relation_holds(
			comparison->relation,
			order_of_texts(left->bytes, left->size, right->bytes, right->size));

	const uint64_t bits = bits_of(left) & comparison->mask, other = bits_of(right);
	const bool negative = right->kind == VALUE_SIGNED && (int64_t)other < 0;
	const struct literal number = { .is_real = right->kind == VALUE_REAL,
					.negative = negative,
					.magnitude = negative ? -other : other,
					.real = right->real };
	/* Arithmetic is signed, so an address that is compared with a sum of others is too. */
	const bool has_sum = comparison->left->height || comparison->right->height;

	if (comparison->relation == RELATION_BITS)
		return bits & other;
	if (number.is_real && isnan(number.real))
		return relation_holds(comparison->relation, UNORDERED);
	if (left->kind == VALUE_REAL)
		return relation_holds(comparison->relation,
				      order_of_reals(left->real, &number, false));
	if (has_sum && !number.is_real)
		return relation_holds(comparison->relation, COMPARE((int64_t)bits, (int64_t)other));
	return relation_holds(comparison->relation,
			      order_of_integers(bits, left->kind == VALUE_SIGNED, &number));
}
