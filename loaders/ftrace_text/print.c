#include "loaders/ftrace_text/print.h"

#include "lib/sanitize.h"
#include "loaders/ftrace_text/lines.h"

/* Line ends become plain newlines. */
static void append_lines(const struct ftrace_file *file, struct span lines, struct text *out)
{
	if (LIKELY(printable_length(lines.data, lines.length) == lines.length)) {
		text_append(out, lines.data, lines.length);
		return;
	}
	for (;;) {
		const struct span line = ftrace_line_trim(file, span_take_until(&lines, '\n'));

		sanitize_append(out, line.data, line.length, SANITIZE_DUMP);
		if (!lines.length)
			return;
		text_char(out, '\n');
	}
}

static void append_exit(const struct trace *trace, const struct event *event, struct text *out)
{
	const struct name *function = catalog_name(trace->catalog, event->function);

	text_char(out, '}');
	if (function->length)
		text_printf(out, " /* %s */", function->text);
}

void ftrace_text(struct trace *trace, const struct event *event, struct text *out)
{
	const struct ftrace_file *file = ftrace_file_of(trace);
	const struct ftrace_extra extra = ftrace_extra_of(event);
	struct span body = ftrace_body_of(event);

	if (UNLIKELY(extra.shape >= SHAPE_CALL)) {
		if (extra.shape == SHAPE_DAMAGE) {
			text_printf(out, "CPU:%u [DAMAGED DATA]", (unsigned int)extra.body);
			return;
		}
		if (extra.shape == SHAPE_LEAF_EXIT || span_is(body, "}")) {
			append_exit(trace, event, out);
			return;
		}
	}
	if (extra.detail > extra.name + 1 && extra.name) {
		sanitize_append(out, body.data, extra.name, SANITIZE_DUMP);
		text_char(out, ' ');
		body = span_after(body, extra.name);
		scan_spaces(&body);
	}
	append_lines(file, body, out);
}

static bool is_exit_of_leaf(const struct event *entry, const struct event *exit)
{
	return ftrace_extra_of(exit).shape == SHAPE_LEAF_EXIT && entry->kind == EVENT_ENTER &&
	       span_equal(span_of(entry->payload, entry->size), span_of(exit->payload, exit->size));
}

size_t ftrace_print(struct trace *trace, const struct event *events, size_t count, struct text *out)
{
	for (size_t i = 0; i < count; i++) {
		const struct event *event = &events[i];

		if (event->payload)
			append_lines(ftrace_file_of(trace), span_of(event->payload, event->size),
				     out);
		else
			ftrace_text(trace, event, out);
		text_char(out, '\n');
		if (i + 1 < count && is_exit_of_leaf(event, event + 1))
			i++;
		if (UNLIKELY(out->length >= PRINT_BYTES))
			return i + 1;
	}
	return count;
}
