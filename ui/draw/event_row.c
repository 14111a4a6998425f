#include "ui/draw/event_row.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "loaders/browser_text.h"
#include "ui/model/cut_view.h"

#define FEW_BYTES 12

/* For a call with no end: what its task did after the entry, which is all inside it. */
static void describe_open_call(struct ui_context *ui, uint64_t ordinal, const struct event *entry,
			       struct call_facts *facts)
{
	facts->may_end = !ui->doc->progress.complete;
	facts->has_children = task_table_find(&ui->doc->whole, entry->task).last > ordinal;
}

bool call_is_put_off(struct ui_context *ui, uint64_t ordinal)
{
	struct event_reader *reader = &ui->doc->reader;
	const bool put_off = document_turn_is_spent(ui->doc) &&
			     !(event_reader_has_at_hand(reader, ordinal) &&
			       event_reader_has_at_hand(reader, find_partner(reader, ordinal)));

	ui->doc->turn.drew_in_part |= put_off;
	return put_off;
}

struct call_facts call_facts_at(struct ui_context *ui, uint64_t ordinal)
{
	const struct event *found = event_at(&ui->doc->reader, ordinal);
	struct call_facts facts = { .duration = DURATION_UNKNOWN, .end = ORDINAL_NONE };
	struct call_end end;

	if (!found || !event_bounds_call(found))
		return facts;

	const struct event event = *found;

	if (event.kind == EVENT_EXIT) {
		facts.duration = event.duration;
	} else if (find_call_end(&ui->doc->reader, event.task, event.depth, ordinal, &end)) {
		facts = (struct call_facts){ .duration = end.duration,
					     .descendants = end.descendants,
					     .end = end.ordinal,
					     .has_exit = !end.unpaired };
		facts.has_children = end.descendants ||
				     find_in_task(&ui->doc->reader, event.task, UINT32_MAX,
						  ordinal + 1, end.ordinal, false) != ORDINAL_NONE;
	} else {
		describe_open_call(ui, ordinal, &event, &facts);
	}
	return facts;
}

static bool is_subdued(const struct event *event)
{
	return event->flags & (EVENT_WAIT | EVENT_ROUTINE);
}

/* The name at the start of the text gets its colour, unless a match runs through the row. */
static void draw_text(struct ui_context *ui, struct pen *pen, const struct event *event,
		      const struct text *text)
{
	const struct name *name = catalog_name(ui->doc->set->catalog, event->name);
	size_t bounds[2], coloured = text->length >= name->length && name->length &&
						     !memcmp(text->data, name->text, name->length)
					     ? name->length
					     : 0;

	if (event->kind == EVENT_LOST || is_subdued(event)) {
		draw_marked(ui, pen, event->kind == EVENT_LOST ? STYLE_WARNING : STYLE_FAINT,
			    text->data, text->length);
		return;
	}
	if (selection_find_mark(ui->selection, text->data, text->length, 0, bounds) &&
	    bounds[0] < coloured && bounds[1] > coloured)
		coloured = 0;
	draw_marked(ui, pen, style_of_name(STYLE_NAME, name->text), text->data, coloured);
	if (coloured < text->length)
		draw_marked(ui, pen,
			    event->role == ROLE_DRAW || event_is_marker(event) ? STYLE_STRONG
									       : STYLE_PLAIN,
			    text->data + coloured, text->length - coloured);
}

void draw_event(struct ui_context *ui, struct pen *pen, const struct event *event)
{
	struct text *text = format_buffer();

	event_browser_text(ui->doc->set, event, text);
	draw_text(ui, pen, event, text);
}

void draw_event_and_function(struct ui_context *ui, struct pen *pen, const struct event *event)
{
	struct text *text = format_buffer();

	event_browser_text(ui->doc->set, event, text);
	draw_text(ui, pen, event, text);
	if (event_bounds_call(event) && event->function &&
	    !(event->flags & (EVENT_WAIT | EVENT_WHOLE_CALL)) && event->function != event->name &&
	    !strstr(text_terminate(text), format_name(ui->doc, event->function)))
		pen_printf(pen, STYLE_FAINT, "  %s", format_name(ui->doc, event->function));
}

struct result_finder {
	struct field_sink sink;
	struct text *out;
	uint32_t depth;
};

static void find_result(struct field_sink *sink, const struct value *value)
{
	struct result_finder *finder = CONTAINER_OF(sink, struct result_finder, sink);
	const bool is_result = !finder->depth && !finder->out->length && value->name &&
			       (!strcmp(value->name, "retval") || !strcmp(value->name, "ret"));

	finder->depth += value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
	if (is_result && value->kind == VALUE_SIGNED)
		text_printf(finder->out, " = %" PRId64, (int64_t)value->integer);
	else if (is_result && value->kind == VALUE_UNSIGNED)
		text_printf(finder->out, value->flags & VALUE_HEX ? " = %#" PRIx64 : " = %" PRIu64,
			    value->integer);
}

