#include "index/select/thinner.h"

#include "index/decode/sort_merge.h"
#include "index/decode/tracker.h"
#include "index/select/call_sieve.h"
#include "index/store/rewind.h"
#include "lib/ascii.h"

#define READ_BYTES 65536
#define FAILURES_FORGIVEN 4
#define MOST_SLICES_UNTRIED 256

struct thinner {
	struct index *index;
	ARRAY(uint8_t) wanted; /* by name */
	struct wanted_names names;
	struct name_filter name_filter; /* the same */
	struct sort_merger *sorter;
	struct extent_list extents;
	uint32_t failures, earlier_failures, untried;

	struct sieve untracked;	 /* with THINNING_TO_NAMES and THINNING_TO_MATCHES */
	struct matcher *by_type; /* only with the latter, and a pattern */
	size_t pattern;

	struct call_sieve *by_calls; /* only with THINNING_TO_CALLS */
	struct trace_state state;    /* the true one, before the slice */
	struct state_mover mover;
	struct tracker tracker; /* starts each slice anew, and gets its tasks from `source` */
	struct task_source source;
};

static size_t sift_by_name(struct sieve *sieve, const struct event *events, size_t count,
			   struct event *kept)
{
	const struct wanted_names *names = sieve->names;
	size_t kept_count = 0;

	for (const struct event *event = events; event < events + count; event++) {
		if (!name_is_wanted(names, event->name))
			continue;
		if (event->kind != EVENT_INSTANT)
			return SIEVE_GAVE_UP;
		kept[kept_count++] = *event;
	}
	return kept_count;
}

static size_t sift_to_matches(struct sieve *sieve, const struct event *events, size_t count,
			      struct event *kept)
{
	struct thinner *thinner = CONTAINER_OF(sieve, struct thinner, untracked);

	if (sieve->names) {
		count = sift_by_name(sieve, events, count, kept);
		events = kept;
	}
	if (count == SIEVE_GAVE_UP || !thinner->by_type)
		return count;
	count = matcher_sift_by_type(thinner->by_type, thinner->pattern, events, count, kept);
	/* The pattern matches no task's label, so any task will do for one that is not known. */
	for (size_t at = 0; at < count; at++)
		kept[at].task = kept[at].task == TASK_OF_CPU ? 0 : kept[at].task;
	return count;
}

/* A pattern also matches a task's label, which is a name, a dash and a tid. */
static bool label_may_hold(const struct catalog *catalog, struct needle needle)
{
	const char *dash = memchr(needle.text, '-', needle.length);
	struct text text = { 0 };
	uint8_t digits = 0;

	needle.length = dash ? (uint8_t)(dash - needle.text) : needle.length;
	while (digits < needle.length && is_digit(needle.text[digits]))
		digits++;
	if (digits == needle.length)
		return true;
	text_string(&text, "<...>");

	bool is_found = needle_find(&needle, &text, 0) < text.length;

	for (uint32_t id = 0; !is_found && id < catalog->name_count; id++) {
		const struct name *name = catalog_name(catalog, id);

		if (name->length < needle.length)
			continue;
		text.length = 0;
		text_append(&text, name->text, name->length);
		is_found = needle_find(&needle, &text, 0) < text.length;
	}
	text_free(&text);
	return is_found;
}

/* Whether the loader is given the pattern's needle. That spoils the events' times and fields. */
static bool searches_bytes(const struct filter *filter, const struct trace_set *set)
{
	return set->members[0].trace->searches_its_bytes && !filter->where;
}

/* An untracked event has no true label, so the pattern must be one that no label matches. */
static bool allows_pattern(const struct filter *filter, size_t pattern, const struct trace_set *set)
{
	const struct needle *needle = regex_needle(filter->patterns[pattern].regex);

	return (set->members[0].trace->has_untracked_text || searches_bytes(filter, set)) &&
	       needle && !filter->patterns[pattern].invert &&
	       !label_may_hold(set->catalog, *needle);
}

static bool allows_expression(const struct filter *filter, const struct trace_set *set)
{
	return set->clock != CLOCK_KIND_NONE && !expression_needs_tracking(filter->where);
}

