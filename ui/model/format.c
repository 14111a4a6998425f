#include "ui/model/format.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "ui/model/selection.h"

/* Marking stops here, far beyond the edge of any screen. */
#define MOST_MARKED_BYTES 8192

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

const char *format_time(const struct browser *browser, int64_t time, bool precise)
{
	const struct trace_set *set = browser->set;
	struct text *text = format_buffer();

	if (browser->time_mode == TIME_ABSOLUTE) {
		trace_set_time(set, time, text);
		return text_terminate(text);
	}
	if (browser->time_mode == TIME_WALL_CLOCK) {
		wall_clock_text(set, time, false, text);
	} else {
		text_char(text, '@');
		trace_set_time(set, time - browser->progress.start, text);
	}
	if (!precise && set->clock == CLOCK_KIND_NANOSECONDS)
		text->length -= 3;
	return text_terminate(text);
}

const char *format_span(const struct browser *browser, int64_t length)
{
	struct text *text = format_buffer();

	span_text(browser->set, length, text);
	return text_terminate(text);
}

const char *format_short_span(const struct browser *browser, int64_t length)
{
	struct text *text = format_buffer();

	short_span_text(browser->set, length, text);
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

const char *format_task(const struct browser *browser, uint32_t task, uint32_t comm)
{
	const struct task_summary *life = comm ? NULL : summary_task(&browser->whole.summary, task);
	struct text *text = format_buffer();

	catalog_task_label(browser->set->catalog, task, life ? life->status.comm : comm, text);
	return text_terminate(text);
}

const char *format_task_heading(const struct browser *browser, uint32_t task, uint32_t comm)
{
	const struct task_key *key = &catalog_task(browser->set->catalog, task)->key;
	const char *label = format_task(browser, task, comm);

	return key->kind == TASK_IDLE ? format_string("%s [%" PRId64 "]", label, key->number)
				      : label;
}

const char *format_name(const struct browser *browser, uint32_t name)
{
	return name ? catalog_name(browser->set->catalog, name)->text : "?";
}

const char *format_scope(struct browser *browser)
{
	const struct selection selection = browser_selection(browser);
	struct text *text = format_buffer();

	if (browser->range.state == RANGE_SET)
		text_printf(text, _(", in the range of %s"),
			    format_span(browser, time_between(browser->index, selection.from,
							      selection.to)));
	if (selection.filter.task != TASK_NONE)
		text_printf(text, _(", only %s"), format_task(browser, selection.filter.task, 0));
	if (filter_tests_events(&selection.filter))
		text_string(text, _(", filtered"));
	return text_terminate(text);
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

enum style style_of_span(const struct browser *browser, int64_t length)
{
	if (browser->set->clock != CLOCK_KIND_NANOSECONDS || length < 1000000)
		return STYLE_PLAIN;
	return length < NANOSECONDS_PER_SECOND ? STYLE_MEDIUM : STYLE_SLOW;
}

void draw_marked(struct browser *browser, struct pen *pen, enum style style, const char *text,
		 size_t length)
{
	const struct filters *filters = &browser->filters;
	struct regex *regex = filters_marked(filters);
	size_t at = 0, searched = MIN(length, MOST_MARKED_BYTES), bounds[2];

	while (searched < length && (text[searched] & 0xc0) == 0x80)
		searched++;
	while (regex && pen_room(pen) > 0 &&
	       regex_find(regex, filters->scratch, text, searched, at, bounds) && bounds[0] >= at &&
	       bounds[1] > bounds[0]) {
		pen_text(pen, style, text + at, bounds[0] - at);
		pen_text(pen, STYLE_MATCH, text + bounds[0], bounds[1] - bounds[0]);
		at = bounds[1];
	}
	if (at < length)
		pen_text(pen, style, text + at, length - at);
}

void draw_name(struct browser *browser, struct pen *pen, uint32_t name)
{
	const char *whole = format_name(browser, name);
	const char *text = pen->skip > 0 ? whole : format_fitted_name(whole, pen_room(pen));

	draw_marked(browser, pen, style_of_name(STYLE_NAME, whole), text, strlen(text));
}

/* The gaps have the guides' style, since each change of style costs some twenty bytes. */
void draw_guides(struct pen *pen, int32_t levels)
{
	for (int32_t level = 0; level < levels; level++) {
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_GUIDE));
		pen_string(pen, STYLE_FAINT, " ");
	}
}
