#include "index/select/field.h"

#include "index/select/call_facts.h"
#include "index/select/field_builtin.h"
#include "index/select/field_marker.h"

#define WORD_MEMOS 1024

/* What a loader said of one word and one number. */
struct word_memo {
	const char *word;
	uint64_t number;
	uint32_t type, facts;
};

void field_source_init(struct field_source *source, struct index *index)
{
	*source = (struct field_source){ .reader.index = index, .scratch = regex_scratch_new() };
}

void field_source_free(struct field_source *source)
{
	field_source_leave(source);
	call_facts_free(source->calls);
	definitions_free(source->definitions);
	free(source->word_memos);
	regex_scratch_free(source->scratch);
	text_free(&source->label);
	text_free(&source->module);
	text_free(&source->text);
	text_free(&source->kept);
}

void field_source_enter(struct field_source *source, const struct slice *slice)
{
	source->slice = slice;
	source->span = NULL;
	source->partner_of = source->frames_at = 0;
	source->frames = 0;
	if (source->calls)
		call_facts_enter(source->calls, slice);
}

void field_source_leave(struct field_source *source)
{
	source->slice = NULL;
	source->partner_of = 0;
	event_reader_release(&source->reader);
}

/* Follows a path through an event's fields as they stream by. */
struct field_search {
	struct field_sink sink;
	const struct field *field;
	field_visitor *visitor;
	void *context;
	bool found, satisfied;
	uint32_t depth, skipped;
	struct field_level {
		uint32_t steps; /* how much of the path leads here */
		bool is_array, is_forms;
		uint64_t members;
	} levels[LIMIT_NESTING + 2];
};

/* How many steps of the path are done at @value, or -1 if it is off the path. */
static int64_t follow_path(struct field_search *search, const struct value *value)
{
	struct field_level *level = &search->levels[search->depth];
	const uint32_t steps = level->steps;
	const uint64_t member = level->members++;
	const struct path_step *step =
		steps < search->field->path.count ? &search->field->path.items[steps] : NULL;

	if (level->is_array && (!step || step->name))
		return steps;
	if (level->is_array)
		return step->index == member ? (int64_t)steps + 1 : -1;
	if (step && step->name && value->name && *step->name == *value->name &&
	    !strcmp(step->name, value->name))
		return steps + 1;
	if (level->is_forms ? !member : !value->name || !*value->name)
		return steps;
	return -1;
}

static void hand_over(struct field_search *search, const struct value *value)
{
	search->found = true;
	search->satisfied = search->visitor(search->context, value);
}

/* The kernel's FIELD.function: the symbol that an address lies in. */
static void take_function(struct field_search *search, const struct value *value, int64_t steps)
{
	const struct field *field = search->field;

	if (steps + 1 != (int64_t)field->path.count || !field->path.items[steps].name ||
	    strcmp(field->path.items[steps].name, "function") != 0)
		return;
	hand_over(search, &(struct value){ .kind = VALUE_STRING,
					   .bytes = value->label,
					   .size = label_symbol_length(value) });
}

static void take_value(struct field_sink *sink, const struct value *value)
{
	struct field_search *search = CONTAINER_OF(sink, struct field_search, sink);
	const bool nests = value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;

	if (search->field->kind == FIELD_ANY) {
		if (!nests && value->kind != VALUE_BLOB && !search->satisfied)
			hand_over(search, value);
		return;
	}

	const int64_t steps =
		search->skipped || search->satisfied ? -1 : follow_path(search, value);
	const bool stands_for_members =
		value->kind == VALUE_ARRAY ? value->size : value->flags & VALUE_FORMS;
	const bool arrived = steps == (int64_t)search->field->path.count && !stands_for_members;

	if (arrived)
		hand_over(search, value);
	else if (value->label && steps > 0)
		take_function(search, value, steps);
	if (nests && (steps < 0 || arrived || search->depth > LIMIT_NESTING))
		search->skipped++;
	else if (nests)
		search->levels[++search->depth] =
			(struct field_level){ (uint32_t)steps, value->kind == VALUE_ARRAY,
					      value->flags & VALUE_FORMS, 0 };
}

static void close_value(struct field_sink *sink)
{
	struct field_search *search = CONTAINER_OF(sink, struct field_search, sink);

	if (search->skipped)
		search->skipped--;
	else if (search->depth)
		search->depth--;
}

