/* An event's text and fields, and the layout of `uftrace replay -f time,tid,duration`. */
#include "lib/needle.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "loaders/uftrace/kernel.h"
#include "loaders/uftrace/notes.h"
#include "loaders/uftrace/perf.h"
#include "loaders/uftrace/values.h"

#define SECONDS_WIDTH 8
#define MARGIN_BYTES 32 /* of "] SECONDS." and of " [TID]", each copied whole */
#define TID_SLOTS 16
#define INDENT_STEP 64
#define INTEGERS_BYTES "()=, -x0123456789abcdef" /* all that follows a name in append_call() */
#define LINE_ROOM 192 /* for all of a line but its indentation, name and values */

struct margin {
	char text[MARGIN_BYTES];
	uint32_t length;
};

/* Keeps what consecutive lines mostly share. */
struct uftrace_printer {
	struct recording *recording;
	const struct catalog *catalog;
	struct text *out;
	int64_t second; /* in nanoseconds */
	struct margin seconds;
	struct margin tids[TID_SLOTS];
	uint32_t tid_tasks[TID_SLOTS]; /* plus one */
};

#define PUT_LITERAL(at, literal)                                                                   \
	((char *)memcpy(at, literal, sizeof(literal)) + sizeof(literal) - 1)

static bool is_function_call(const struct event *event)
{
	return event->type >= TYPE_KERNEL_CALL;
}

static bool has_values(const struct event *event)
{
	return event->payload || event->type == TYPE_UNDECODED_CALL;
}

static ALWAYS_INLINE char *put_name(char *at, const struct name *name)
{
	if (name->length <= 16) {
		memcpy(at, name->text, 16);
	} else if (name->length <= 32) {
		memcpy(at, name->text, 16);
		memcpy(at + name->length - 16, name->text + name->length - 16, 16);
	} else {
		memcpy(at, name->text, name->length);
	}
	return at + name->length;
}

/* Goes on writing at @at, and returns the new end with LINE_ROOM and @more bytes free after it. */
static ALWAYS_INLINE char *put_values(struct recording *recording, const struct event *event,
				      struct text *out, char *at, size_t more)
{
	if (!event->payload)
		return PUT_LITERAL(at, "?");
	text_commit(out, at);
	uftrace_values_text(recording, event, out);
	return text_reserve(out, LINE_ROOM + more);
}

/* "name(arguments)". A name such as "operator()" takes no second, empty pair. */
static ALWAYS_INLINE char *put_call(struct recording *recording, const struct event *event,
				    const struct name *name, bool with_values, struct text *out,
				    char *at)
{
	at = put_name(at, name);
	if (with_values)
		return PUT_LITERAL(put_values(recording, event, out, PUT_LITERAL(at, "("), 0), ")");
	return name->length && name->text[name->length - 1] == ')' ? at : PUT_LITERAL(at, "()");
}

static const struct name *caller_of(const struct recording *recording, const struct event *event)
{
	if (event->flags & EVENT_SAME_TEXT || event->type < TYPE_UNDECODED_CALL ||
	    !event_site(event)->caller)
		return NULL;
	return catalog_name(recording->trace.catalog, event_site(event)->caller);
}

static ALWAYS_INLINE char *put_caller(const struct recording *recording, const struct event *event,
				      struct text *out, char *at)
{
	const struct name *caller = caller_of(recording, event);

	if (LIKELY(!caller))
		return at;
	text_commit(out, at);
	at = PUT_LITERAL(text_reserve(out, LINE_ROOM + caller->length), " /* from ");
	return PUT_LITERAL(put_name(at, caller), " */");
}

static void append_call(struct recording *recording, const struct event *event, struct text *out)
{
	const struct name *name = catalog_name(recording->trace.catalog, event->name);
	const bool is_exit = event->kind == EVENT_EXIT;
	char *at = text_reserve(out, LINE_ROOM + name->length);

	at = put_call(recording, event, name, !is_exit && has_values(event), out, at);
	if (is_exit && has_values(event))
		at = put_values(recording, event, out, PUT_LITERAL(at, " = "), 0);
	text_commit(out, put_caller(recording, event, out, at));
}

