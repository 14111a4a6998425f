#include "loaders/ftrace_text/fields.h"

#include "loaders/ftrace_text/forms.h"
#include "loaders/ftrace_text/lines.h"
#include "loaders/linux/events.h"
#include "loaders/linux/marker.h"

#define KEY_BYTES 64
#define COMM_BYTES 15
#define POINTER_DIGITS 16
#define MINOR_BITS 20

/* Where the kernel prints a field under another key, or in hex with nothing to show it. */
static const struct {
	const char *event, *key, *name;
	bool is_hex;
} odd_keys[] = {
	{ "sched_process_fork", "comm", "parent_comm", false },
	{ "sched_process_fork", "pid", "parent_pid", false },
	{ "signal_generate", "grp", "group", false },
	{ "signal_generate", "res", "result", false },
	{ "task_newtask", "clone_flags", "clone_flags", true },
	{ "signal_deliver", "sa_handler", "sa_handler", true },
	{ "signal_deliver", "sa_flags", "sa_flags", true },
};

struct ftrace_field_writer {
	const struct ftrace_file *file;
	const struct event *event;
	struct span name; /* the event's */
	struct field_sink *sink;
};

/* Returns false unless all of @text is an integer. A pointer has 16 digits and no "0x". */
static bool parse_integer(struct span text, bool is_hex, struct value *value)
{
	const bool is_negative = scan_byte(&text, '-');
	struct span digits = text;
	uint64_t number;

	if (span_take(&text, "0x"))
		is_hex = true;
	else if (text.length == POINTER_DIGITS)
		is_hex |= *text.data == '0' || scan_digits(&digits, &number) < POINTER_DIGITS;
	if (is_hex ? text.length > POINTER_DIGITS
		   : text.length > 20 || (text.length == 20 &&
					  memcmp(text.data, "18446744073709551615", 20) > 0))
		return false;
	if (!span_take_number(&text, is_hex ? 16 : 10, &number) || text.length ||
	    (is_negative && number > (uint64_t)INT64_MAX + 1))
		return false;
	value->kind =
		is_negative || (!is_hex && number <= INT64_MAX) ? VALUE_SIGNED : VALUE_UNSIGNED;
	value->flags = is_hex ? VALUE_HEX : 0;
	value->integer = is_negative ? -number : number;
	return true;
}

/* A unit or a label may follow a number: "5 [ns]", "1 [action=TIMER]", "0xb0 (176)". */
static bool parse_value(struct span text, bool is_hex, struct value *value)
{
	const struct span number = span_take_until(&text, ' ');

	if (text.length && !(scan_byte(&text, '[') && span_drop(&text, "]")) &&
	    !(scan_byte(&text, '(') && span_drop(&text, ")")))
		return false;
	if (!parse_integer(number, is_hex, value))
		return false;
	if (span_take(&text, "action=")) {
		value->label = text.data;
		value->label_length = text.length;
	} else if (span_starts(number, "0x")) {
		parse_integer(text, false, value);
	}
	return true;
}

/* @type is as in a form, or 0 for a number if it can be one. */
static void write_field(const struct ftrace_field_writer *writer, struct span key, struct span text,
			char type)
{
	char name[KEY_BYTES];
	struct value value = { .kind = VALUE_STRING, .name = name };
	struct span rest = text;
	uint64_t major, minor;

	*(char *)mempcpy(name, key.data, MIN(key.length, sizeof(name) - 1)) = '\0';
	if (type == 'v' && scan_digits(&rest, &major) && scan_byte(&rest, ',') &&
	    scan_digits(&rest, &minor)) {
		value = (struct value){ .kind = VALUE_UNSIGNED,
					.name = name,
					.integer = major << MINOR_BITS | minor,
					.label = text.data,
					.label_length = text.length };
	} else if (type == 's' || type == 'w' || !parse_value(text, type == 'x', &value)) {
		value.bytes = text.data;
		value.size = text.length;
	}
	writer->sink->value(writer->sink, &value);
	if (writer->event->kind == EVENT_EXIT && span_is(key, "ret")) {
		value.name = "retval";
		writer->sink->value(writer->sink, &value);
	}
}

/* The key that @text starts with, or an empty one. */
static struct span leading_key(struct span text)
{
	struct span key = scan_word(&text);

	if (!key.length || is_digit(*key.data) || !scan_byte(&text, '='))
		key.length = 0;
	return key;
}

/* How far it is to the next space that a key follows, or to the end. */
static size_t value_length(struct span text)
{
	for (size_t at = 0; at < text.length; at++) {
		if (text.data[at] == ' ' && leading_key(span_after(text, at + 1)).length)
			return at;
	}
	return text.length;
}

