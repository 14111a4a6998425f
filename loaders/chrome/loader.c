/* Chrome JSON: the loader's table, and its one stream, which is read from the index file. */
#include "loaders/chrome/chrome.h"
#include "loaders/chrome/details.h"
#include "loaders/chrome/prepare.h"
#include "loaders/chrome/print.h"

struct chrome_cursor {
	struct stream_cursor base;
	struct prepared_cursor place;
};

static struct error *chrome_open(struct trace *trace)
{
	static const char *const flow_names[] = { "flow_start", "flow_step", "flow_end" };
	struct chrome_trace *chrome = chrome_trace_of(trace);
	struct error *error = inputs_add(&trace->catalog->inputs, trace->path, &chrome->input);

	if (error)
		return error;
	chrome->header = chrome_header_read(chrome->input);
	for (size_t i = 0; i < COUNT_OF(flow_names); i++)
		chrome->flow_names[i] = catalog_add_string(trace->catalog, flow_names[i]);
	chrome->lost_name = catalog_add_string(trace->catalog, "LOST");
	trace->stream_count = 1;
	trace->stream_bytes = chrome->input->size;
	trace->clock = CLOCK_KIND_NANOSECONDS;
	trace->to_unix = chrome->header.to_unix;
	trace->needs_preparing = trace->opens_on_calls = true;
	return NULL;
}

static void chrome_close(struct trace *trace)
{
	prepared_free(&chrome_trace_of(trace)->events);
	text_free(&chrome_trace_of(trace)->facts);
}

static struct error *prepare(struct trace *trace, struct job *job)
{
	struct chrome_trace *chrome = chrome_trace_of(trace);
	const struct sorter_options options = { .memory = PREPARE_SORT_BYTES / 2, .job = job };
	struct preparation preparation = {
		.chrome = chrome,
		.job = job,
		.threads = { .trace = trace },
		.halves = sorter_new(&options),
		.wholes = sorter_new(&options),
		.unnamed = catalog_add_string(trace->catalog, "(unnamed)"),
	};

	chrome->has_facts = false;
	chrome->facts.length = 0;
	prepared_start(&chrome->events);
	chrome_parse(&preparation);
	chrome_threads_settle(&preparation.threads);
	chrome_pair(&preparation);

	struct error *error = sorter_failure(preparation.halves);

	sorter_free(preparation.halves);
	chrome_nest(&preparation);
	prepared_finish(&chrome->events, trace);
	chrome->has_facts = true;
	error = error ? error : sorter_failure(preparation.wholes);
	sorter_free(preparation.wholes);
	chrome_threads_free(&preparation.threads);
	text_free(&preparation.scratch);
	return error;
}

static void save_state(struct trace *trace, struct text *out)
{
	const struct chrome_trace *chrome = chrome_trace_of(trace);

	prepared_save(&chrome->events, out);
	text_sized(out, chrome->facts.data, chrome->facts.length);
}

static bool load_state(struct trace *trace, struct reader *saved)
{
	struct chrome_trace *chrome = chrome_trace_of(trace);

	if (!prepared_load(&chrome->events, saved))
		return false;

	const struct reader facts = reader_sized(saved);

	chrome->facts.length = 0;
	text_append(&chrome->facts, facts.data, facts.size);
	chrome->has_facts = true;
	return !saved->failed;
}

static void describe(struct trace *trace, struct fact_sink *sink)
{
	const struct chrome_trace *chrome = chrome_trace_of(trace);

	if (chrome->header.wrapping)
		sink_fact(sink, "compression",
			  chrome->header.wrapping == WRAPPING_GZIP ? "gzip" : "zstd");
	if (!chrome->has_facts)
		return;
	for (struct reader facts = reader_of(chrome->facts.data, chrome->facts.length, false);
	     reader_left(&facts);) {
		const char *key = reader_string(&facts);

		sink_fact(sink, key, reader_string(&facts));
	}
}

