/*
 * Trace Event JSON, an event to a line. A call is a "B" and an "E", which nest whatever a reader's
 * rounding; one that proves to be wanted only when it ends is an "X". So is a task's state, and any
 * other span is a "b" and an "e", since those may overlap.
 */
#include "index/analysis/tasks.h"
#include "index/export/chrome_marks.h"
#include "index/export/event_json.h"
#include "index/export/writer.h"
#include "lib/json.h"
#include "lib/number.h"

/* Readers hold microseconds in doubles, which keep nanoseconds apart up to here: some 50 days. */
#define GREATEST_EXACT_TIME (INT64_C(1000) << 42)
/* Tasks that have no tid of their own are numbered from here, in a process of this number. */
#define SPARE_ID (INT64_C(1) << 30)
#define SPARE_PROCESS_NAME "other tasks"

enum call_tag {
	TAG_WITHHELD,
	TAG_BEGUN,
};

/* A task as the export shows it. */
struct track {
	struct name ids; /* the members "pid" and "tid"; NULL until it has been named */
	int64_t latest;	 /* no later call of it may begin or end before this */
	int64_t last_begin;
	uint32_t comm;
};

struct chrome {
	struct export_writer writer;
	struct event_reader reader; /* for entries that the walk does not show */
	int64_t origin;		    /* the time that is written as 0 */
	int64_t earliest, latest;   /* where calls are clipped */
	ARRAY(struct track) tracks;
	struct map leaders; /* by pid: 1 + its first task, until the process has been named */
	int64_t last_spare;
	ARRAY(struct name) quoted; /* by name: as JSON, once it has been written */
	struct arena arena;
	struct text scratch;
	struct chrome_marks *marks;
	bool has_events;
};

#define NAMED UINT64_MAX /* in `leaders` */

static struct chrome *chrome_of(struct call_walker *walker)
{
	return CONTAINER_OF(walker, struct chrome, writer.walker);
}

static struct catalog *catalog_of(const struct chrome *chrome)
{
	return chrome->writer.walker.set->catalog;
}

/* Moves what is in `scratch` to the arena. */
static struct name keep_scratch(struct chrome *chrome)
{
	const size_t length = chrome->scratch.length;

	chrome->scratch.length = 0;
	return (struct name){ arena_strndup(&chrome->arena, chrome->scratch.data, length),
			      (uint32_t)length };
}

static ALWAYS_INLINE void start_line(struct chrome *chrome)
{
	export_flush_if_full(&chrome->writer);
	if (LIKELY(chrome->has_events))
		text_char(&chrome->writer.out, ',');
	text_char(&chrome->writer.out, '\n');
	chrome->has_events = true;
}

/* Readers want small positive ids, each for one thread. */
static bool keeps_its_ids(const struct task *task)
{
	return task->key.kind == TASK_THREAD && !task->key.machine && !task->key.pid_namespace &&
	       !task->key.lifetime && task->key.number > 0 && task->key.number < SPARE_ID &&
	       task->pid >= 0 && task->pid < SPARE_ID;
}

static int64_t process_of(const struct task *task)
{
	return !keeps_its_ids(task) ? SPARE_ID : task->pid ? task->pid : task->key.number;
}

static void write_metadata(struct chrome *chrome, const char *kind, const struct name *ids,
			   const char *name)
{
	struct text *out = &chrome->writer.out;

	start_line(chrome);
	text_printf(out, "{\"ph\":\"M\",\"ts\":0%s,\"name\":\"%s\",\"args\":{", ids->text, kind);
	json_string_member(out, "name", name);
	text_string(out, "}}");
}

static const char *name_of_task(const struct chrome *chrome, uint32_t id)
{
	const uint32_t comm = chrome->tracks.items[id].comm;

	return catalog_name(catalog_of(chrome),
			    comm ? comm : catalog_task(catalog_of(chrome), id)->comm)
		->text;
}

static void name_process(struct chrome *chrome, int64_t pid, const struct name *ids)
{
	const uint64_t leader = map_get(&chrome->leaders, (uint64_t)pid);

	if (leader == NAMED)
		return;
	map_set(&chrome->leaders, (uint64_t)pid, NAMED);
	if (pid == SPARE_ID)
		write_metadata(chrome, "process_name", ids, SPARE_PROCESS_NAME);
	else if (leader && *name_of_task(chrome, (uint32_t)leader - 1))
		write_metadata(chrome, "process_name", ids,
			       name_of_task(chrome, (uint32_t)leader - 1));
}

