#include "index/export/event_json.h"

#include <math.h>

#include "index/spans/span_text.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/real.h"

struct json_field_writer {
	struct field_sink sink;
	struct text *out;
	struct text *labels; /* members for the labels of top-level fields, or NULL */
	uint32_t depth;
	char closers[LIMIT_NESTING + 2];
	uint64_t nameless;
	bool quotes_wide; /* integers of 2^63 and more */
};

static void write_real(struct text *out, const struct value *value)
{
	if (isfinite(value->real))
		text_real_exact(out, value->real, value->flags & VALUE_SINGLE);
	else
		text_string(out, isnan(value->real) ? "\"nan\""
				 : value->real < 0  ? "\"-inf\""
						    : "\"inf\"");
}

static void write_quoted_hex(struct text *out, uint64_t integer)
{
	text_string(out, "\"0x");
	text_commit(out, put_hex(text_reserve(out, NUMBER_ROOM), integer));
	text_char(out, '"');
}

static void write_name(struct json_field_writer *writer, const struct value *value)
{
	struct text *out = writer->out;

	json_separator(out);
	if (writer->closers[MIN(writer->depth, LIMIT_NESTING + 1)] == ']')
		return;
	if (value->name && *value->name) {
		json_string(out, value->name, strlen(value->name));
	} else {
		text_string(out, "\"_");
		text_unsigned(out, writer->nameless++);
		text_char(out, '"');
	}
	text_char(out, ':');
	if (value->label && value->name && writer->labels && !writer->depth) {
		json_separator(writer->labels);
		json_string(writer->labels, value->name, strlen(value->name));
		text_char(writer->labels, ':');
		json_string(writer->labels, value->label, value->label_length);
	}
}

static void write_value(struct field_sink *sink, const struct value *value)
{
	struct json_field_writer *writer = CONTAINER_OF(sink, struct json_field_writer, sink);
	struct text *out = writer->out;

	if (writer->depth > LIMIT_NESTING) {
		writer->depth += value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
		return;
	}
	write_name(writer, value);
	switch (value->kind) {
	case VALUE_NULL:
		text_string(out, "null");
		break;
	case VALUE_BOOLEAN:
		text_string(out, value->integer ? "true" : "false");
		break;
	case VALUE_SIGNED:
		text_signed(out, (int64_t)value->integer);
		break;
	case VALUE_UNSIGNED:
		if (UNLIKELY(value->integer > INT64_MAX && writer->quotes_wide))
			write_quoted_hex(out, value->integer);
		else
			text_unsigned(out, value->integer);
		break;
	case VALUE_REAL:
		write_real(out, value);
		break;
	case VALUE_STRING:
		json_string(out, value->bytes, value->size);
		break;
	case VALUE_BLOB:
		text_char(out, '{');
		json_unsigned_member(out, "blob", value->size);
		text_char(out, '}');
		break;
	case VALUE_STRUCT:
	case VALUE_ARRAY:
		text_char(out, value->kind == VALUE_ARRAY ? '[' : '{');
		writer->closers[++writer->depth] = value->kind == VALUE_ARRAY ? ']' : '}';
		break;
	}
}

static void write_close(struct field_sink *sink)
{
	struct json_field_writer *writer = CONTAINER_OF(sink, struct json_field_writer, sink);

	if (writer->depth && writer->depth-- <= LIMIT_NESTING + 1)
		text_char(writer->out, writer->closers[writer->depth + 1]);
}

static void write_fields(const struct trace_set *set, const struct event *event,
			 struct text *labels, bool quotes_wide, struct text *out)
{
	struct json_field_writer writer = { .sink = { write_value, write_close },
					    .out = out,
					    .labels = labels,
					    .quotes_wide = quotes_wide };

	event_fields(set, event, &writer.sink);
	while (writer.depth)
		write_close(&writer.sink);
}

void json_fields(const struct trace_set *set, const struct event *event, struct text *out)
{
	write_fields(set, event, NULL, true, out);
}

void json_span_fields(const struct trace_set *set, const struct trace_span *span,
		      struct text *labels, struct text *out)
{
	struct json_field_writer writer = { .sink = { write_value, write_close },
					    .out = out,
					    .labels = labels,
					    .quotes_wide = !labels };

	span_fields(set, span, &writer.sink);
}

void json_task(const struct trace_set *set, uint32_t id, uint32_t comm, struct text *scratch,
	       struct text *out)
{
	const struct task *task = catalog_task(set->catalog, id);

	scratch->length = 0;
	catalog_task_label(set->catalog, id, comm, scratch);
	json_key(out, "task");
	json_string(out, scratch->data, scratch->length);
	if (task->key.kind != TASK_STANDIN)
		json_signed_member(out, "tid", task_tid(task));
	if (task->key.kind != TASK_STANDIN && trace_set_host_name(set, task->key.machine))
		json_string_member(out, "host", trace_set_host_name(set, task->key.machine));
}

void json_time(const struct trace_set *set, const char *key, int64_t time, struct text *out)
{
	if (set->clock == CLOCK_KIND_NONE)
		return;
	json_key(out, key);
	text_char(out, '"');
	trace_set_time(set, time, out);
	text_char(out, '"');
}

static const char *kind_name(const struct event *event)
{
	static const char *const names[] = { [EVENT_INSTANT] = "event",
					     [EVENT_ENTER] = "enter",
					     [EVENT_EXIT] = "exit",
					     [EVENT_LOST] = "lost" };

	return event->flags & EVENT_WHOLE_CALL ? "call"
	       : event->flags & EVENT_WAIT     ? "event"
					       : names[event->kind];
}

static void write_meaning(const struct trace_set *set, const struct event *event, struct text *out)
{
	json_string_member(out, "kind", kind_name(event));
	if (event_bounds_call(event) || event->depth)
		json_unsigned_member(out, "depth", event->depth);
	json_string_member(out, "name", catalog_name(set->catalog, event->name)->text);
	if (event_bounds_call(event) && event->function && event->function != event->name)
		json_string_member(out, "function",
				   catalog_name(set->catalog, event->function)->text);
	if (event->kind == EVENT_EXIT && event->duration >= 0 && trace_set_has_durations(set))
		json_signed_member(out, "duration_ns", event->duration);
	if (event->kind == EVENT_LOST && event->amount)
		json_unsigned_member(out, "lost", event->amount);
}

void json_event(const struct trace_set *set, const struct event *event, uint64_t ordinal,
		uint64_t frame, struct text *scratch, struct text *out)
{
	const struct trace *trace = event_trace(set, event);

	text_char(out, '{');
	json_unsigned_member(out, "number", event_number(set, event, ordinal));
	json_time(set, "time", event->time, out);
	if (set->has_frames)
		json_unsigned_member(out, "frame", frame);
	if (set->count > 1 && trace)
		json_string_member(out, "trace", trace_name(trace));
	json_task(set, event->task, event->comm, scratch, out);
	if (event_cpu(set, event) != CPU_NONE)
		json_unsigned_member(out, "cpu", event_cpu(set, event));
	write_meaning(set, event, out);
	scratch->length = 0;
	event_text(set, event, scratch);
	json_key(out, "text");
	json_string(out, scratch->data, scratch->length);
	scratch->length = 0;
	text_string(out, ",\"fields\":{");
	write_fields(set, event, scratch, false, out);
	if (scratch->length) {
		text_string(out, "},\"labels\":{");
		text_append(out, scratch->data, scratch->length);
	}
	text_string(out, "}}\n");
}
