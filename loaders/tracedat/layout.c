#include "loaders/tracedat/layout.h"

#include "lib/sanitize.h"
#include "loaders/ftrace/conversion.h"
#include "loaders/ftrace/render.h"
#include "loaders/linux/flags.h"
#include "loaders/tracedat/meaning.h"

#define COMM_COLUMNS 16
#define PID_COLUMNS 5
#define SECONDS_COLUMNS 5
#define TICKS_COLUMNS 12
#define LOOK_AHEAD 4

static struct span keep_column(struct tracedat *file, const struct text *column)
{
	char *kept = arena_alloc(&file->arena, MAX(column->length, COLUMN_ROOM));

	return span_of(column->length ? memcpy(kept, column->data, column->length) : kept,
		       column->length);
}

static void append_right_aligned(struct text *out, struct span name, size_t width)
{
	text_repeat(out, ' ', width - MIN(width, name.length));
	sanitize_append(out, name.data, name.length, SANITIZE_LINE);
}

static char *put_pid(char *at, int32_t pid)
{
	*at++ = '-';

	char *end = put_signed(at, pid);

	memset(end, ' ', PID_COLUMNS);
	return MAX(end, at + PID_COLUMNS);
}

void tracedat_prepare_layout(struct tracedat *file)
{
	const struct map *numbers = &file->command_numbers;
	struct text column = { 0 };
	size_t width = 0;

	for (size_t i = 0; i < numbers->capacity; i++) {
		if (!numbers->slots[i].value)
			continue;

		struct saved_command *command = &file->commands.items[numbers->slots[i].value - 1];

		column.length = 0;
		append_right_aligned(&column, command->name, COMM_COLUMNS);
		text_commit(&column, put_pid(text_reserve(&column, NUMBER_ROOM),
					     (int32_t)numbers->slots[i].key));
		command->column = keep_column(file, &column);
	}
	for (size_t i = 0; i < file->buffers.count; i++)
		width = MAX(width, MIN(file->buffers.items[i].name.length, UINT8_MAX));
	for (size_t i = 0; i < file->buffers.count; i++) {
		struct buffer *buffer = &file->buffers.items[i];

		column.length = 0;
		append_right_aligned(&column, span_of(buffer->name.data, buffer->name.length),
				     width);
		if (width)
			text_string(&column, buffer->name.length ? ": " : "  ");
		buffer->prefix = keep_column(file, &column);
	}
	text_free(&column);
}

static const struct buffer *event_buffer(const struct tracedat *file, const struct event *event)
{
	return stream_buffer(file, &file->streams.items[event->extra]);
}

/* The index renumbers a guest's CPUs, and the text keeps to the file's own numbers. */
static uint16_t recorded_cpu(const struct tracedat *file, const struct event *event)
{
	return file->streams.items[event->extra].cpu;
}

static const struct event_class *event_class(struct tracedat *file, const struct event *event)
{
	return class_of(file, (uint16_t)(event->type - TYPE_FIRST_ID));
}

static void append_gap(const struct tracedat *file, const struct event *event, struct text *out)
{
	if (event->cpu != CPU_NONE) {
		text_string(out, "CPU:");
		text_unsigned(out, recorded_cpu(file, event));
		text_char(out, ' ');
	}
	text_char(out, '[');
	if (event->amount) {
		text_unsigned(out, event->amount);
		text_char(out, ' ');
	}
	text_string(out, event->flags & EVENT_DAMAGED ? "DAMAGED DATA]" : "EVENTS DROPPED]");
}

static void append_body(struct tracedat *file, const struct event_class *class,
			const struct event *event, struct text *out)
{
	if (LIKELY(class->format))
		render_event_text(&file->kernel, class->format, event->payload, event->size, out);
	else
		append_hex_bytes(out, span_of(event->payload, event->size), ' ');
}

/* Writes @column, which needs its length and COLUMN_ROOM more. */
static inline char *put_column(char *at, struct span column)
{
	memcpy(at, column.data, COLUMN_ROOM);
	if (UNLIKELY(column.length > COLUMN_ROOM))
		memcpy(at, column.data, column.length);
	return at + column.length;
}

