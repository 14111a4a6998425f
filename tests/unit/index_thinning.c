/* Answers from thin slices against those from whole ones. */
#include <xxhash.h>

#include "index/analysis/groups.h"
#include "tests/unit/support/specimen.h"

#define QUESTIONS 6

/* How many slices could be read thin, by enum thinning and then with cuts or without. */
static uint64_t thin_slices[THINNING_TO_MATCHES + 1][2];

static void count_thin_slices(struct specimen *specimen, enum thinning thinning,
			      const struct filter *filter, uint32_t deepest)
{
	struct thinner *thinner = thinner_new(thinning, filter, specimen->index);
	struct slice slice = { 0 };

	for (uint64_t number = 0; thinner && number < index_progress(specimen->index).slices;
	     number++)
		thin_slices[thinning][filter->cuts != NULL] +=
			thinner_read(thinner, number, deepest, &slice);
	slice_free(&slice);
	thinner_free(thinner);
}

/* Hashes, in order, all that a walker is told of the calls above its `deepest`. */
struct call_hasher {
	struct call_walker walker;
	uint64_t hash;
};

static void add_words(struct call_walker *walker, const int64_t *words, size_t size)
{
	struct call_hasher *hasher = CONTAINER_OF(walker, struct call_hasher, walker);

	hasher->hash = XXH3_64bits_withSeed(words, size, hasher->hash);
}

static void open_call(struct call_walker *walker, uint32_t task, struct call *call,
		      const struct call *parent, const struct event *event)
{
	(void)task;
	(void)event;
	call->tag = parent ? parent->tag + 1 : 0;
	call->opaque = walker->deepest && call->tag >= walker->deepest;
}

static void close_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	const int64_t words[] = { task,		  call->function,  call->tag,
				  call->start,	  call->duration,  call->children,
				  call->selected, call->recursive, event != NULL };

	if (!call->opaque)
		add_words(walker, words, sizeof(words));
}

static void add_instant(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			const struct call *parent)
{
	const int64_t words[] = { event->task, event->name, event->time,
				  parent ? parent->function : 0 };

	(void)ordinal;
	add_words(walker, words, sizeof(words));
}

static uint64_t hash_calls(struct specimen *specimen, const struct selection *selection,
			   uint32_t deepest, bool thins)
{
	const struct call_handlers handlers = { open_call, close_call, add_instant,
						.ignores_payloads = true, .ignores_places = thins };
	struct call_hasher hasher = { .walker = { specimen->set, &handlers, .deepest = deepest } };

	assert_true(scan_calls(specimen->index, selection, &hasher.walker, NULL));
	call_walker_free(&hasher.walker);
	return hasher.hash;
}

static const struct event *pick_event(struct specimen *specimen, bool is_call)
{
	const struct event *event = model_event(&specimen->model, pick_ordinal(specimen));

	for (uint32_t i = 0; i < 50 && event_bounds_call(event) != is_call; i++)
		event = model_event(&specimen->model, pick_ordinal(specimen));
	return event;
}

static void add_function(struct specimen *specimen, struct function_set *functions)
{
	const uint32_t function = event_callee(pick_event(specimen, true));
	struct text pattern = { 0 };

	if (!function)
		return;
	function_pattern_quote(catalog_name(specimen->set->catalog, function), &pattern);
	assert_null(function_set_add(functions, text_terminate(&pattern)));
	text_free(&pattern);
}

static struct selection pick_selection(struct specimen *specimen, uint32_t number)
{
	struct selection selection = { .to = specimen->count, .filter = FILTER_NONE };

	if (number % 3 == 2)
		pick_range(specimen, &selection.from, &selection.to);
	return selection;
}

static void check_focus(struct specimen *specimen)
{
	for (uint32_t number = 0; number < QUESTIONS; number++) {
		struct selection selection = pick_selection(specimen, number);
		struct cuts *cuts = selection.filter.cuts = xcalloc(1, sizeof(*cuts));

		for (uint32_t kind = CUT_FOCUS; kind <= CUT_HIDE; kind++) {
			if (kind == CUT_FOCUS || (number && random_chance(&specimen->random, 40)))
				add_function(specimen, &cuts->functions[kind]);
		}
		cuts->levels = number % 2 * (uint32_t)random_below(&specimen->random, 4);
		assert_int_equal(hash_calls(specimen, &selection, 0, true),
				 hash_calls(specimen, &selection, 0, false));
		count_thin_slices(specimen, THINNING_TO_CALLS, &selection.filter, 0);
		cuts_free(cuts);
	}
}

static void check_depth(struct specimen *specimen)
{
	for (uint32_t deepest = 1; deepest <= QUESTIONS / 2; deepest++) {
		const struct selection selection = pick_selection(specimen, deepest);

		assert_int_equal(hash_calls(specimen, &selection, deepest, true),
				 hash_calls(specimen, &selection, deepest, false));
		count_thin_slices(specimen, THINNING_TO_CALLS, &selection.filter, deepest);
	}
}

