/* What users type. An input is a position or an expression, which is tried on every sample. */
#include "index/query/position.h"
#include "index/select/expression_check.h"
#include "index/select/filter.h"
#include "index/select/formula.h"
#include "tests/fuzz/harness.h"

static bool take_typing_error(struct error *error, const char *text)
{
	REQUIRE(!error || error->column <= (int32_t)strlen(text));
	return take_error(error);
}

static void check_position(struct index *index, const char *text)
{
	const struct index_progress progress = index_progress(index);
	const int64_t origins[] = { TIME_NONE, progress.reach };
	struct event_reader reader = { .index = index };
	struct position position;

	if (take_typing_error(position_parse(text, index_set(index), &position), text))
		return;
	for (size_t i = 0; i < 2 * COUNT_OF(origins); i++) {
		uint64_t ordinal;

		REQUIRE(position_find(&reader, &position, origins[i / 2], i % 2, &ordinal) !=
			LANDING_PENDING);
		REQUIRE(ordinal <= progress.events);
	}
	event_reader_release(&reader);
}

void fuzz_position(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct position position;

	if (!take_typing_error(position_parse(text, NULL, &position), text)) {
		for (size_t i = 0; i < SAMPLE_COUNT; i++)
			check_position(sample_index(i), text);
	}
	free(text);
}

struct checking {
	struct index *index;
	struct matcher *matcher;
};

/* A slice that its summary rules out must have no match. */
static enum walk_step check_slice(void *context, const struct visit *visit)
{
	const struct checking *checking = context;

	if (!visit->is_slice)
		return WALK_INTO;

	const struct slice *slice = index_slice(checking->index, visit->slice);
	uint8_t *selected = xmalloc(slice->events.count);

	REQUIRE(!matcher_select(checking->matcher, slice, 0, slice->events.count, selected) ||
		matcher_may_select(checking->matcher, visit));
	free(selected);
	index_release_slice(checking->index, slice);
	return WALK_OVER;
}

static void check_expression(size_t sample, const char *text)
{
	struct index *index = sample_index(sample);
	const uint64_t slices = index_progress(index).slices;
	struct filter filter = FILTER_NONE;

	if (take_typing_error(expression_parse(text, index_set(index), &filter.where), text))
		return;

	struct matcher *matcher = matcher_new(&filter, index_set(index), index);

	index_walk(index, 0, MIN(slices, 6), false, check_slice,
		   &(struct checking){ index, matcher });
	matcher_free(matcher);
	take_error(filter_failure(&filter));
	take_typing_error(expression_check(filter.where, index, NULL).error, text);
	expression_free(filter.where);
}

static void check_formulas(size_t sample, const char *text)
{
	struct index *index = sample_index(sample);
	struct formula_list list = { 0 };
	struct field_source source;
	struct value value;

	if (take_typing_error(formula_parse_list(text, index_set(index), &list), text))
		return;

	const struct slice *slice = index_slice(index, 0);

	field_source_init(&source, index);
	field_source_enter(&source, slice);
	for (size_t i = 0; i < list.count; i++) {
		take_typing_error(formula_check(list.items[i], index, NULL), text);
		for (source.at = 0; source.at < slice->events.count; source.at++)
			REQUIRE(!formula_evaluate(list.items[i], &source, &value) ||
				(value.kind != VALUE_STRUCT && value.kind != VALUE_ARRAY));
	}
	field_source_free(&source);
	index_release_slice(index, slice);
	formula_list_free(&list);
}

void fuzz_where(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct expression *expression = NULL;

	if (!take_typing_error(expression_parse(text, NULL, &expression), text)) {
		expression_free(expression);
		for (size_t i = 0; i < SAMPLE_COUNT; i++)
			check_expression(i, text);
	}
	check_formulas(size % SAMPLE_COUNT, text);
	free(text);
}