/* A task's name can hold " key=", so it runs to the last key within reach that follows names. */
static size_t comm_length(struct span text)
{
	for (size_t at = MIN(text.length, COMM_BYTES + 1); at--;) {
		struct span key = leading_key(span_after(text, at + 1));

		if (text.data[at] == ' ' && (span_drop(&key, "pid") || span_is(key, "newcomm") ||
					     span_is(key, "oom_score_adj")))
			return at;
	}
	return value_length(text);
}

static void write_pair(const struct ftrace_field_writer *writer, struct span key, struct span text,
		       bool is_comm)
{
	char type = is_comm || span_is(key, "filename") || span_is(key, "name") ? 's' : 0;

	for (size_t i = 0; i < COUNT_OF(odd_keys); i++) {
		if (span_is(key, odd_keys[i].key) && span_is(writer->name, odd_keys[i].event)) {
			key = span_from(odd_keys[i].name);
			type = odd_keys[i].is_hex ? 'x' : type;
			break;
		}
	}
	if (!is_comm) {
		text = span_trim(text);
		if (!span_drop(&text, " ==>"))
			span_drop(&text, ",");
	}
	write_field(writer, key, text, type);
}

static void write_pairs(const struct ftrace_field_writer *writer, struct span rest)
{
	if (!leading_key(rest).length)
		rest = span_after(rest, value_length(rest) + 1);
	for (size_t count = 0; rest.length && count < LIMIT_KERNEL_FIELDS; count++) {
		const struct span key = leading_key(rest);
		const bool is_comm = span_drop(&(struct span){ key.data, key.length }, "comm");

		rest = span_after(rest, key.length + 1);

		const size_t length = is_comm ? comm_length(rest) : value_length(rest);

		write_pair(writer, key, span_of(rest.data, length), is_comm);
		rest = span_after(rest, length + 1);
	}
}

/* "NR 33 (b, 1, 0, 0, 7, 0)" */
static void write_raw_entry(const struct ftrace_field_writer *writer, struct span rest)
{
	struct value values[8];
	size_t count = 0;

	write_field(writer, span_from("id"), span_take_until(&rest, ' '), 'd');
	if (!scan_byte(&rest, '(') || !span_drop(&rest, ")"))
		return;
	for (; rest.length && count < COUNT_OF(values); count++) {
		values[count] = (struct value){ 0 };
		if (!parse_integer(span_trim(span_take_until(&rest, ',')), true, &values[count]))
			return;
	}
	writer->sink->value(writer->sink,
			    &(struct value){ .kind = VALUE_ARRAY, .name = "args", .size = count });
	for (size_t i = 0; i < count; i++)
		writer->sink->value(writer->sink, &values[i]);
	writer->sink->close(writer->sink);
}

/* "dfd: ffffff9c, flags: 80000". A kernel that prints some in decimal puts "0x" before the rest. */
static void write_arguments(const struct ftrace_field_writer *writer, struct span rest)
{
	const char type = span_find(rest, ": 0x") ? 0 : 'x';

	for (size_t count = 0; rest.length && count < LIMIT_KERNEL_FIELDS; count++) {
		struct span argument = span_trim(span_take_until(&rest, ','));
		const struct span key = scan_word(&argument);

		if (key.length && span_take(&argument, ": "))
			write_field(writer, key, span_take_until(&argument, ' '), type);
	}
}

static void write_syscall_result(const struct ftrace_field_writer *writer, struct span text)
{
	struct value value;

	if (!parse_integer(text, true, &value))
		return;
	sink_signed(writer->sink, "ret", (int64_t)value.integer);
	sink_signed(writer->sink, "retval", (int64_t)value.integer);
}

static void write_named(const struct ftrace_field_writer *writer, struct span detail)
{
	struct ftrace_form_match match;

	if (span_is(writer->name, "sys_enter") && span_take(&detail, "NR ")) {
		write_raw_entry(writer, detail);
	} else if (span_starts(writer->name, "sys_enter_") && !leading_key(detail).length) {
		write_arguments(writer, detail);
	} else if (span_starts(writer->name, "sys_exit_") && span_starts(detail, "0x")) {
		write_syscall_result(writer, detail);
	} else if (ftrace_form_match(writer->name, detail, &match)) {
		for (size_t i = 0; i < match.count; i++)
			write_field(writer, match.fields[i].name, match.fields[i].text,
				    match.fields[i].type);
	} else {
		write_pairs(writer, detail);
	}
}

static struct span take_line(const struct ftrace_field_writer *writer, struct span *rest)
{
	return ftrace_line_trim(writer->file, span_take_until(rest, '\n'));
}