/* The loader is asked once for each type of event. */
static int32_t place_of(struct field *field, struct trace *trace, const struct event *event)
{
	if (!trace || !trace->loader->find_field || field->kind == FIELD_ANY)
		return FIELD_PLACE_UNKNOWN;

	const uint64_t key = ((uint64_t)event->source << 24 | event->type) + 1;
	_Atomic uint64_t *slot = &field->places[key % FIELD_CACHED_TYPES];
	uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);

	if (entry >> 32 != key) {
		entry = key << 32 | (uint32_t)trace->loader->find_field(trace, event,
									field->path.items[0].name);
		atomic_store_explicit(slot, entry, memory_order_relaxed);
	}
	return (int32_t)entry;
}

static void search_event(struct field_search *search, struct field *field,
			 const struct trace_set *set, const struct event *event)
{
	struct trace *trace = event_trace(set, event);
	const int32_t place = place_of(field, trace, event);

	search->depth = search->skipped = 0;
	search->levels[0] = (struct field_level){ 0 };
	if (place >= 0)
		trace->loader->field(trace, event, (uint32_t)place, &search->sink);
	else if (place == FIELD_PLACE_UNKNOWN)
		event_fields(set, event, &search->sink);
}

/* Words of a marker's text come last, so that no field is hidden by one. */
static void search_row(struct field_search *search, struct field *field,
		       const struct trace_set *set, struct field_source *source)
{
	const struct field_span *span = source->span;
	const struct event *event = field_source_event(source), *partner = NULL;
	const bool takes_all = field->kind == FIELD_ANY;

	search->depth = search->skipped = 0;
	search->levels[0] = (struct field_level){ 0 };
	for (size_t i = 0; span && i < span->extra_count; i++)
		take_value(&search->sink, &span->extra[i]);
	/* The scheduler's events have no such field, and begin most of the spans. */
	if (span && field->kind == FIELD_TASK && event->role >= ROLE_SWITCH &&
	    event->role <= ROLE_WAKE)
		return;
	if (!search->found || takes_all)
		search_event(search, field, set, event);
	if (search->satisfied || (search->found && !takes_all) || field->kind < FIELD_SELF)
		return;
	if ((partner = field_source_partner(source)))
		search_event(search, field, set, partner);
	for (size_t i = 0; i < 2 && !search->found && !takes_all; i++) {
		const struct event *marker = i ? partner : event;

		if (marker && marker->role == ROLE_MARKER)
			marker_words(set, marker, &search->sink);
	}
}

bool field_visit(struct field *field, const struct trace_set *set, struct field_source *source,
		 field_visitor *visitor, void *context)
{
	struct field_search search; /* not zeroed: the levels are many, and few are used */
	struct value value;

	search.sink = (struct field_sink){ take_value, close_value };
	search.field = field;
	search.visitor = visitor;
	search.context = context;
	search.found = search.satisfied = false;
	if (field->kind >= FIELD_TID && !(field->not_in_calls && !source->span &&
					  event_bounds_call(field_source_event(source))))
		search_row(&search, field, set, source);
	if (!search.found && field->kind < FIELD_OWN &&
	    builtin_value(field->kind, set, source, &value))
		hand_over(&search, &value);
	return search.found;
}

void field_prepare(struct field *field, const struct trace_set *set)
{
	field->not_in_calls = set && field->path.count;
	for (uint32_t i = 0; field->not_in_calls && i < set->count; i++) {
		struct trace *trace = set->members[i].trace;

		field->not_in_calls =
			trace->loader->calls_may_have &&
			!trace->loader->calls_may_have(trace, field->path.items[0].name);
	}
}

uint32_t field_test_word(struct field *field, const struct trace_set *set,
			 struct field_source *source, uint64_t number, const char *word)
{
	const struct event *event = field_source_event(source);
	struct trace *trace = event_trace(set, event);

	if (!trace || !trace->loader->test_word || field->path.count != 1 ||
	    field->kind < FIELD_TID)
		return 0;
	if (place_of(field, trace, event) < 0)
		event = field_source_partner(source);
	if (!event || event_trace(set, event) != trace || place_of(field, trace, event) < 0)
		return 0;
	if (!source->word_memos)
		source->word_memos = xcalloc(WORD_MEMOS, sizeof(*source->word_memos));

	const uint32_t type = (uint32_t)event->source << 24 | event->type;
	struct word_memo *memo =
		&source->word_memos[((number + (uintptr_t)word + type) * HASH_SPREAD >> 32) %
				    WORD_MEMOS];

	if (memo->word != word || memo->number != number || memo->type != type)
		*memo = (struct word_memo){
			word, number, type,
			trace->loader->test_word(trace, event, field->path.items[0].name, word)
		};
	return memo->facts;
}

bool field_needs_whole_index(const struct field *field)
{
	/* A task's process, too, may be learned only later. */
	return field->kind >= FIELD_SELF || field->kind == FIELD_DURATION ||
	       field->kind == FIELD_PID;
}
