#include "index/select/filter.h"

#include "lib/i18n.h"

/* Event types beyond this are not remembered, so that a sparse numbering costs no memory. */
#define MOST_TYPES_REMEMBERED (1 << 20)
/* Texts are searched this many at a time, or as many as fill the bytes. */
#define BUNDLE_EVENTS 256
#define BUNDLE_BYTES 8192

enum memory {
	MEMORY_NONE,
	MEMORY_MISS,
	MEMORY_HIT,
	MEMORY_VARIES, /* from one event to the next */
};

struct label_memory {
	uint32_t comm;
	uint8_t result;
};

/* What one pattern was found to match. */
struct pattern_memory {
	ARRAY(struct label_memory) labels;  /* by task */
	ARRAY(uint8_t) symbols;		    /* by name */
	ARRAY(uint8_t) texts[LIMIT_TRACES]; /* by source, then type, kind and EVENT_SAME_TEXT */
};

struct matcher {
	struct filter filter;
	const struct trace_set *set;
	struct cutter *cutter;
	struct field_source subject;
	struct text text;
	struct pattern_memory patterns[FILTER_PATTERNS];

	/* What the expression makes of each name, as an event's name and as its function. */
	ARRAY(uint8_t) name_verdicts;
	ARRAY(uint8_t) function_verdicts;
	struct name_filter possible_names, possible_functions;
};

bool filter_tests_content(const struct filter *filter)
{
	return filter->patterns[0].regex || filter->patterns[1].regex || filter->where ||
	       filter->name || filter->hide_routine || filter->bounded;
}

bool filter_tests_events(const struct filter *filter)
{
	return filter_tests_content(filter) || filter->cuts;
}

bool filter_keeps_task(const struct filter *filter, const struct catalog *catalog, uint32_t task)
{
	return (filter->task == TASK_NONE || filter->task == task) &&
	       cuts_keep_task(filter->cuts, catalog_task(catalog, task));
}

void filter_free(struct filter *filter)
{
	for (size_t i = 0; i < FILTER_PATTERNS; i++)
		regex_free(filter->patterns[i].regex);
	expression_free(filter->where);
	cuts_free(filter->cuts);
	*filter = FILTER_NONE;
}

bool filter_selects_all(const struct filter *filter)
{
	return !filter_tests_events(filter) && filter->task == TASK_NONE;
}

bool filter_needs_whole_index(const struct filter *filter)
{
	return (filter->where && expression_needs_whole_calls(filter->where)) ||
	       cuts_need_whole_index(filter->cuts);
}

struct error *filter_failure(const struct filter *filter)
{
	if (!regex_gave_up(filter->patterns[0].regex) && !cuts_gave_up(filter->cuts) &&
	    !regex_gave_up(filter->patterns[1].regex) && !expression_gave_up(filter->where))
		return NULL;
	return error_new(_("the pattern needs more than the limit of %d steps on one event, so "
			   "matches are missing; "
			   "simplify it, and avoid nested repeats such as (a+)+"),
			 LIMIT_REGEX_STEPS);
}

struct matcher *matcher_new(const struct filter *filter, const struct trace_set *set,
			    struct index *index)
{
	struct matcher *matcher = xcalloc(1, sizeof(*matcher));

	matcher->filter = *filter;
	matcher->set = set;
	matcher->cutter = filter->cuts ? cutter_new(filter->cuts, index) : NULL;
	field_source_init(&matcher->subject, index);
	matcher->subject.cuts = filter->cuts;
	return matcher;
}

void matcher_free(struct matcher *matcher)
{
	if (!matcher)
		return;
	for (size_t i = 0; i < FILTER_PATTERNS; i++) {
		free(matcher->patterns[i].labels.items);
		free(matcher->patterns[i].symbols.items);
		for (size_t source = 0; source < LIMIT_TRACES; source++)
			free(matcher->patterns[i].texts[source].items);
	}
	field_source_free(&matcher->subject);
	cutter_free(matcher->cutter);
	text_free(&matcher->text);
	free(matcher->name_verdicts.items);
	free(matcher->function_verdicts.items);
	free(matcher);
}