static NOINLINE void name_track(struct chrome *chrome, uint32_t id)
{
	const struct task *task = catalog_task(catalog_of(chrome), id);
	struct track *track = &chrome->tracks.items[id];
	const int64_t pid = process_of(task);

	text_string(&chrome->scratch, ",\"pid\":");
	text_signed(&chrome->scratch, pid);
	json_signed_member(&chrome->scratch, "tid",
			   pid == SPARE_ID ? ++chrome->last_spare : task->key.number);
	track->ids = keep_scratch(chrome);
	track->latest = track->last_begin = INT64_MIN;
	name_process(chrome, pid, &track->ids);
	if (pid == SPARE_ID)
		catalog_task_label(catalog_of(chrome), id, track->comm, &chrome->scratch);
	else
		text_string(&chrome->scratch, name_of_task(chrome, id));
	if (chrome->scratch.length)
		write_metadata(chrome, "thread_name", &track->ids,
			       text_terminate(&chrome->scratch));
	chrome->scratch.length = 0;
}

/* Only tasks that have something to show are named. */
static ALWAYS_INLINE struct track *track_of(struct chrome *chrome, uint32_t task)
{
	ARRAY_RESERVE(&chrome->tracks, (size_t)task + 1);
	if (UNLIKELY(!chrome->tracks.items[task].ids.text))
		name_track(chrome, task);
	return &chrome->tracks.items[task];
}

static ALWAYS_INLINE const struct name *quoted_name(struct chrome *chrome, uint32_t id)
{
	ARRAY_RESERVE(&chrome->quoted, (size_t)id + 1);
	if (UNLIKELY(!chrome->quoted.items[id].text)) {
		const struct name *name = catalog_name(catalog_of(chrome), id);

		text_string(&chrome->scratch, ",\"name\":");
		json_string(&chrome->scratch, name->text, name->length);
		chrome->quoted.items[id] = keep_scratch(chrome);
	}
	return &chrome->quoted.items[id];
}

static ALWAYS_INLINE void write_microseconds(struct text *out, int64_t nanoseconds)
{
	const uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
	char *at = text_reserve(out, NUMBER_ROOM);

	*at = '-';
	at = put_unsigned(at + (nanoseconds < 0), size / 1000);
	text_commit(out, put_four_digits(at, (uint32_t)(size % 1000)));
	*at = '.';
}

static ALWAYS_INLINE void start_event(struct chrome *chrome, char phase, const struct track *track,
				      uint32_t name, int64_t time)
{
	const struct name *quoted = quoted_name(chrome, name);
	struct text *out = &chrome->writer.out;

	start_line(chrome);
	text_string(out, "{\"ph\":\"");
	text_char(out, phase);
	text_string(out, "\",\"ts\":");
	write_microseconds(out, time - chrome->origin);
	text_append(out, track->ids.text, track->ids.length);
	text_append(out, quoted->text, quoted->length);
}

#define ARGUMENTS_START ",\"args\":{"

static ALWAYS_INLINE void start_arguments(struct text *out)
{
	text_string(out, ARGUMENTS_START);
}

/* Takes "args" back if nothing was put in it. */
static ALWAYS_INLINE void end_event(struct text *out)
{
	if (out->data[out->length - 1] == '{')
		out->length -= strlen(ARGUMENTS_START);
	else
		text_char(out, '}');
	text_char(out, '}');
}

/* With several traces, the category says which one an event came from. */
static ALWAYS_INLINE void write_source(struct chrome *chrome, const struct event *event)
{
	const struct trace_set *set = chrome->writer.walker.set;

	if (UNLIKELY(set->count > 1) && event && event_trace(set, event))
		json_string_member(&chrome->writer.out, "cat",
				   trace_short_name(event_trace(set, event)));
}

static ALWAYS_INLINE void write_fields(struct chrome *chrome, const struct event *event)
{
	if (event)
		json_fields(chrome->writer.walker.set, event, &chrome->writer.out);
}

/* Times can go backwards in a trace, but a reader would then nest the calls wrongly. */
static ALWAYS_INLINE int64_t advance(struct track *track, int64_t time)
{
	track->latest = MAX(track->latest, time);
	return track->latest;
}

