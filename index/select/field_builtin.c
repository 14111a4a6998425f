#include "index/select/field_builtin.h"

#include "index/query/interrupt.h"
#include "index/select/call_facts.h"
#include "loaders/api_state.h"

#define DEFINITIONS 1024

const char *const field_builtins[] = {
	"name",		 "function",	"time",	      "duration",      "depth",	  "frame",
	"common_pid",	 "common_comm", "common_cpu", "tid",	       "pid",	  "comm",
	"cpu",		 "self",	"running",    "runnable",      "asleep",  "caller",
	"module",	 "file",	"line",	      "task",	       "context", "irqs_off",
	"preempt_count", "draws",	"uploaded",   "state_changes", NULL,
};

/* Where the function of some events is defined. Finding that out can be slow. */
struct definition {
	uint64_t key, site; /* `key` is 0 in one that is not to be reused */
	struct text file;
	uint32_t line;
};

enum field_kind field_kind_of(const char *word)
{
	enum field_kind kind = 0;

	while (field_builtins[kind] && strcmp(field_builtins[kind], word) != 0)
		kind++;
	return kind;
}

enum field_unit field_unit_of(enum field_kind kind)
{
	if (kind == FIELD_DURATION || (kind >= FIELD_SELF && kind <= FIELD_ASLEEP))
		return UNIT_DURATION;
	return kind == FIELD_TIME ? UNIT_TIME : UNIT_NONE;
}

/* The facts about the slice of @source, made on first use. */
static struct call_fact_cache *field_source_calls(struct field_source *source)
{
	if (!source->calls) {
		source->calls = call_facts_new(source->reader.index, source->cuts);
		call_facts_enter(source->calls, source->slice);
	}
	return source->calls;
}

const struct event *field_source_partner(struct field_source *source)
{
	if (source->span)
		return source->span->last;

	const struct slice *slice = source->slice;
	const struct event *event = &slice->events.items[source->at];
	const uint32_t partner = slice->partners.items[source->at];

	if (!event_bounds_call(event) || event->flags & (EVENT_UNPAIRED | EVENT_WHOLE_CALL))
		return NULL;
	if (partner != PARTNER_NONE)
		return &slice->events.items[partner];
	if (source->partner_of != source->at + 1) {
		source->partner = event_at(&source->reader,
					   call_other_end(field_source_calls(source), source->at));
		source->partner_of = source->at + 1;
	}
	return source->partner;
}

void definitions_free(struct definition *definitions)
{
	for (size_t i = 0; definitions && i < DEFINITIONS; i++)
		text_free(&definitions[i].file);
	free(definitions);
}

static bool text_value(const char *text, size_t length, struct value *value)
{
	*value = (struct value){ .kind = VALUE_STRING, .bytes = text, .size = length };
	return length;
}

static bool name_value(const struct trace_set *set, uint32_t id, struct value *value)
{
	const struct name *name = catalog_name(set->catalog, id);

	return text_value(name->text, name->length, value);
}

static bool number_value(bool present, int64_t number, struct value *value)
{
	*value = (struct value){ .kind = VALUE_SIGNED, .integer = (uint64_t)number };
	return present;
}

static uint64_t frame_of(struct field_source *source)
{
	if (source->span)
		return source->span->frame;
	if (source->frames_at > source->at)
		source->frames = source->frames_at = 0;
	while (source->frames_at < source->at)
		source->frames +=
			source->slice->events.items[source->frames_at++].role == ROLE_FRAME_END;
	return source->slice->first_frame + source->frames;
}