struct cutter *matcher_cutter(struct matcher *matcher)
{
	return matcher->cutter;
}

/* Catches up with the names that the catalog has gained. */
static void judge_new_names(struct matcher *matcher)
{
	const uint32_t count = matcher->set->catalog->name_count;

	for (uint32_t name = (uint32_t)matcher->name_verdicts.count; name < count; name++) {
		const enum verdict as_name = expression_verdict(matcher->filter.where,
								&matcher->subject, name, NAME_ANY);
		const enum verdict as_function = expression_verdict(
			matcher->filter.where, &matcher->subject, NAME_ANY, name);

		*ARRAY_ADD(&matcher->name_verdicts) = (uint8_t)as_name;
		*ARRAY_ADD(&matcher->function_verdicts) = (uint8_t)as_function;
		if (as_name != VERDICT_NEVER)
			name_filter_add(&matcher->possible_names, name);
		if (as_function != VERDICT_NEVER)
			name_filter_add(&matcher->possible_functions, name);
	}
}

bool matcher_may_select(struct matcher *matcher, const struct visit *visit)
{
	const struct filter *filter = &matcher->filter;
	const struct summary *summary = visit->summary;

	if (filter->bounded &&
	    (summary->first >= filter->to || summary->first + summary->events <= filter->from))
		return false;
	if (filter->task != TASK_NONE) {
		const struct task_summary *task = visit_task(visit, filter->task);

		if (!task || !task->events)
			return false;
	}
	if (filter->name && !name_filter_has(&summary->names, filter->name))
		return false;
	if (matcher->cutter && !cutter_may_keep(matcher->cutter, visit))
		return false;
	if (!filter->where)
		return true;
	judge_new_names(matcher);
	return name_filters_meet(&matcher->possible_names, &summary->names) &&
	       (matcher->function_verdicts.items[0] != VERDICT_NEVER ||
		name_filters_meet(&matcher->possible_functions, &summary->names));
}

static uint8_t match_text(struct matcher *matcher, struct regex *regex)
{
	return regex_matches(regex, matcher->subject.scratch, matcher->text.data,
			     matcher->text.length)
		       ? MEMORY_HIT
		       : MEMORY_MISS;
}

static ALWAYS_INLINE bool label_matches(struct matcher *matcher, size_t pattern,
					const struct event *event)
{
	ARRAY_RESERVE(&matcher->patterns[pattern].labels, (size_t)event->task + 1);

	struct label_memory *memory = &matcher->patterns[pattern].labels.items[event->task];

	if (UNLIKELY(!memory->result || memory->comm != event->comm)) {
		matcher->text.length = 0;
		catalog_task_label(matcher->set->catalog, event->task, event->comm, &matcher->text);
		*memory = (struct label_memory){
			event->comm, match_text(matcher, matcher->filter.patterns[pattern].regex)
		};
	}
	return memory->result == MEMORY_HIT;
}

static ALWAYS_INLINE bool symbol_matches(struct matcher *matcher, size_t pattern,
					 const struct event *event)
{
	if (LIKELY(!(event->flags & EVENT_BY_ADDRESS)))
		return false;
	ARRAY_RESERVE(&matcher->patterns[pattern].symbols, (size_t)event->function + 1);

	uint8_t *memory = &matcher->patterns[pattern].symbols.items[event->function];

	if (UNLIKELY(!*memory)) {
		const struct name *const symbol = event_symbol(matcher->set, event);

		matcher->text.length = 0;
		if (symbol)
			text_append(&matcher->text, symbol->text, symbol->length);
		*memory = symbol ? match_text(matcher, matcher->filter.patterns[pattern].regex)
				 : MEMORY_MISS;
	}
	return *memory == MEMORY_HIT;
}

static NOINLINE uint8_t match_event(struct matcher *matcher, size_t pattern,
				    const struct event *event)
{
	matcher->text.length = 0;
	event_text(matcher->set, event, &matcher->text);
	return match_text(matcher, matcher->filter.patterns[pattern].regex);
}