/*
 * Given a "B" and an "E" at one time, speedscope takes the "E" first and misplaces all that
 * follows. So a call lasts at least a nanosecond, unless nothing follows.
 */
static ALWAYS_INLINE int64_t end_after(const struct chrome *chrome, int64_t begin, int64_t end)
{
	return MAX(end, begin + (begin < chrome->latest));
}

static ALWAYS_INLINE int64_t end_of(const struct call *call, const struct event *exit)
{
	return exit ? exit->time : call->start + call->duration;
}

/* NULL if only the call's exit is in the trace. */
static const struct event *find_entry(struct chrome *chrome, const struct call *call)
{
	const struct event *entry = event_at(&chrome->reader, call->entry);

	return entry && entry->kind == EVENT_ENTER ? entry : NULL;
}

/* Whether the walker may yet decide that this wait is too short to count. */
static bool may_be_dropped(const struct trace_set *set, const struct event *entry)
{
	return entry->flags & EVENT_WAIT && event_trace(set, entry) &&
	       event_trace(set, entry)->shortest_wait;
}

static void open_call(struct call_walker *walker, uint32_t task, struct call *call,
		      const struct call *parent, const struct event *event)
{
	struct chrome *chrome = chrome_of(walker);
	struct text *out = &chrome->writer.out;

	(void)parent;
	if (UNLIKELY(call->clipped) && call->selected)
		event = find_entry(chrome, call);
	if (!call->selected || !event || may_be_dropped(walker->set, event))
		return;

	struct track *track = track_of(chrome, task);

	call->tag = TAG_BEGUN;
	track->last_begin = advance(track, call->start);
	start_event(chrome, 'B', track, call->function, track->last_begin);
	write_source(chrome, event);
	start_arguments(out);
	write_fields(chrome, event);
	if (UNLIKELY(call->clipped))
		json_string_member(out, "began", "earlier");
	end_event(out);
}

static NOINLINE void write_whole_call(struct chrome *chrome, uint32_t task, const struct call *call,
				      const struct event *exit)
{
	const struct event *entry = find_entry(chrome, call);
	const int64_t start = MAX(call->start, chrome->earliest);
	struct text *out = &chrome->writer.out;

	start_event(chrome, 'X', track_of(chrome, task), call->function, start);
	json_key(out, "dur");
	write_microseconds(out, end_after(chrome, start, end_of(call, exit)) - start);
	write_source(chrome, exit ? exit : entry);
	start_arguments(out);
	write_fields(chrome, entry);
	write_fields(chrome, exit);
	if (call->clipped || start > call->start)
		json_string_member(out, "began", "earlier");
	end_event(out);
}

static void close_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	struct chrome *chrome = chrome_of(walker);
	struct text *out = &chrome->writer.out;

	if (call->tag == TAG_WITHHELD) {
		if (call->selected)
			write_whole_call(chrome, task, call, event);
		return;
	}

	struct track *track = track_of(chrome, task);

	start_event(chrome, 'E', track, call->function,
		    advance(track, end_after(chrome, track->last_begin, end_of(call, event))));
	write_source(chrome, event);
	start_arguments(out);
	write_fields(chrome, event);
	if (UNLIKELY(!event))
		json_string_member(out, "ended", "unseen");
	end_event(out);
}

static void write_mark(struct chrome *chrome, const struct event *event)
{
	const char phase = chrome_marks_describe(chrome->marks, event, &chrome->scratch);
	struct text *out = &chrome->writer.out;

	if (phase) {
		start_line(chrome);
		text_printf(out, "{\"ph\":\"%c\",\"ts\":", phase);
		write_microseconds(out, event->time - chrome->origin);
		text_append(out, chrome->scratch.data, chrome->scratch.length);
		text_char(out, '}');
	}
	chrome->scratch.length = 0;
}

static void write_instant(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			  const struct call *parent)
{
	struct chrome *chrome = chrome_of(walker);
	struct text *out = &chrome->writer.out;
	const uint16_t cpu = event_cpu(walker->set, event);

	(void)ordinal;
	(void)parent;
	start_event(chrome, 'i', track_of(chrome, event->task), event->name, event->time);
	text_string(out, ",\"s\":\"t\"");
	write_source(chrome, event);
	start_arguments(out);
	write_fields(chrome, event);
	if (cpu != CPU_NONE)
		json_unsigned_member(out, "common_cpu", cpu);
	end_event(out);
	write_mark(chrome, event);
}