static void append_loss(const struct event *event, struct text *out)
{
	if (event->flags & EVENT_DAMAGED) {
		text_string(out, "LOST records: the file is damaged here");
	} else if (event->amount) {
		text_string(out, "LOST ");
		text_unsigned(out, event->amount);
		text_string(out, " records!!");
	} else {
		text_string(out, "LOST some records!!");
	}
}

void uftrace_text(struct trace *trace, const struct event *event, struct text *out)
{
	struct recording *recording = recording_of(trace);

	if (is_function_call(event)) {
		append_call(recording, event, out);
		return;
	}
	if (event->type == TYPE_LOST) {
		append_loss(event, out);
		return;
	}

	const struct name *name = catalog_name(trace->catalog, event->name);

	text_append(out, name->text, name->length);
	if (event->type == TYPE_TASK_NAME) {
		text_string(out, " (comm=\"");
		sanitize_append(out, event->payload, event->size, SANITIZE_LINE);
		text_string(out, "\")");
	} else if (event->type == TYPE_EXTERNAL) {
		text_string(out, ": ");
		sanitize_append(out, event->payload, event->size, SANITIZE_DUMP);
	} else if (event->type == TYPE_NOTE || event->type == TYPE_VARIABLE) {
		uftrace_note_text(recording, event, out);
	} else if (event->type == TYPE_KERNEL_EVENT) {
		uftrace_kernel_text(recording->kernel, event, out);
	}
}

bool uftrace_may_hold(struct trace *trace, const struct event *event, const struct needle *needle)
{
	if (event->type < TYPE_CALL || event->type & CALL_HAS_WORDS)
		return true;

	const struct name *name = catalog_name(trace->catalog, event->name);
	struct needle_trail trail = { .needle = needle };

	needle_trail_pass(&trail, name->text, name->length);
	needle_trail_pass_any(&trail,
			      needle_places(needle, INTEGERS_BYTES, strlen(INTEGERS_BYTES)));
	return trail.found;
}

void uftrace_fields(struct trace *trace, const struct event *event, struct field_sink *sink)
{
	struct recording *recording = recording_of(trace);

	if (is_function_call(event)) {
		const struct name *caller = caller_of(recording, event);

		if (event->payload)
			uftrace_values_fields(recording, event, sink);
		if (caller)
			sink_string(sink, "caller", caller->text, caller->length);
	} else if (event->type == TYPE_TASK_NAME) {
		sink_string(sink, "comm", event->payload, event->size);
	} else if (event->type == TYPE_EXTERNAL) {
		sink_string(sink, "message", event->payload, event->size);
	} else if (event->type == TYPE_TASK_NEW || event->type == TYPE_TASK_EXIT) {
		uftrace_perf_task_fields(recording, event, sink);
	} else if (event->type == TYPE_NOTE || event->type == TYPE_VARIABLE) {
		uftrace_note_fields(recording, event, sink);
	} else if (event->type == TYPE_KERNEL_EVENT) {
		uftrace_kernel_fields(recording->kernel, event, sink);
	} else if (event->type == TYPE_LOST && event->amount) {
		sink_unsigned(sink, "count", event->amount);
	}
}

static void set_margin(struct margin *margin, const char *text, const char *end)
{
	margin->length = (uint32_t)(end - text);
	memcpy(margin->text, text, margin->length);
}

static NOINLINE void learn_tid(struct uftrace_printer *printer, uint32_t task)
{
	char text[2 * NUMBER_ROOM];
	const uint32_t tid = (uint32_t)task_tid(catalog_task(printer->catalog, task));
	char *at = put_padded(PUT_LITERAL(text, " ["), tid, printer->recording->tid_width, ' ');

	set_margin(&printer->tids[task % TID_SLOTS], text, PUT_LITERAL(at, "] "));
	printer->tid_tasks[task % TID_SLOTS] = task + 1;
}