static NOINLINE uint8_t judge_type(struct matcher *matcher, size_t pattern,
				   const struct event *event)
{
	const struct needle *needle = regex_needle(matcher->filter.patterns[pattern].regex);
	struct trace *trace = event_trace(matcher->set, event);

	if (event->flags & EVENT_SAME_TEXT)
		return match_event(matcher, pattern, event);
	if (needle && trace && trace->loader->may_hold &&
	    !trace->loader->may_hold(trace, event, needle))
		return MEMORY_MISS;
	return MEMORY_VARIES;
}

static ALWAYS_INLINE size_t text_slot(const struct event *event)
{
	return (size_t)event->type * 8 + (size_t)event->kind * 2 +
	       !(event->flags & EVENT_SAME_TEXT);
}

/* What is known of the text of all events like @event. */
static ALWAYS_INLINE uint8_t recall_text(struct matcher *matcher, size_t pattern,
					 const struct event *event)
{
	if (UNLIKELY(event->type >= MOST_TYPES_REMEMBERED || event->source >= LIMIT_TRACES))
		return MEMORY_VARIES;

	const size_t slot = text_slot(event);

	ARRAY_RESERVE(&matcher->patterns[pattern].texts[event->source], slot + 1);

	uint8_t *memory = &matcher->patterns[pattern].texts[event->source].items[slot];

	if (UNLIKELY(!*memory))
		*memory = judge_type(matcher, pattern, event);
	return *memory;
}

/* Stores the places of those of at most BUNDLE_EVENTS that are not ruled out. Returns how many. */
static size_t find_possible(struct matcher *matcher, size_t pattern, const struct event *events,
			    size_t count, uint16_t *places)
{
	const uint8_t *memory = matcher->patterns[pattern].texts[0].items;
	size_t known = matcher->patterns[pattern].texts[0].capacity, found = 0;

	for (size_t at = 0; at < count; at++) {
		const size_t slot = text_slot(&events[at]);
		uint8_t text = LIKELY(slot < known) ? memory[slot] : MEMORY_NONE;

		if (UNLIKELY(text == MEMORY_NONE)) {
			text = recall_text(matcher, pattern, &events[at]);
			memory = matcher->patterns[pattern].texts[0].items;
			known = matcher->patterns[pattern].texts[0].capacity;
		}
		places[found] = (uint16_t)at;
		found += text != MEMORY_MISS;
	}
	return found;
}

size_t matcher_sift_by_type(struct matcher *matcher, size_t pattern, const struct event *events,
			    size_t count, struct event *kept)
{
	uint16_t places[BUNDLE_EVENTS];
	size_t kept_count = 0;

	for (size_t at = 0; at < count; at += BUNDLE_EVENTS) {
		const size_t found = find_possible(matcher, pattern, events + at,
						   MIN(count - at, BUNDLE_EVENTS), places);

		for (size_t i = 0; i < found; i++)
			kept[kept_count++] = events[at + places[i]];
	}
	return kept_count;
}

/*
 * Narrows the @count events at @places down to those whose text may hold @needle, and returns how
 * many are left. One search over many texts costs a fraction of a match on each.
 */
static size_t sift(struct matcher *matcher, const struct needle *needle, const struct event *events,
		   size_t *places, size_t count)
{
	struct text *text = &matcher->text;
	size_t ends[BUNDLE_EVENTS], kept = 0;

	for (size_t next = 0, last = 0; next < count; next = last) {
		for (text->length = 0; last < count && text->length < BUNDLE_BYTES; last++) {
			const struct event *event = &events[places[last]];
			struct trace *trace = event_trace(matcher->set, event);

			/* What event_text() would escape, the search takes for a find. */
			if (LIKELY(trace))
				trace->loader->text(trace, event, text);
			else
				event_text(matcher->set, event, text);
			ends[last] = text->length;
		}
		for (size_t at = 0; (at = needle_find(needle, text, at)) < text->length;) {
			while (next + 1 < last && ends[next] <= at)
				next++;
			places[kept++] = places[next];
			at = ends[next];
		}
	}
	return kept;
}