void tracedat_text(struct trace *trace, const struct event *event, struct text *out)
{
	struct tracedat *file = tracedat_of(trace);

	if (event->type == TYPE_GAP) {
		append_gap(file, event, out);
	} else if (event->type == TYPE_LINE) {
		sanitize_append(out, event->payload, event->size, SANITIZE_DUMP);
	} else {
		const struct event_class *class = event_class(file, event);
		const struct span heading = { class->column.data, class->heading_length };

		text_commit(out,
			    put_column(text_reserve(out, heading.length + COLUMN_ROOM), heading));
		append_body(file, class, event, out);
	}
}

bool tracedat_may_hold(struct trace *trace, const struct event *event, const struct needle *needle)
{
	struct tracedat *file = tracedat_of(trace);
	const struct event_class *class =
		event->type >= TYPE_FIRST_ID ? event_class(file, event) : NULL;
	struct needle_trail trail = { .needle = needle };

	if (!class || !class->format)
		return true;
	needle_trail_pass(&trail, class->column.data, class->heading_length);
	return render_may_reach(&file->kernel, class->format, &trail);
}

static void write_payload(struct tracedat *file, const struct event *event, struct field_sink *sink)
{
	const struct event_class *class = event_class(file, event);
	struct atrace_marker marker;

	if (!class->format) {
		sink->value(sink, &(struct value){ .kind = VALUE_BLOB,
						   .name = "payload",
						   .bytes = event->payload,
						   .size = event->size });
		return;
	}
	render_event_fields(&file->kernel, class->format, event->payload, event->size, sink);
	if (class->meaning == MEANING_MARKER && class_marker(class, event, &marker))
		atrace_fields(&marker, sink);
	if (class->result)
		sink_signed(sink, "retval", (int64_t)field_number(class->result, event->payload));
}

void tracedat_fields(struct trace *trace, const struct event *event, struct field_sink *sink)
{
	struct tracedat *file = tracedat_of(trace);
	const struct span instance = event_buffer(file, event)->name;

	if (event->type == TYPE_LINE)
		sink_string(sink, "line", event->payload, event->size);
	else if (event->type != TYPE_GAP)
		write_payload(file, event, sink);
	else if (event->amount)
		sink_unsigned(sink, "count", event->amount);
	if (instance.length)
		sink_string(sink, "common_instance", instance.data, instance.length);
}

/* The keys that name the event's own task keep that meaning, whatever its text calls so. */
static int32_t find_printed_key(struct tracedat *file, const struct event_format *format,
				const char *name)
{
	static const char *const reserved[] = { "tid", "pid", "comm", "cpu", "task", "context" };

	for (size_t i = 0; i < COUNT_OF(reserved); i++) {
		if (!strcmp(name, reserved[i]))
			return -1;
	}
	return render_find_key(&file->kernel, format, name);
}

/* The places after the format's fields are those of its printed keys. */
int32_t tracedat_find_field(struct trace *trace, const struct event *event, const char *name)
{
	struct tracedat *file = tracedat_of(trace);
	const struct event_format *format =
		event->type >= TYPE_FIRST_ID ? event_class(file, event)->format : NULL;

	if (!format || !strcmp(name, "retval") || !strcmp(name, "common_instance"))
		return FIELD_PLACE_UNKNOWN;

	const struct event_field *field = format_field(format, name);

	if (field)
		return (int32_t)(field - format->fields);

	const int32_t key = find_printed_key(file, format, name);

	if (key >= 0)
		return (int32_t)format->field_count + key;
	return event_class(file, event)->meaning == MEANING_MARKER ||
			       render_adds_fields(&file->kernel, format)
		       ? FIELD_PLACE_UNKNOWN
		       : FIELD_PLACE_NONE;
}

void tracedat_field(struct trace *trace, const struct event *event, uint32_t place,
		    struct field_sink *sink)
{
	struct tracedat *file = tracedat_of(trace);
	const struct event_format *format = event_class(file, event)->format;

	if (place < format->field_count)
		render_event_field(&file->kernel, format, place, event->payload, event->size, sink);
	else
		render_printed_key(&file->kernel, format, place - format->field_count,
				   event->payload, event->size, sink);
}

bool tracedat_preemption(struct trace *trace, const struct event *event, struct preemption *out)
{
	const struct event_format *format = event->type >= TYPE_FIRST_ID
						    ? event_class(tracedat_of(trace), event)->format
						    : NULL;

	if (!format || !format->flags || !format->preempt_count)
		return false;
	*out = linux_preemption(field_number(format->flags, event->payload),
				field_number(format->preempt_count, event->payload));
	return true;
}

