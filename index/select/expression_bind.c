/* Settles whether the bare word of a comparison is a field or text. */
#include "index/select/event_sample.h"
#include "index/select/expression_tree.h"

struct binder {
	struct event_sample sample;
	const struct expression *expression;
	const struct comparison *comparison;
	struct field_source *source;
	bool names_value;
};

static bool is_named_by_word(void *context, const struct value *value)
{
	struct binder *binder = context;
	const struct literal *word = &binder->comparison->literal;

	if (value->kind == VALUE_STRING)
		binder->names_value = value->size == word->length &&
				      !memcmp(value->bytes, word->text, word->length);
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
		if (!term_visit(comparison->left, expression->set, source, is_named_by_word,
				binder))
			is_open = true;
		else if (binder->names_value)
			comparison->reading = READING_LITERAL;
		else if (comparison_terms_meet(comparison, expression->set, source))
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
	expression->is_bound = true;
	pthread_mutex_unlock(&expression->binding);
}