/* For at most BUNDLE_EVENTS. */
static void apply_pattern_to_bundle(struct matcher *matcher, size_t pattern,
				    const struct event *events, size_t count, uint8_t *selected)
{
	const struct needle *needle = regex_needle(matcher->filter.patterns[pattern].regex);
	const bool invert = matcher->filter.patterns[pattern].invert;
	size_t places[BUNDLE_EVENTS], open = 0;

	for (size_t at = 0; at < count; at++) {
		if (!selected[at])
			continue;

		const uint8_t known = label_matches(matcher, pattern, &events[at]) ||
						      symbol_matches(matcher, pattern, &events[at])
					      ? MEMORY_HIT
					      : recall_text(matcher, pattern, &events[at]);

		selected[at] = (known == MEMORY_HIT) != invert;
		places[open] = at;
		open += known == MEMORY_VARIES;
	}
	if (needle)
		open = sift(matcher, needle, events, places, open);
	for (size_t i = 0; i < open; i++)
		selected[places[i]] =
			(match_event(matcher, pattern, &events[places[i]]) == MEMORY_HIT) != invert;
}

static void apply_pattern(struct matcher *matcher, size_t pattern, const struct slice *slice,
			  size_t begin, size_t end, uint8_t *selected)
{
	for (size_t at = begin; at < end; at += BUNDLE_EVENTS)
		apply_pattern_to_bundle(matcher, pattern, slice->events.items + at,
					MIN(end - at, BUNDLE_EVENTS), selected + at);
}

static void apply_expression(struct matcher *matcher, const struct slice *slice, size_t begin,
			     size_t end, uint8_t *selected)
{
	struct field_source *subject = &matcher->subject;

	judge_new_names(matcher);
	expression_bind(matcher->filter.where, subject->reader.index);
	field_source_enter(subject, slice);
	for (size_t at = begin; at < end; at++) {
		const struct event *event = &slice->events.items[at];
		uint8_t verdict =
			selected[at] ? matcher->name_verdicts.items[event->name] : VERDICT_NEVER;

		if (verdict == VERDICT_OPEN)
			verdict = matcher->function_verdicts
					  .items[event_bounds_call(event) ? event->function : 0];
		subject->at = at;
		selected[at] = verdict == VERDICT_OPEN
				       ? expression_matches(matcher->filter.where, subject)
				       : verdict == VERDICT_ALWAYS;
	}
	field_source_leave(subject);
}

static bool passes_cheap_tests(const struct filter *filter, const struct event *event)
{
	return (filter->task == TASK_NONE || event->task == filter->task) &&
	       !(filter->hide_routine && event->flags & EVENT_ROUTINE) &&
	       (!filter->name || event->name == filter->name ||
		(event_bounds_call(event) && event->function == filter->name));
}

/* Each byte is 0 or 1, so one product sums eight of them. */
static size_t count_ones(const uint8_t *bytes, size_t size)
{
	size_t count = 0, at = 0;

	for (uint64_t word; at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		count += word * UINT64_C(0x0101010101010101) >> 56;
	}
	while (at < size)
		count += bytes[at++];
	return count;
}

size_t matcher_select(struct matcher *matcher, const struct slice *slice, size_t begin, size_t end,
		      uint8_t *selected)
{
	const struct filter *filter = &matcher->filter;

	if (begin >= end)
		return 0;
	if (matcher->cutter)
		memcpy(selected + begin, cutter_apply(matcher->cutter, slice)->kept.items + begin,
		       end - begin);
	else
		memset(selected + begin, 1, end - begin);
	if (filter->task != TASK_NONE || filter->hide_routine || filter->name) {
		for (size_t at = begin; at < end; at++)
			selected[at] &= passes_cheap_tests(filter, &slice->events.items[at]);
	}
	for (size_t at = begin; filter->bounded && at < end; at++)
		selected[at] &= slice->first + at >= filter->from && slice->first + at < filter->to;
	if (filter->where)
		apply_expression(matcher, slice, begin, end, selected);
	for (size_t pattern = 0; pattern < FILTER_PATTERNS; pattern++) {
		if (filter->patterns[pattern].regex)
			apply_pattern(matcher, pattern, slice, begin, end, selected);
	}
	return count_ones(selected + begin, end - begin);
}
