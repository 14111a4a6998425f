#include "index/select/field.h"

const char *const field_builtins[] = {
	"name",	       "function",   "time", "duration", "depth", "frame", "common_pid",
	"common_comm", "common_cpu", "tid",  "pid",	 "comm",  "cpu",   NULL,
};

enum field_kind field_kind_of(const char *word)
{
	enum field_kind kind = 0;

	while (field_builtins[kind] && strcmp(field_builtins[kind], word) != 0)
		kind++;
	return kind;
}

void field_source_init(struct field_source *source, struct index *index)
{
	*source = (struct field_source){ .reader.index = index, .scratch = regex_scratch_new() };
	event_reader_keep_notes(&source->reader);
}

void field_source_free(struct field_source *source)
{
	field_source_leave(source);
	event_reader_free(&source->reader);
	regex_scratch_free(source->scratch);
	text_free(&source->text);
	text_free(&source->kept);
}

void field_source_enter(struct field_source *source, const struct slice *slice)
{
	source->slice = slice;
	source->span = NULL;
}

void field_source_leave(struct field_source *source)
{
	source->slice = NULL;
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
	if (search->found && !atomic_load_explicit(&field->seen, memory_order_relaxed))
		field->seen = true;
}

static const struct event *partner_of(struct field_source *source, const struct event *event)
{
	const uint32_t partner = source->slice->partners.items[source->at];

	if (!event_bounds_call(event) || event->flags & (EVENT_UNPAIRED | EVENT_WHOLE_CALL))
		return NULL;
	if (partner != PARTNER_NONE)
		return &source->slice->events.items[partner];
	return event_at(&source->reader,
			find_partner(&source->reader, source->slice->first + source->at));
}

static int64_t duration_of(struct field_source *source, const struct event *event)
{
	struct call_end end;

	if (event->kind != EVENT_ENTER || event->duration >= 0)
		return event->duration;
	if (find_call_end(&source->reader, event->task, event->depth,
			  source->slice->first + source->at, &end))
		return end.duration;
	return DURATION_UNKNOWN;
}

static int64_t frame_of(const struct field_source *source)
{
	uint64_t frame = source->slice->first_frame;

	for (size_t at = 0; at < source->at; at++)
		frame += source->slice->events.items[at].role == ROLE_FRAME_END;
	return (int64_t)frame;
}

static bool name_value(const struct trace_set *set, uint32_t id, struct value *value)
{
	const struct name *name = catalog_name(set->catalog, id);

	*value = (struct value){ .kind = VALUE_STRING, .bytes = name->text, .size = name->length };
	return id;
}

static bool number_value(bool present, int64_t number, struct value *value)
{
	*value = (struct value){ .kind = VALUE_SIGNED, .integer = (uint64_t)number };
	return present;
}

static bool builtin_value(enum field_kind kind, const struct trace_set *set,
			  struct field_source *source, struct value *value)
{
	const struct event *event = &source->slice->events.items[source->at];
	const struct task *task = catalog_task(set->catalog, event->task);
	const bool has_tid = task->key.kind != TASK_STANDIN;
	const int64_t duration = kind == FIELD_DURATION ? duration_of(source, event) : 0;

	switch (kind) {
	case FIELD_NAME:
		return name_value(set, event->name, value);
	case FIELD_FUNCTION:
		return name_value(set, event_bounds_call(event) ? event->function : 0, value);
	case FIELD_TIME:
		return number_value(true, event->time, value);
	case FIELD_DURATION:
		return number_value(duration >= 0, duration, value);
	case FIELD_DEPTH:
		return number_value(true, event->depth, value);
	case FIELD_FRAME:
		return number_value(set->has_frames, frame_of(source), value);
	case FIELD_TID:
	case FIELD_COMMON_PID:
		return number_value(has_tid, task_tid(task), value);
	case FIELD_PID:
		return number_value(has_tid, task->pid ? task->pid : task_tid(task), value);
	case FIELD_COMM:
	case FIELD_COMMON_COMM:
		return name_value(set, event_comm(set, event), value);
	default:
		return number_value(event->cpu != CPU_NONE, event_cpu(set, event), value);
	}
}

bool field_visit(struct field *field, const struct trace_set *set, struct field_source *source,
		 field_visitor *visitor, void *context)
{
	const struct event *event = &source->slice->events.items[source->at];
	struct field_search search; /* not zeroed: the levels are many, and few are used */
	struct value value;

	search.sink = (struct field_sink){ take_value, close_value };
	search.field = field;
	search.visitor = visitor;
	search.context = context;
	search.found = search.satisfied = false;
	if (field->kind >= FIELD_TID)
		search_event(&search, field, set, event);
	if (search.satisfied || (search.found && field->kind != FIELD_ANY))
		return true;
	if (field->kind < FIELD_OWN) {
		if (builtin_value(field->kind, set, source, &value))
			hand_over(&search, &value);
	} else if ((event = partner_of(source, event))) {
		search_event(&search, field, set, event);
	}
	return search.found;
}

bool field_needs_whole_index(const struct field *field)
{
	/* A task's process, too, may be learned only later. */
	return field->kind >= FIELD_OWN || field->kind == FIELD_DURATION ||
	       field->kind == FIELD_PID;
}