static void start_span(struct chrome *chrome, char phase, const struct trace_span *span,
		       int64_t time)
{
	struct text *out = &chrome->writer.out;

	start_event(chrome, phase, track_of(chrome, span->row.task), span->row.name, time);
	/* Readers split a category at its commas. */
	json_string_member(out, "cat",
			   chrome->writer.form->spans->is_named ? chrome->writer.form->spans->name
								: "span");
	if (phase != 'X')
		json_unsigned_member(out, "id", span->ordinal);
}

static void write_span(struct export_writer *writer, const struct trace_span *span)
{
	struct chrome *chrome = chrome_of(&writer->walker);
	const struct field_span *row = &span->row;
	struct text *out = &writer->out;

	start_span(chrome, span->state ? 'X' : 'b', span, row->first->time);
	if (span->state) {
		json_key(out, "dur");
		write_microseconds(out, row->duration);
	}
	start_arguments(out);
	json_span_fields(writer->walker.set, span, NULL, out);
	if (row->cpu != CPU_NONE)
		json_unsigned_member(out, "common_cpu",
				     trace_set_cpu_number(writer->walker.set, row->cpu));
	end_event(out);
	if (!span->state) {
		start_span(chrome, 'e', span, row->last->time);
		text_char(out, '}');
	}
}

/* A process takes its name from its main thread, or else from its first. */
static void learn_tasks(struct chrome *chrome)
{
	struct task_table table = { 0 };

	task_table_fill(&table, chrome->writer.index, 0, ORDINAL_NONE);
	for (size_t i = 0; i < table.tasks.count; i++) {
		const struct task_totals row = task_table_row(&table, i);
		const int64_t pid = process_of(catalog_task(catalog_of(chrome), row.task));

		ARRAY_RESERVE(&chrome->tracks, (size_t)row.task + 1);
		chrome->tracks.items[row.task].comm = row.comm;
		if (row.tid == pid || !map_get(&chrome->leaders, (uint64_t)pid))
			map_set(&chrome->leaders, (uint64_t)pid, (uint64_t)row.task + 1);
	}
	task_table_free(&table);
}

/* Times stay as the trace has them if they can. Else they count from the second it began in. */
static int64_t choose_origin(const struct index_progress *progress)
{
	if (!progress->events || (progress->start >= 0 && progress->reach < GREATEST_EXACT_TIME))
		return 0;
	return (progress->start / NANOSECONDS_PER_SECOND - (progress->start < 0)) *
	       NANOSECONDS_PER_SECOND;
}

static void write_header(struct chrome *chrome)
{
	const struct trace_set *set = chrome->writer.walker.set;
	struct text *out = &chrome->writer.out;

	text_string(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{");
	json_string_member(out, "version", PACKAGE_STRING);
	json_time(set, "origin", chrome->origin, out);
	if (set->clock == CLOCK_KIND_TICKS)
		json_string_member(out, "clock", "ticks, each shown as a nanosecond");
	text_string(out, "},\"traceEvents\":[");
}

struct error *export_chrome(struct export_writer writer)
{
	static const struct call_handlers handlers = { open_call, close_call,
						       .instant = write_instant };
	const struct index_progress progress = index_progress(writer.index);
	int64_t start, end;

	selection_times(writer.index, writer.selection, &start, &end);

	struct chrome chrome = {
		.writer = writer,
		.reader = { .index = writer.index },
		.origin = choose_origin(&progress),
		.earliest = writer.selection->from ? start : INT64_MIN,
		.latest = writer.selection->to < progress.events ? end : progress.reach,
		.last_spare = SPARE_ID,
	};

	chrome.writer.walker.handlers = &handlers;
	chrome.writer.span = write_span;
	chrome.marks = chrome_marks_new(writer.index, SPARE_ID);
	learn_tasks(&chrome);
	write_header(&chrome);
	if (export_walk(&chrome.writer))
		text_string(&chrome.writer.out, "\n]}\n");
	chrome_marks_free(chrome.marks);
	event_reader_release(&chrome.reader);
	free(chrome.tracks.items);
	free(chrome.quoted.items);
	map_free(&chrome.leaders);
	arena_free(&chrome.arena);
	text_free(&chrome.scratch);
	return export_finish(&chrome.writer);
}