static NOINLINE void learn_second(struct uftrace_printer *printer, int64_t time)
{
	char text[2 * NUMBER_ROOM];
	char *at = put_padded(text, (uint64_t)(time / NANOSECONDS_PER_SECOND), SECONDS_WIDTH, ' ');

	set_margin(&printer->seconds, text, PUT_LITERAL(at, "."));
	printer->second = time - time % NANOSECONDS_PER_SECOND;
}

static ALWAYS_INLINE char *put_margin(char *at, const struct margin *margin)
{
	memcpy(at, margin->text, MARGIN_BYTES);
	return at + margin->length;
}

static ALWAYS_INLINE char *put_duration(char *at, int64_t duration)
{
	if (duration <= 0)
		return PUT_LITERAL(at, "          ");
	if (UNLIKELY(duration >= 1000000))
		return put_duration_column(at, duration);

	const uint32_t whole = (uint32_t)duration / 1000;

	memcpy(at, four_digits + (size_t)whole * 4 + 1, 4);
	at[0] = whole < 100 ? ' ' : at[0];
	at[1] = whole < 10 ? ' ' : at[1];
	put_four_digits(at + 3, (uint32_t)duration % 1000);
	at[3] = '.';
	return PUT_LITERAL(at + 7, " us");
}

static ALWAYS_INLINE char *put_time(struct uftrace_printer *printer, char *at, int64_t time)
{
	if (UNLIKELY((uint64_t)(time - printer->second) >= NANOSECONDS_PER_SECOND || time < 0)) {
		if (time < 0)
			return put_seconds(at, time);
		learn_second(printer, time);
	}
	return put_nine_digits(put_margin(at, &printer->seconds),
			       (uint32_t)(time - printer->second));
}

/* Writes all before the text, and returns its place, with LINE_ROOM and @more bytes free there. */
static ALWAYS_INLINE char *start_line(struct uftrace_printer *printer, const struct event *event,
				      int64_t duration, size_t more)
{
	const size_t indent = 2 * (size_t)event->depth;
	char *at = text_reserve(printer->out, 2 * LINE_ROOM + indent + more);

	if (UNLIKELY(printer->tid_tasks[event->task % TID_SLOTS] != event->task + 1))
		learn_tid(printer, event->task);
	*at = ' ';
	at = put_margin(put_duration(at + 1, duration), &printer->tids[event->task % TID_SLOTS]);
	at = PUT_LITERAL(put_time(printer, at, event->time), " | ");
	memset(at, ' ', INDENT_STEP);
	if (UNLIKELY(indent > INDENT_STEP))
		memset(at, ' ', indent);
	return at + indent;
}

static ALWAYS_INLINE void end_line(struct uftrace_printer *printer, char *at)
{
	*at = '\n';
	text_commit(printer->out, at + 1);
}

/* @leave is the exit to fold into the line, or NULL. */
static ALWAYS_INLINE void print_entry(struct uftrace_printer *printer, const struct event *event,
				      const struct event *leave)
{
	struct recording *recording = printer->recording;
	const struct name *name = catalog_name(printer->catalog, event->name);
	char *at = start_line(printer, event, leave ? leave->duration : 0, name->length);

	at = put_call(recording, event, name, has_values(event), printer->out, at);
	if (leave && has_values(leave))
		at = put_values(recording, leave, printer->out, PUT_LITERAL(at, " = "), 0);
	at = leave ? PUT_LITERAL(at, ";") : PUT_LITERAL(at, " {");
	end_line(printer, put_caller(recording, event, printer->out, at));
}

