/* What users type. An input is a position or an expression, which is tried on every sample. */
#include "index/query/position.h"
#include "index/select/field_names.h"
#include "index/select/filter.h"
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
	static struct field_names vocabularies[SAMPLE_COUNT];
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
	if (!vocabularies[sample].fields.count)
		field_names_gather(&vocabularies[sample], index, (uint32_t)slices);
	take_typing_error(field_names_check(&vocabularies[sample], filter.where), text);
	expression_free(filter.where);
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
	free(text);
}