/* Appends the table of the rows of @selection that pass @where. */
static void tabulate(struct specimen *specimen, struct selection selection, const char *where,
		     const char *of, struct text *out)
{
	struct group_question question = { 0 };
	struct spool_cursor cursor = { 0 };
	struct groups groups = { 0 };

	assert_null(expression_parse(where, specimen->set, &selection.filter.where));
	assert_null(formula_parse_list("name", specimen->set, &question.by));
	assert_null(formula_parse(of, specimen->set, &question.of));
	assert_null(groups_gather(&groups, &question, specimen->index, &selection, NULL));
	text_varint(out, groups.rows);
	text_varint(out, groups.lacking);
	for (uint64_t row = 0; row < groups.records.count; row++) {
		const struct reader record = spool_read(&groups.records, &cursor, row);

		text_sized(out, record.data, record.size);
	}
	count_thin_slices(specimen, THINNING_TO_NAMES, &selection.filter, 0);
	text_free(&cursor.buffer);
	groups_free(&groups);
	group_question_free(&question);
	filter_free(&selection.filter);
}

static void check_names(struct specimen *specimen)
{
	/* With these the largest row comes first, last, anywhere, and nowhere. */
	static const char *const values[] = { "1", "time / 1ns", "time / 1ns - time / 7ns * 7",
					      "1 / (time / 1ns - time / 1ns)" };

	for (uint32_t number = 0; number < QUESTIONS; number++) {
		const struct selection selection = pick_selection(specimen, number);
		const char *of = specimen->set->clock == CLOCK_KIND_NANOSECONDS
					 ? values[number % COUNT_OF(values)]
					 : "1";
		struct text where = { 0 }, thin = { 0 }, whole = { 0 };

		for (uint32_t i = 0; i <= number % 2; i++) {
			const struct name *name = catalog_name(
				specimen->set->catalog, pick_event(specimen, number == 5)->name);

			text_string(&where, i ? " || name == " : "(name == ");
			expression_quote(name->text, name->length, &where);
		}
		text_char(&where, ')');
		tabulate(specimen, selection, text_terminate(&where), of, &thin);
		text_string(&where, " && depth >= 0");
		tabulate(specimen, selection, text_terminate(&where), of, &whole);
		assert_int_equal(thin.length, whole.length);
		assert_memory_equal(thin.data, whole.data, whole.length);
		text_free(&where);
		text_free(&thin);
		text_free(&whole);
	}
}

/* Hashes how many matches each slice has. */
struct match_hasher {
	struct scan scan;
	uint64_t hash;
};

static bool hash_piece(struct scan *scan, struct piece *piece)
{
	struct match_hasher *hasher = CONTAINER_OF(scan, struct match_hasher, scan);

	hasher->hash = XXH3_64bits_withSeed(&piece->matches, sizeof(piece->matches), hasher->hash);
	return true;
}

static uint64_t hash_matches(struct specimen *specimen, const struct selection *selection,
			     enum thinning thinning)
{
	struct match_hasher hasher = { .scan = { .set = specimen->set,
						 .index = specimen->index,
						 .selection = *selection,
						 .thinning = thinning,
						 .deliver = hash_piece } };

	assert_true(scan_run(&hasher.scan));
	return hasher.hash;
}

/* A filter's pattern, a search's, both, and patterns that tasks' labels match. */
static void check_matches(struct specimen *specimen)
{
	static const char *const patterns[QUESTIONS][FILTER_PATTERNS] = {
		{ "\\(1", NULL }, { NULL, "\\) = 2" }, { "\\(", "1\\)" },
		{ "1", NULL },	  { NULL, "-1" },      { "\\(", "2" },
	};

	for (uint32_t number = 0; number < QUESTIONS; number++) {
		struct selection selection = pick_selection(specimen, number);

		for (size_t i = 0; i < FILTER_PATTERNS; i++) {
			if (patterns[number][i])
				assert_null(regex_compile(patterns[number][i], false,
							  &selection.filter.patterns[i].regex));
		}
		assert_int_equal(hash_matches(specimen, &selection, THINNING_TO_MATCHES),
				 hash_matches(specimen, &selection, THINNING_NONE));
		count_thin_slices(specimen, THINNING_TO_MATCHES, &selection.filter, 0);
		filter_free(&selection.filter);
	}
}

static void check_that_slices_were_thin(void **state)
{
	(void)state;
	assert_in_range(thin_slices[THINNING_TO_NAMES][false], 1000, UINT64_MAX);
	assert_in_range(thin_slices[THINNING_TO_MATCHES][false], 1000, UINT64_MAX);
	assert_in_range(thin_slices[THINNING_TO_CALLS][false], 1000, UINT64_MAX);
	assert_in_range(thin_slices[THINNING_TO_CALLS][true], 1000, UINT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = { SPECIMEN_TEST(check_focus), SPECIMEN_TEST(check_depth),
					    SPECIMEN_TEST(check_names),
					    SPECIMEN_TEST(check_matches),
					    cmocka_unit_test(check_that_slices_were_thin) };

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}