static void leave_field(struct field_sink *sink)
{
	CONTAINER_OF(sink, struct result_finder, sink)->depth--;
}

/* An exit that reads like a call, `f() = 3`, has the result in its format's own words. */
static void append_result(struct ui_context *ui, uint64_t ordinal, struct text *out)
{
	const struct event *exit = event_at(&ui->doc->reader, ordinal);
	struct text *text = format_buffer();

	if (!exit || exit->flags & (EVENT_WHOLE_CALL | EVENT_WAIT))
		return;
	if (exit->name != exit->function) {
		event_fields(ui->doc->set, exit,
			     &(struct result_finder){ { find_result, leave_field }, out, 0 }.sink);
		return;
	}
	event_text(ui->doc->set, exit, text);

	const char *result = strstr(text_terminate(text), ") = ");

	if (result)
		text_string(out, result + 1);
}

/* The event's name says only that a call begins, so the function takes its place. */
static void draw_as_function(struct ui_context *ui, struct pen *pen, const struct event *event,
			     struct text *text, const char *result)
{
	const struct name *name = catalog_name(ui->doc->set->catalog, event->name);
	const struct name *function = catalog_name(ui->doc->set->catalog, event->function);
	const char *rest = text_terminate(text);

	if (event->flags & EVENT_WAIT) {
		pen_string(pen, STYLE_FAINT, format_name(ui->doc, event->function));
		return;
	}
	if (!(event->flags & EVENT_WHOLE_CALL) && !strncmp(rest, name->text, name->length))
		rest += name->length + strspn(rest + name->length, ": ");
	if (!strncmp(rest, function->text, function->length) &&
	    (event_symbol(ui->doc->set, event) || rest[function->length] == '('))
		rest += function->length + strspn(rest + function->length, " ");
	/* Some say little more than the function's name again. */
	if (strstr(rest, function->text) && strlen(rest) < function->length + FEW_BYTES)
		rest = "";
	draw_name(ui, pen, event->function);
	draw_marked(ui, pen, STYLE_VALUE, result, strlen(result));
	pen_string(pen, STYLE_PLAIN, "  ");
	draw_marked(ui, pen, STYLE_FAINT, rest, strlen(rest));
}

void draw_call(struct ui_context *ui, struct pen *pen, uint64_t ordinal,
	       const struct call_facts *facts)
{
	struct text *text = format_buffer(), *result = format_buffer();

	if (facts->has_exit)
		append_result(ui, facts->end, result);

	const struct event *event = event_at(&ui->doc->reader, ordinal);

	if (!event)
		return;

	const bool ends_group = event->kind == EVENT_EXIT && event->flags & EVENT_WHOLE_CALL;

	event_browser_text(ui->doc->set, event, text);
	if (event_bounds_call(event) && event->function && !ends_group &&
	    (event->function != event->name || event->flags & EVENT_WAIT)) {
		draw_as_function(ui, pen, event, text, text_terminate(result));
	} else {
		draw_text(ui, pen, event, text);
		draw_marked(ui, pen, STYLE_VALUE, result->data, result->length);
	}
	if (facts->end != ORDINAL_NONE && !facts->has_exit)
		pen_printf(pen, STYLE_FAINT, "  %s", _("(no return seen)"));
	else if (event->kind == EVENT_EXIT && event->flags & EVENT_UNPAIRED)
		pen_printf(pen, STYLE_FAINT, "  %s", _("(no entry seen)"));
}

bool find_source_line(const struct ui_context *ui, const struct event *event, struct text *path,
		      uint32_t *line)
{
	struct trace *trace = event_trace(ui->doc->set, event);

	return trace && trace->loader->locate && trace->loader->locate(trace, event, path, line);
}

const char *format_source(const struct ui_context *ui, const struct event *event)
{
	struct text *path = format_buffer();
	uint32_t line = 0;

	if (!find_source_line(ui, event, path, &line))
		return NULL;
	return format_string("%s:%" PRIu32, text_terminate(path), line);
}

const char *format_callers(struct ui_context *ui, uint64_t ordinal, int32_t width)
{
	const struct event *event = event_at(&ui->doc->reader, ordinal);
	struct text *text = format_buffer();
	struct stack stack = { 0 };

	if (!event)
		return "";

	const uint32_t task = event->task, depth = event->depth;

	find_stack(&ui->doc->reader, task, ordinal, &stack);
	stack.count = MIN(stack.count, depth);
	cut_view_trim(ui, task, ordinal, &stack);

	size_t first = stack.count;

	for (int32_t used = 4;
	     first && (used += string_width(format_name(ui->doc, stack.items[first - 1].function)) +
			       3) <= width + 3;)
		first--;
	if (first && first < stack.count)
		text_string(text, glyph(GLYPH_ELLIPSIS));
	for (size_t at = first; at < stack.count; at++)
		text_printf(text, "%s%s", text->length ? " > " : "",
			    format_name(ui->doc, stack.items[at].function));
	free(stack.items);
	return text_terminate(text);
}