static const struct definition *locate(const struct trace_set *set, struct field_source *source,
				       const struct event *event)
{
	struct trace *trace = event ? event_trace(set, event) : NULL;

	if (!trace || !trace->loader->locate)
		return NULL;
	if (!source->definitions)
		source->definitions = xcalloc(DEFINITIONS, sizeof(*source->definitions));

	/* Static functions can share a name, but not the loader's note of their address. */
	const bool is_reusable =
		event_bounds_call(event) && !(event->flags & EVENT_WHOLE_CALL) && event->extra;
	const uint64_t key =
		(uint64_t)event->function << 32 | (uint32_t)event->source << 24 | event->type;
	struct definition *definition =
		&source->definitions[((key ^ event->extra) * HASH_SPREAD >> 32) % DEFINITIONS];

	if (!is_reusable || !definition->key || definition->key != key ||
	    definition->site != event->extra) {
		definition->key = is_reusable ? key : 0;
		definition->site = event->extra;
		definition->file.length = definition->line = 0;
		if (!trace->loader->locate(trace, event, &definition->file, &definition->line))
			definition->file.length = 0;
	}
	return definition->file.length ? definition : NULL;
}

static bool definition_value(enum field_kind kind, const struct trace_set *set,
			     struct field_source *source, struct value *value)
{
	const struct event *event = field_source_event(source);
	const struct definition *definition = locate(set, source, event);

	if (!definition && event->kind == EVENT_EXIT && !event->extra)
		definition = locate(set, source, field_source_partner(source));
	if (!definition)
		return false;
	return kind == FIELD_FILE
		       ? text_value(definition->file.data, definition->file.length, value)
		       : number_value(definition->line, definition->line, value);
}

static bool append_module(const struct trace_set *set, const struct event *event, struct text *out)
{
	struct trace *trace = event ? event_trace(set, event) : NULL;

	out->length = 0;
	return trace && event_bounds_call(event) && trace->loader->module &&
	       trace->loader->module(trace, event, out);
}

static bool module_value(const struct trace_set *set, struct field_source *source,
			 struct value *value)
{
	const struct event *event = field_source_event(source);
	struct text *name = &source->module;

	return (append_module(set, event, name) ||
		(event->kind == EVENT_EXIT &&
		 append_module(set, field_source_partner(source), name))) &&
	       text_value(name->data, name->length, value);
}

/* Both ends of a call have the label of its entry, even if the task is renamed in between. */
static bool label_value(const struct trace_set *set, struct field_source *source,
			struct value *value)
{
	const struct field_span *span = source->span;
	const struct event *event = field_source_event(source);
	const struct event *entry =
		!span && event->kind == EVENT_EXIT ? field_source_partner(source) : NULL;
	const uint32_t task = span ? span->task : event->task;
	const uint32_t comm = span ? span->comm : entry ? entry->comm : event->comm;
	const uint64_t key = ((uint64_t)task << 32 | comm) + 1;

	if (source->label_key != key) {
		source->label_key = key;
		source->label.length = 0;
		catalog_task_label(set->catalog, task, comm, &source->label);
	}
	return text_value(source->label.data, source->label.length, value);
}

static bool task_value(enum field_kind kind, const struct trace_set *set,
		       const struct field_source *source, struct value *value)
{
	const struct field_span *span = source->span;
	struct event who = *field_source_event(source);

	if (span) {
		who.task = span->task;
		who.comm = span->comm;
		who.cpu = span->cpu;
	}

	const struct task *task = catalog_task(set->catalog, who.task);
	const bool has_tid = task->key.kind != TASK_STANDIN;

	switch (kind) {
	case FIELD_TID:
	case FIELD_COMMON_PID:
		return number_value(has_tid, task_tid(task), value);
	case FIELD_PID:
		return number_value(has_tid, task->pid ? task->pid : task_tid(task), value);
	case FIELD_COMM:
	case FIELD_COMMON_COMM:
		return name_value(set, event_comm(set, &who), value);
	default:
		return number_value(who.cpu != CPU_NONE, event_cpu(set, &who), value);
	}
}

static bool flag_value(enum field_kind kind, const struct trace_set *set, const struct event *event,
		       struct value *value)
{
	const char *context = context_name(event->context);
	struct preemption preemption;