static bool allows_matches(const struct filter *filter, const struct trace_set *set)
{
	struct filter rest = *filter;

	for (size_t i = 0; i < FILTER_PATTERNS; i++) {
		if (filter->patterns[i].regex && !allows_pattern(filter, i, set))
			return false;
		rest.patterns[i].regex = NULL;
	}
	rest.where = NULL;
	return set->count == 1 && filter_selects_all(&rest) && !filter_selects_all(filter) &&
	       (!filter->where || allows_expression(filter, set));
}

bool thin_matches_print(const struct filter *filter, const struct trace_set *set)
{
	return set->members[0].trace->prints_untracked || searches_bytes(filter, set);
}

static void copy_task(struct task_source *source, struct task_track *track)
{
	struct thinner *thinner = CONTAINER_OF(source, struct thinner, source);
	const struct task_track *known = trace_state_task(&thinner->state, track->task);

	for (size_t depth = 0; depth < known->stack.count; depth++)
		*ARRAY_ADD(&track->stack) = known->stack.items[depth];
	track->status = known->status;
	track->seen = known->seen;
}

static bool is_allowed(enum thinning thinning, const struct filter *filter,
		       const struct trace_set *set)
{
	struct filter rest = *filter;

	if (thinning == THINNING_NONE || set->stream_count > MOST_STREAMS_TO_SIFT)
		return false;
	if (thinning == THINNING_TO_MATCHES)
		return allows_matches(filter, set);
	if (thinning == THINNING_TO_CALLS)
		return set->clock != CLOCK_KIND_NONE && !filter_tests_content(filter) &&
		       (!filter->cuts || (cuts_have(filter->cuts, CUT_FOCUS) &&
					  !cuts_need_whole_index(filter->cuts)));
	rest.where = NULL;
	return filter->where && allows_expression(filter, set) && filter_selects_all(&rest);
}

static void choose_names(struct thinner *thinner, const struct filter *filter)
{
	const struct catalog *catalog = index_set(thinner->index)->catalog;
	struct field_source subject;

	field_source_init(&subject, thinner->index);
	if (filter->where)
		expression_bind(filter->where, thinner->index);
	for (uint32_t id = 0; id < catalog->name_count; id++) {
		const struct name *name = catalog_name(catalog, id);

		*ARRAY_ADD(&thinner->wanted) =
			filter->where ? expression_verdict(filter->where, &subject, id, NAME_ANY) !=
						VERDICT_NEVER
				      : function_set_has(&filter->cuts->functions[CUT_FOCUS], name,
							 subject.scratch) ||
						function_set_has(&filter->cuts->functions[CUT_DROP],
								 name, subject.scratch);
		if (thinner->wanted.items[id])
			name_filter_add(&thinner->name_filter, id);
	}
	field_source_free(&subject);
	thinner->names = (struct wanted_names){ thinner->wanted.items, thinner->wanted.count };
}

static void aim_at_matches(struct thinner *thinner, const struct filter *filter)
{
	const struct trace_set *set = index_set(thinner->index);
	const size_t pattern = !filter->patterns[0].regex;
	const struct regex *regex = filter->patterns[pattern].regex;

	thinner->untracked = (struct sieve){
		.names = filter->where ? &thinner->names : NULL,
		.needle = searches_bytes(filter, set) ? regex_needle(regex) : NULL,
		.needs_order = thin_matches_print(filter, set),
		.sift = sift_to_matches,
	};
	thinner->by_type = regex ? matcher_new(filter, set, thinner->index) : NULL;
	thinner->pattern = pattern;
}

struct thinner *thinner_new(enum thinning thinning, const struct filter *filter,
			    struct index *index)
{
	const struct trace_set *set = index_set(index);

	if (!index_progress(index).complete || !is_allowed(thinning, filter, set))
		return NULL;

	struct thinner *thinner = xcalloc(1, sizeof(*thinner));