uint32_t tracedat_test_word(struct trace *trace, const struct event *event, const char *name,
			    const char *word)
{
	struct tracedat *file = tracedat_of(trace);
	const struct event_format *format =
		event->type >= TYPE_FIRST_ID ? event_class(file, event)->format : NULL;
	const struct event_field *field = format ? format_field(format, name) : NULL;
	const int32_t key = format && !field ? find_printed_key(file, format, name) : -1;

	if (key >= 0)
		field = render_field_of_key(&file->kernel, format, (uint32_t)key);
	return field ? render_test_word(&file->kernel, format, field, event->payload, event->size,
					span_from(word))
		     : 0;
}

void tracedat_print_start(struct trace *trace, struct text *out)
{
	text_printf(out, "cpus=%u\n", tracedat_of(trace)->cpu_count);
}

static inline char *put_cpu(char *at, uint16_t cpu)
{
	/* Of four digits, the first gives way to the bracket unless it is needed. */
	*at++ = ' ';
	*at = '[';
	if (cpu >= 1000)
		at++;
	put_four_digits(at, cpu);
	if (cpu < 1000)
		*at = '[';
	at[4] = ']';
	return at + 5;
}

/* As trace-cmd has it: "boot" is a bare count, and the ticks of "uptime" pass for nanoseconds. */
static inline char *put_time(char *at, const struct tracedat *file, int64_t time)
{
	const int64_t added = file->clock.date + file->clock.offset;

	if (UNLIKELY(file->clock.tick))
		time = (time - added) / file->clock.tick + added;
	if (UNLIKELY(file->prints_count))
		return time < 0 ? put_signed(mempcpy(at, " ", 1), time)
				: put_padded(at, (uint64_t)time, TICKS_COLUMNS, ' ');
	memset(at++, ' ', 8);
	if (UNLIKELY(time < 0))
		return put_seconds(at, time);

	const uint64_t seconds = (uint64_t)time / NANOSECONDS_PER_SECOND;
	const uint32_t digits = decimal_length(seconds);

	at = put_unsigned(at + SECONDS_COLUMNS - MIN(digits, SECONDS_COLUMNS), seconds);
	*at++ = '.';
	return put_nine_digits(at, (uint32_t)((uint64_t)time % NANOSECONDS_PER_SECOND));
}

static void print_event(struct tracedat *file, const struct event *event, struct text *out)
{
	static const char idle[COLUMN_ROOM] = "          <idle>",
			  unknown[COLUMN_ROOM] = "           <...>";
	const struct event_class *class = event_class(file, event);
	const int32_t pid = class_pid(class, event->payload, event->size, file->kernel.big_endian);
	const struct saved_command *command = pid ? command_of(file, pid) : NULL;
	const struct span task =
		command ? command->column : span_of(pid ? unknown : idle, COMM_COLUMNS);
	char *at = text_reserve(out,
				task.length + class->column.length + COLUMN_ROOM + 3 * NUMBER_ROOM);

	at = put_column(at, task);
	if (!command)
		at = put_pid(at, pid);
	at = put_time(put_cpu(at, recorded_cpu(file, event)), file, event->time);
	*at++ = ':';
	*at++ = ' ';
	text_commit(out, put_column(at, class->column));
	append_body(file, class, event, out);
}

size_t tracedat_print(struct trace *trace, const struct event *events, size_t count,
		      struct text *out)
{
	struct tracedat *file = tracedat_of(trace);
	const bool has_prefixes = file->buffers.items[0].prefix.length;

	for (const struct event *event = events; event < events + count; event++) {
		/* Another thread read the payloads, so they are in no near cache. */
		if (events + count - event > LOOK_AHEAD)
			__builtin_prefetch(event[LOOK_AHEAD].payload);
		if (has_prefixes)
			append_span(out, event_buffer(file, event)->prefix);
		if (LIKELY(event->type >= TYPE_FIRST_ID))
			print_event(file, event, out);
		else
			tracedat_text(trace, event, out);
		text_char(out, '\n');
		if (UNLIKELY(out->length >= PRINT_BYTES))
			return (size_t)(event + 1 - events);
	}
	return count;
}
