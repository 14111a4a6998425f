#include "loaders/perf/fields.h"

#include "loaders/ftrace/render.h"
#include "loaders/linux/flags.h"

static void sink_address(struct field_sink *sink, const char *name, uint64_t address)
{
	sink->value(sink, &(struct value){ VALUE_UNSIGNED, VALUE_HEX, name, .integer = address });
}

static void sink_name(struct field_sink *sink, const struct trace *trace, const char *field,
		      uint32_t id)
{
	const struct name *name = catalog_name(trace->catalog, id);

	sink_string(sink, field, name->text, name->length);
}

static void write_raw(struct perf_file *file, const struct event *event,
		      const struct perf_row_view *view, struct field_sink *sink)
{
	const struct event_class *class = view->attribute->class;
	const uint32_t size = view->row->raw_size;
	struct atrace_marker marker;

	if (!view->format) {
		sink->value(sink, &(struct value){ VALUE_BLOB, .name = "payload",
						   .bytes = view->raw, .size = size });
		return;
	}
	render_event_fields(&file->kernel, view->format, view->raw, size, sink);
	if (class->meaning == MEANING_MARKER &&
	    atrace_parse(span_string(field_bytes(class->subject, view->raw, size)), &marker))
		atrace_fields(&marker, sink);
	if (class->result && event->kind == EVENT_EXIT)
		sink_signed(sink, "retval", (int64_t)field_number(class->result, view->raw));
}

static void write_numbers(const struct trace *trace, const struct perf_row_view *view,
			  struct field_sink *sink)
{
	if (view->attribute->sample_type & SAMPLE_IP)
		sink_address(sink, "ip", view->numbers->ip);
	if (view->numbers->period)
		sink_unsigned(sink, "period", view->numbers->period);
	if (view->attribute->sample_type & SAMPLE_ADDRESS)
		sink_address(sink, "addr", view->numbers->address);
	if (view->frame_count && view->frames->offset != NO_SYMBOL)
		sink_name(sink, trace, "symbol", view->frames->function);
	if (view->frame_count && view->frames->path)
		sink_name(sink, trace, "dso", view->frames->path);
}

static void write_other(const struct event *event, const struct perf_row_view *view,
			struct field_sink *sink)
{
	const struct perf_row_peer *peer = (const struct perf_row_peer *)view->raw;
	const bool is_out = event->type == ROW_SWITCH_OUT;

	if (event->type == ROW_LOST)
		sink_unsigned(sink, "count", view->row->other);
	if (is_out)
		sink->value(sink, &(struct value){ VALUE_BOOLEAN, .name = "preempted",
						   .integer = view->row->state == STATE_RUNNABLE });
	if (view->row->raw_size == sizeof(*peer)) {
		sink_signed(sink, is_out ? "next_pid" : "prev_pid", peer->pid);
		sink_signed(sink, is_out ? "next_tid" : "prev_tid", peer->tid);
	}
}

void perf_fields(struct trace *trace, const struct event *event, struct field_sink *sink)
{
	struct perf_file *file = perf_file_of(trace);
	const struct perf_row_view view = perf_row_view(file, event);

	if (!view.attribute) {
		write_other(event, &view, sink);
		return;
	}
	if (view.numbers)
		write_numbers(trace, &view, sink);
	else if (view.row->raw_size)
		write_raw(file, event, &view, sink);
	if (!(view.attribute->sample_type & SAMPLE_CHAIN))
		return;
	sink->value(sink,
		    &(struct value){ VALUE_ARRAY, .name = "callchain", .size = view.frame_count });
	for (size_t i = 0; i < view.frame_count; i++)
		sink_name(sink, trace, NULL, view.frames[i].function);
	sink->close(sink);
}

int32_t perf_find_field(struct trace *trace, const struct event *event, const char *name)
{
	struct perf_file *file = perf_file_of(trace);
	const struct perf_row_view view = perf_row_view(file, event);

	if (!view.format || !strcmp(name, "retval") || !strcmp(name, "callchain"))
		return FIELD_PLACE_UNKNOWN;

	const struct event_field *field = format_field(view.format, name);

	if (field)
		return (int32_t)(field - view.format->fields);
	return view.attribute->class->meaning == MEANING_MARKER ||
			       render_adds_fields(&file->kernel, view.format)
		       ? FIELD_PLACE_UNKNOWN
		       : FIELD_PLACE_NONE;
}

void perf_field(struct trace *trace, const struct event *event, uint32_t place,
		struct field_sink *sink)
{
	struct perf_file *file = perf_file_of(trace);
	const struct perf_row_view view = perf_row_view(file, event);

	if (view.format)
		render_event_field(&file->kernel, view.format, place, view.raw, view.row->raw_size,
				   sink);
}

uint32_t perf_test_word(struct trace *trace, const struct event *event, const char *name,
			const char *word)
{
	struct perf_file *file = perf_file_of(trace);
	const struct perf_row_view view = perf_row_view(file, event);
	const struct event_field *field = view.format ? format_field(view.format, name) : NULL;

	return field ? render_test_word(&file->kernel, view.format, field, view.raw,
					view.row->raw_size, span_from(word))
		     : 0;
}

bool perf_preemption(struct trace *trace, const struct event *event, struct preemption *out)
{
	const struct perf_row_view view = perf_row_view(perf_file_of(trace), event);

	if (!view.format || !view.format->flags || !view.format->preempt_count)
		return false;
	*out = linux_preemption(field_number(view.format->flags, view.raw),
				field_number(view.format->preempt_count, view.raw));
	return true;
}

/* A tracepoint's period is no count of events, so with a call chain it weighs 1. */
bool perf_sample(struct trace *trace, const struct event *event, struct stack_sample *out)
{
	const struct perf_row_view view = perf_row_view(perf_file_of(trace), event);

	if (!view.frame_count)
		return false;
	out->weight =
		view.numbers ? (int64_t)CLAMP(view.numbers->period, 1, LIMIT_SAMPLE_WEIGHT) : 1;
	out->weighs_time = view.attribute->counts_time;
	out->rank = view.attribute->rank;
	out->functions.count = 0;
	for (size_t i = view.frame_count; i--;)
		*ARRAY_ADD(&out->functions) = view.frames[i].function;
	return true;
}