	thinner->index = index;
	if (filter->where || filter->cuts)
		choose_names(thinner, filter);
	thinner->sorter = sort_merger_new(set, READ_BYTES, 1);
	if (thinning == THINNING_TO_NAMES)
		thinner->untracked = (struct sieve){ &thinner->names, .sift = sift_by_name };
	if (thinning == THINNING_TO_MATCHES)
		aim_at_matches(thinner, filter);
	if (thinning == THINNING_TO_CALLS)
		thinner->by_calls =
			call_sieve_new(set->catalog, filter->cuts ? &thinner->names : NULL);
	thinner->tracker.set = set;
	thinner->source.recall = copy_task;
	return thinner;
}

void thinner_free(struct thinner *thinner)
{
	if (!thinner)
		return;
	free(thinner->wanted.items);
	sort_merger_free(thinner->sorter);
	extent_list_free(&thinner->extents);
	matcher_free(thinner->by_type);
	call_sieve_free(thinner->by_calls);
	trace_state_free(&thinner->state);
	state_mover_free(&thinner->mover, thinner->index);
	tracker_free(&thinner->tracker);
	free(thinner);
}

static bool read_calls(struct thinner *thinner, uint64_t number, uint32_t deepest,
		       struct slice *slice)
{
	struct trace_state *state = &thinner->tracker.state;

	state_mover_go(&thinner->mover, &thinner->state, thinner->index, number);
	if (!sort_merger_sift(thinner->sorter, &thinner->extents,
			      call_sieve_start(thinner->by_calls, &thinner->state, deepest), slice))
		return false;
	trace_state_reset(state);
	state->source = &thinner->source;
	state->events = slice->first;
	tracker_run(&thinner->tracker, slice, 0, slice->events.count);
	tracker_cut(&thinner->tracker, NULL);
	return true;
}

static bool read_untracked(struct thinner *thinner, struct slice *slice)
{
	if (!sort_merger_sift(thinner->sorter, &thinner->extents, &thinner->untracked, slice))
		return false;
	ARRAY_RESERVE(&slice->partners, slice->events.count + 1);
	memset(slice->partners.items, 0xff, slice->events.count * sizeof(uint32_t));
	return true;
}

/* Leaves out the extents that are known to have none of the wanted names. */
static void narrow_extents(struct thinner *thinner, const struct summary *summary)
{
	const uint64_t wanted = name_filter_digest(&summary->names, &thinner->name_filter);
	struct extent *extents = thinner->extents.extents.items;
	size_t kept = 0;

	for (size_t i = 0; i < thinner->extents.extents.count; i++) {
		if (!extents[i].names || extents[i].names & wanted)
			extents[kept++] = extents[i];
	}
	thinner->extents.extents.count = kept;
}

bool thinner_read(struct thinner *thinner, uint64_t number, uint32_t deepest, struct slice *slice)
{
	if (thinner->by_calls && !thinner->names.marks && !deepest)
		return false;
	if (thinner->untried) {
		thinner->untried--;
		return false;
	}

	const struct node *node = index_node(thinner->index, 0, number);

	slice_clear(slice);
	slice_reserve(slice, node->summary.events);
	slice->first = node->summary.first;
	index_read_extents(thinner->index, node, &thinner->extents);

	/* Where a stream's time goes back, an event that is left out may decide the order. */
	const bool loses_order = thinner->untracked.needs_order && node->summary.steps_back &&
				 thinner->extents.extents.count > 1;
	const bool has_extents = thinner->extents.extents.count;

	if (thinner->untracked.names)
		narrow_extents(thinner, &node->summary);
	index_release_node(thinner->index, node);
	thinner->earlier_failures = thinner->failures;
	thinner->failures = 0;
	if (has_extents && !loses_order &&
	    (thinner->by_calls ? read_calls(thinner, number, deepest, slice)
			       : read_untracked(thinner, slice)))
		return true;
	thinner_refuse(thinner);
	return false;
}

void thinner_refuse(struct thinner *thinner)
{
	thinner->failures = thinner->earlier_failures + 1;
	if (thinner->failures > FAILURES_FORGIVEN)
		thinner->untried = MIN(thinner->failures * thinner->failures / FAILURES_FORGIVEN,
				       MOST_SLICES_UNTRIED);
	thinner->failures = MIN(thinner->failures, MOST_SLICES_UNTRIED);
}
