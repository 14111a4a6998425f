#include "ui/model/format.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "index/query/position.h"
#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"

struct text *format_buffer(void)
{
	static struct text ring[FORMAT_RING];
	static uint32_t next;
	struct text *text = &ring[next++ % FORMAT_RING];

	if (text->capacity > 1 << 20)
		text_free(text);
	text->length = 0;
	return text;
}

const char *format_string(const char *format, ...)
{
	struct text *text = format_buffer();
	va_list arguments;

	va_start(arguments, format);

	char *string = sanitize_vformat(format, arguments);

	va_end(arguments);
	text_string(text, string);
	free(string);
	return text_terminate(text);
}

const char *format_time(const struct document *doc, int64_t time, bool precise)
{
	const struct trace_set *set = doc->set;
	struct text *text = format_buffer();

	if (doc->time_mode == TIME_ABSOLUTE) {
		trace_set_time(set, time, text);
		return text_terminate(text);
	}
	if (doc->time_mode == TIME_WALL_CLOCK) {
		wall_clock_text(set, time, false, text);
	} else {
		text_char(text, '@');
		trace_set_time(set, time - doc->progress.start, text);
	}
	if (!precise && set->clock == CLOCK_KIND_NANOSECONDS)
		text->length -= 3;
	return text_terminate(text);
}

const char *format_duration(const struct document *doc, int64_t length)
{
	struct text *text = format_buffer();

	duration_text(doc->set, length, text);
	return text_terminate(text);
}

const char *format_axis_length(const struct document *doc, int64_t length)
{
	struct text *text = format_buffer();

	axis_length_text(doc->set, length, text);
	return text_terminate(text);
}

const char *format_span_length(const struct document *doc, int64_t length, bool is_short)
{
	if (doc->set->times_calls)
		return format_string(P_("%s event", "%s events", (uint64_t)length),
				     format_count((uint64_t)length));
	return is_short ? format_short_duration(doc, length) : format_duration(doc, length);
}

const char *format_short_duration(const struct document *doc, int64_t length)
{
	struct text *text = format_buffer();

	short_duration_text(doc->set, length, text);
	return text_terminate(text);
}

static const char *format_with(void (*append)(struct text *text, uint64_t value), uint64_t value)
{
	struct text *text = format_buffer();

	append(text, value);
	return text_terminate(text);
}

const char *format_count(uint64_t count)
{
	return format_with(text_grouped, count);
}

const char *format_short_count(uint64_t count)
{
	return format_with(text_short_count, count);
}

const char *format_size(uint64_t bytes)
{
	return format_with(text_size, bytes);
}

const char *format_calls(uint64_t count)
{
	return format_string(P_("%s call", "%s calls", count), format_count(count));
}

const char *format_task(const struct document *doc, uint32_t task, uint32_t comm)
{
	struct text *text = format_buffer();

	catalog_task_label(doc->set->catalog, task, comm ?: task_table_find(&doc->whole, task).comm,
			   text);
	return text_terminate(text);
}

static const char *with_host(const struct document *doc, const char *label, uint8_t machine)
{
	const char *const host = trace_set_host_name(doc->set, machine);

	return host ? format_string("%s@%s", label, host) : label;
}

const char *format_task_heading(const struct document *doc, uint32_t task, uint32_t comm)
{
	const struct task_key *key = &catalog_task(doc->set->catalog, task)->key;
	const char *label = format_task(doc, task, comm);

	if (key->kind == TASK_IDLE)
		label = format_string("%s [%" PRId64 "]", label, key->number);
	return key->kind == TASK_STANDIN ? label : with_host(doc, label, key->machine);
}

const char *format_cpu(const struct document *doc, uint16_t cpu)
{
	return with_host(doc, format_string(_("CPU %u"), trace_set_cpu_number(doc->set, cpu)),
			 trace_set_cpu_machine(doc->set, cpu));
}

const char *format_name(const struct document *doc, uint32_t name)
{
	return name ? catalog_name(doc->set->catalog, name)->text : "?";
}

const char *format_fitted_name(const char *name, int32_t width)
{
	const char *tail = name;
	int32_t nesting = 0;

	if (string_width(name) <= width)
		return name;
	/* What is inside brackets qualifies an argument, and not the name. */
	for (const char *at = name; *at; at++) {
		nesting += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (nesting || at[0] != ':' || at[1] != ':' || !at[2])
			continue;
		tail = at + 2;
		if (strnlen(tail, (size_t)MAX(width, 0)) + 1 <= (size_t)MAX(width, 0))
			break;
	}
	return tail == name ? name : format_string("%s%s", glyph(GLYPH_ELLIPSIS), tail);
}

enum style style_of_duration(const struct document *doc, int64_t length)
{
	if (doc->set->clock != CLOCK_KIND_NANOSECONDS || length < 1000000)
		return STYLE_PLAIN;
	return length < NANOSECONDS_PER_SECOND ? STYLE_MEDIUM : STYLE_SLOW;
}