	if (kind == FIELD_CONTEXT)
		return context && text_value(context, strlen(context), value);
	if (!event_preemption(set, event, &preemption) ||
	    (kind == FIELD_PREEMPT_COUNT && preemption.lacks_count))
		return false;
	number_value(true, kind == FIELD_IRQS_OFF ? preemption.irqs_off : preemption.count, value);
	if (kind == FIELD_IRQS_OFF)
		value->kind = VALUE_BOOLEAN;
	return true;
}

/* The words that a call has and a span does not. */
static bool call_value(enum field_kind kind, const struct trace_set *set,
		       struct field_source *source, struct value *value)
{
	struct time_split split;
	int64_t time = 0;

	if (source->span)
		return false;
	if (kind == FIELD_CALLER)
		return name_value(set, call_caller(field_source_calls(source), source->at), value);
	if ((kind == FIELD_SELF ? !trace_set_has_durations(set) : set->clock == CLOCK_KIND_NONE) ||
	    !event_bounds_call(field_source_event(source)))
		return false;
	if (kind == FIELD_SELF)
		time = call_self_time(field_source_calls(source), source->at);
	else if (!call_time_split(field_source_calls(source), source->at, &split))
		return false;
	else
		time = kind == FIELD_RUNNING	? split.running
		       : kind == FIELD_RUNNABLE ? split.runnable
						: split.asleep;
	return number_value(time >= 0, time, value);
}

static int64_t duration_of(struct field_source *source)
{
	const struct event *event = field_source_event(source);

	if (source->span)
		return source->span->duration;
	if (event->kind != EVENT_ENTER || event->duration >= 0)
		return event->duration;
	return call_duration(field_source_calls(source), source->at);
}

/* What one graphics call adds to the figures of its frame. */
static bool graphics_value(enum field_kind kind, const struct trace_set *set,
			   const struct field_source *source, const struct event *event,
			   struct value *value)
{
	struct trace *trace = event_trace(set, event);

	if (source->span || !trace || !trace->loader->model || !(event->flags & EVENT_WHOLE_CALL))
		return false;
	if (kind == FIELD_STATE_CHANGES)
		return number_value(true, trace->loader->model->changes_state(trace, event), value);
	return number_value(true, kind == FIELD_DRAWS ? event->role == ROLE_DRAW : event->amount,
			    value);
}

bool builtin_value(enum field_kind kind, const struct trace_set *set, struct field_source *source,
		   struct value *value)
{
	const struct event *event = field_source_event(source);

	switch (kind) {
	case FIELD_NAME:
		return name_value(set, source->span ? source->span->name : event->name, value);
	case FIELD_FUNCTION:
		return name_value(set, event_bounds_call(event) ? event->function : 0, value);
	case FIELD_TIME:
		return number_value(true, event->time, value);
	case FIELD_DURATION:
		number_value(true, duration_of(source), value);
		/* Without a clock only a call records how long it took. */
		return (int64_t)value->integer >= 0 && !(source->span && set->times_calls);
	case FIELD_DEPTH:
		return number_value(true, event->depth, value);
	case FIELD_FRAME:
		return set->has_frames && number_value(true, (int64_t)frame_of(source), value);
	case FIELD_SELF:
	case FIELD_RUNNING:
	case FIELD_RUNNABLE:
	case FIELD_ASLEEP:
	case FIELD_CALLER:
		return call_value(kind, set, source, value);
	case FIELD_MODULE:
		return module_value(set, source, value);
	case FIELD_FILE:
	case FIELD_LINE:
		return definition_value(kind, set, source, value);
	case FIELD_TASK:
		return label_value(set, source, value);
	case FIELD_CONTEXT:
	case FIELD_IRQS_OFF:
	case FIELD_PREEMPT_COUNT:
		return flag_value(kind, set, event, value);
	case FIELD_DRAWS:
	case FIELD_UPLOADED:
	case FIELD_STATE_CHANGES:
		return graphics_value(kind, set, source, event, value);
	default:
		return task_value(kind, set, source, value);
	}
}