static ALWAYS_INLINE void print_exit(struct uftrace_printer *printer, const struct event *event)
{
	const struct name *name = catalog_name(printer->catalog, event->name);
	char *at = start_line(printer, event, event->duration, name->length);

	if (has_values(event)) {
		at = put_values(printer->recording, event, printer->out, PUT_LITERAL(at, "} = "),
				name->length);
		at = PUT_LITERAL(at, "; /* ");
	} else {
		at = PUT_LITERAL(at, "} /* ");
	}
	end_line(printer, PUT_LITERAL(put_name(at, name), " */"));
}

/* Anything but a function's entry or exit is a comment. */
static NOINLINE void print_comment(struct uftrace_printer *printer, const struct event *event,
				   const struct event *leave)
{
	const struct event *timed = event->kind == EVENT_EXIT ? event : leave;
	char *at = start_line(printer, event, timed ? timed->duration : 0, 0);

	text_commit(printer->out, PUT_LITERAL(at, "/* "));
	if (leave)
		text_string(printer->out, catalog_name(printer->catalog, event->function)->text);
	else
		uftrace_text(&printer->recording->trace, event, printer->out);
	text_string(printer->out, " */\n");
}

static ALWAYS_INLINE bool closes(const struct event *next, const struct event *entry)
{
	return next->kind == EVENT_EXIT && next->task == entry->task &&
	       next->depth == entry->depth && next->domain == entry->domain &&
	       !(next->flags & EVENT_UNPAIRED) && next->duration == next->time - entry->time;
}

size_t uftrace_print(struct trace *trace, const struct event *events, size_t count,
		     struct text *out)
{
	struct uftrace_printer printer = { .recording = recording_of(trace),
					   .catalog = trace->catalog,
					   .out = out };

	learn_second(&printer, 0);
	for (const struct event *event = events, *end = events + count; event < end; event++) {
		const bool folds =
			event->kind == EVENT_ENTER && event + 1 < end && closes(event + 1, event);

		/* As in uftrace, the kernel's calls show only under one of the program's. */
		if (UNLIKELY(event->type == TYPE_KERNEL_CALL && event->depth <= event->level &&
			     event->level != LEVEL_NONE))
			continue;
		if (UNLIKELY(!is_function_call(event)))
			print_comment(&printer, event, folds ? event + 1 : NULL);
		else if (event->kind == EVENT_ENTER)
			print_entry(&printer, event, folds ? event + 1 : NULL);
		else
			print_exit(&printer, event);
		event += folds;
		if (UNLIKELY(out->length >= PRINT_BYTES))
			return (size_t)(event + 1 - events);
	}
	return count;
}

void uftrace_print_start(struct trace *trace, struct text *out)
{
	text_printf(out, "# DURATION     TID%*sTIMESTAMP       FUNCTION\n",
		    (int)recording_of(trace)->tid_width + 2, "");
}

static bool print_open_calls(const struct catalog *catalog, const struct open_call *calls,
			     size_t count, bool is_first, struct text *out)
{
	bool printed = false;

	while (count--) {
		const struct open_call *call = &calls[count];

		if (call->domain == DOMAIN_SCHEDULE || !call->function)
			continue;
		if (!printed && is_first)
			text_string(out, "\nuftrace stopped tracing with remaining functions\n"
					 "================================================\n");
		if (!printed)
			text_printf(out, "task: %lld\n",
				    (long long)task_tid(catalog_task(catalog, call->task)));
		text_printf(out, "[%u] %s\n", call->depth,
			    catalog_name(catalog, call->function)->text);
		printed = true;
	}
	if (printed)
		text_char(out, '\n');
	return printed;
}

void uftrace_print_end(struct trace *trace, const struct open_call *calls, size_t count,
		       struct text *out)
{
	bool printed = false;

	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && calls[end].task == calls[start].task)
			end++;
		printed |=
			print_open_calls(trace->catalog, calls + start, end - start, !printed, out);
	}
}