static struct chrome_cursor *cursor_of(struct stream_cursor *base)
{
	return CONTAINER_OF(base, struct chrome_cursor, base);
}

static struct stream_cursor *cursor_open(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct chrome_cursor *cursor = xcalloc(1, sizeof(*cursor));

	(void)stream;
	(void)read_size;
	cursor->base.trace = trace;
	return &cursor->base;
}

static void cursor_close(struct stream_cursor *base)
{
	prepared_cursor_free(&cursor_of(base)->place);
	free(cursor_of(base));
}

static void interpret(const struct chrome_trace *chrome, const struct stored_event *stored,
		      struct event *event)
{
	switch (stored->kind) {
	case STORED_EXIT:
		event->duration = (int64_t)MIN(stored->number, INT64_MAX) - 1;
		/* fallthrough */
	case STORED_ENTRY:
		event->kind = stored->kind == STORED_ENTRY ? EVENT_ENTER : EVENT_EXIT;
		event->function = event->name;
		event->flags = stored->excerpt.has_args ? 0 : EVENT_SAME_TEXT;
		break;
	case STORED_LOST:
		event->kind = EVENT_LOST;
		event->flags = EVENT_DAMAGED;
		event->name = chrome->lost_name;
		break;
	case STORED_COUNTER:
		event->role = ROLE_COUNTER;
		break;
	case STORED_SPAN_BEGIN:
	case STORED_SPAN_END:
		event->role = stored->kind == STORED_SPAN_BEGIN ? ROLE_ASYNC_BEGIN : ROLE_ASYNC_END;
		break;
	case STORED_FLOW_START:
	case STORED_FLOW_STEP:
	case STORED_FLOW_END:
		event->name = chrome->flow_names[stored->kind - STORED_FLOW_START];
		break;
	default:
		break;
	}
}

static void cursor_read(struct stream_cursor *base, struct batch *batch)
{
	const struct chrome_trace *chrome = chrome_trace_of(base->trace);
	const struct catalog *catalog = base->trace->catalog;
	const uint32_t names = catalog->name_count, tasks = catalog->task_count;
	struct stored_event stored;
	struct reader record;

	for (size_t bytes = 0;
	     batch->count < batch->capacity && bytes < BATCH_BYTES &&
	     prepared_next(&chrome->events, &cursor_of(base)->place, base, batch, &record);) {
		struct event *event = &batch->events[batch->count];

		if (!stored_event_decode(record, &stored) || stored.name >= names ||
		    stored.task >= tasks)
			continue;
		batch_prefetch(event);
		*event = EVENT_BLANK;
		event->time = stored.time;
		event->payload = record.data;
		event->size = (uint32_t)record.size;
		event->type = event->name = stored.name;
		event->task = stored.task;
		event->level = LEVEL_NONE;
		interpret(chrome, &stored, event);
		bytes += record.size;
		batch->count++;
	}
	prepared_note_progress(&chrome->events, &cursor_of(base)->place, base);
}

static void cursor_save(const struct stream_cursor *base, struct text *out)
{
	prepared_cursor_save(&CONTAINER_OF(base, const struct chrome_cursor, base)->place, out);
}

static void cursor_restore(struct stream_cursor *base, struct reader *saved)
{
	prepared_cursor_restore(&cursor_of(base)->place, saved);
}

const struct loader chrome_loader = {
	.name = "chrome",
	.version = 1,
	.trace_size = sizeof(struct chrome_trace),
	.probe = chrome_probe,
	.open = chrome_open,
	.close = chrome_close,
	.prepare = prepare,
	.cursor_open = cursor_open,
	.cursor_close = cursor_close,
	.read = cursor_read,
	.save = cursor_save,
	.restore = cursor_restore,
	.save_state = save_state,
	.load_state = load_state,
	.text = chrome_text,
	.fields = chrome_fields,
	.describe = describe,
	.print = chrome_print,
	.print_start = chrome_print_start,
};