static void write_marker(const struct ftrace_field_writer *writer, struct span detail)
{
	struct text text = { 0 };
	struct atrace_marker marker;
	const struct span first = take_line(writer, &detail);

	text_append(&text, first.data, first.length);
	while (detail.length) {
		const struct span line = take_line(writer, &detail);

		text_char(&text, '\n');
		text_append(&text, line.data, line.length);
	}
	sink_string(writer->sink, "buf", text_terminate(&text), text.length);
	if (atrace_parse(first, &marker))
		atrace_fields(&marker, writer->sink);
	text_free(&text);
}

/* Frames are "=> symbol", "=> symbol (address)" or "=> <address>". */
static void write_stack(const struct ftrace_field_writer *writer, struct span lines)
{
	struct value array = { .kind = VALUE_ARRAY, .name = "caller" };

	for (struct span rest = lines; rest.length;)
		array.size += span_starts(span_trim(take_line(writer, &rest)), "=>");
	writer->sink->value(writer->sink, &array);
	while (lines.length) {
		struct span frame = span_trim(take_line(writer, &lines));
		struct value address = { 0 };

		if (!span_take(&frame, "=>"))
			continue;
		frame = span_trim(frame);

		const char *const bracket = span_find(frame, " (");
		struct span inside = frame;

		if (scan_byte(&inside, '<') && span_drop(&inside, ">") &&
		    parse_integer(inside, true, &address))
			writer->sink->value(writer->sink, &address);
		else
			sink_string(writer->sink, NULL, frame.data,
				    bracket ? (size_t)(bracket - frame.data) : frame.length);
	}
	writer->sink->close(writer->sink);
}

static void write_function(const struct ftrace_field_writer *writer, struct span detail)
{
	const char *const arrow = span_find(detail, " <-");
	struct span rest = detail;

	write_field(writer, span_from("ip"), span_take_until(&rest, ' '), 's');
	if (!arrow)
		return;
	rest = span_between(arrow + strlen(" <-"), span_end(detail));
	span_take(&rest, "- ");
	write_field(writer, span_from("parent_ip"), span_take_until(&rest, ' '), 's');
}

/* Recent kernels put arguments in the brackets, and a comment with the result after them. */
static void write_call(const struct ftrace_field_writer *writer, struct span body)
{
	const struct event *event = writer->event;
	const struct name *function = catalog_name(writer->file->trace.catalog, event->function);
	const char *const comment = span_find(body, "/*");
	struct span rest = span_between(body.data, comment ? comment : span_end(body));

	if (function->length)
		sink_string(writer->sink, "func", function->text, function->length);
	if (event->kind == EVENT_ENTER) {
		span_take_until(&rest, '(');
		write_pairs(writer, span_take_until(&rest, ')'));
	} else if (comment) {
		rest = span_between(comment, span_end(body));
		span_take_until(&rest, '=');
		scan_spaces(&rest);
		if (rest.length)
			write_field(writer, span_from("retval"), span_take_until(&rest, ' '), 0);
	}
}

void ftrace_fields(struct trace *trace, const struct event *event, struct field_sink *sink)
{
	const struct name *name = catalog_name(trace->catalog, event->name);
	const struct ftrace_field_writer writer = { ftrace_file_of(trace), event,
						    span_of(name->text, name->length), sink };
	const struct ftrace_extra extra = ftrace_extra_of(event);
	const struct span detail = span_after(ftrace_body_of(event), extra.detail);
	struct span rest = detail, line = take_line(&writer, &rest);
	struct ftrace_columns columns;

	switch ((enum ftrace_shape)extra.shape) {
	case SHAPE_NAMED:
		write_named(&writer, line);
		break;
	case SHAPE_MARKER:
		write_marker(&writer, detail);
		break;
	case SHAPE_FUNCTION:
		write_function(&writer, line);
		break;
	case SHAPE_STACK:
		write_stack(&writer, rest);
		break;
	case SHAPE_SYSCALL_ENTRY:
		span_drop(&line, ")");
		write_arguments(&writer, line);
		break;
	case SHAPE_SYSCALL_EXIT:
		write_syscall_result(&writer, span_after(line, strlen("-> ")));
		break;
	case SHAPE_CALL:
	case SHAPE_LEAF_EXIT:
		write_call(&writer, line);
		break;
	case SHAPE_LOSS:
	case SHAPE_DAMAGE:
		if (event->amount)
			sink_unsigned(sink, "count", event->amount);
		break;
	}
	if (extra.has_instance &&
	    ftrace_columns_parse(span_of(event->payload, event->size), &columns))
		sink_string(sink, "common_instance", columns.instance.data,
			    columns.instance.length);
}
