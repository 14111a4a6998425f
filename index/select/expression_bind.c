/* Settles whether the bare word of a comparison is a field or text. */
#include "index/select/event_sample.h"
#include "index/select/expression_tree.h"

struct binder {
	struct event_sample sample;
	const struct expression *expression;
	const struct comparison *comparison;
	struct field_source *source;
	bool names_value, may_name_another;
};

static bool is_named_by_word(void *context, const struct value *value)
{
	struct binder *binder = context;

	binder->may_name_another = value->kind == VALUE_STRING || value->label;
	if (value->kind == VALUE_STRING)
		binder->names_value = literal_spells(binder->comparison, value);
	else if (value_is_number(value) && value->kind != VALUE_REAL)
		binder->names_value = literal_facts(binder->comparison, binder->expression->set,
						    binder->source, value);
	return binder->names_value;
}

static bool bind_by_event(struct event_sample *sample, struct field_source *source)
{
	struct binder *binder = CONTAINER_OF(sample, struct binder, sample);
	const struct expression *expression = binder->expression;
	bool is_open = false;

	for (size_t i = 0; i < expression->comparisons.count; i++) {
		struct comparison *comparison = expression->comparisons.items[i];

		if (comparison->reading != READING_EITHER)
			continue;
		binder->comparison = comparison;
		binder->source = source;
		binder->names_value = false;
		binder->may_name_another = true;
		if (term_visit(comparison->left, expression->set, source, is_named_by_word, binder))
			comparison->terms_have_met |=
				comparison_terms_meet(comparison, expression->set, source);
		if (binder->names_value)
			comparison->reading = READING_LITERAL;
		else if (comparison->terms_have_met && !binder->may_name_another)
			comparison->reading = READING_TERM;
		else
			is_open = true;
	}
	return is_open;
}

void expression_bind(struct expression *expression, struct index *index)
{
	struct binder binder = { { index, .visit = bind_by_event }, .expression = expression };
	bool is_open = false;

	if (expression->is_bound || !index_progress(index).complete)
		return;
	pthread_mutex_lock(&expression->binding);
	for (size_t i = 0; i < expression->comparisons.count; i++)
		is_open |= expression->comparisons.items[i]->reading == READING_EITHER;
	if (is_open && !expression->is_bound)
		event_sample_run(&binder.sample);
	for (size_t i = 0; i < expression->comparisons.count; i++) {
		struct comparison *comparison = expression->comparisons.items[i];

		if (comparison->reading == READING_EITHER && comparison->terms_have_met)
			comparison->reading = READING_TERM;
	}
	expression->is_bound = true;
	pthread_mutex_unlock(&expression->binding);
}
