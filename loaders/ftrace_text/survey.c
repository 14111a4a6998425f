#include "loaders/ftrace_text/survey.h"

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/ftrace_text/lines.h"
#include "loaders/ftrace_text/meaning.h"

#define PROBED_BYTES 65536
#define TAR_MAGIC_OFFSET 257
#define BINARY_TEST_BYTES 64
#define SAMPLED_BYTES (128 << 10)

/* An archive or a program can hold lines of a trace. A wiped start is only damage. */
static bool is_binary(struct span head)
{
	if (span_starts(span_after(head, TAR_MAGIC_OFFSET), "ustar"))
		return true;
	for (size_t i = 0; i < MIN(head.length, BINARY_TEST_BYTES); i++) {
		if ((uint8_t)head.data[i] < ' ' && !strchr("\a\b\t\n\f\r\033", head.data[i]))
			return true;
	}
	return false;
}

static bool starts_page(struct span line)
{
	line = span_trim(line);
	return span_starts(line, "<!DOCTYPE") || span_starts(line, "<!doctype") ||
	       span_starts(line, "<html");
}

static bool starts_event(struct span line, bool is_graph, struct ftrace_columns *columns)
{
	return ftrace_columns_parse(line, columns) ||
	       ftrace_columns_parse_graph(line, is_graph, columns);
}

static enum probe_answer probe_text(struct span text)
{
	struct ftrace_columns columns;
	bool is_first = true;

	if (is_binary(text))
		return PROBE_NO;
	for (struct span rest = text; rest.length; is_first = false) {
		const struct span line = span_take_line(&rest);

		if (span_starts(line, "# tracer: ") || starts_event(line, false, &columns))
			return is_first ? PROBE_YES : PROBE_MAYBE;
		if (is_first && starts_page(line) &&
		    (span_find(text, "Android System Trace") || span_find(text, "trace-data") ||
		     span_find(text, "linuxPerfData")))
			return PROBE_YES;
	}
	return PROBE_NO;
}

enum probe_answer ftrace_probe(const struct candidate *candidate)
{
	struct text text = { 0 };

	if (candidate->is_folder)
		return PROBE_NO;
	ftrace_source_peek(span_of(candidate->head, candidate->head_size), PROBED_BYTES, &text);

	const enum probe_answer answer = probe_text(span_of(text.data, text.length));

	text_free(&text);
	return answer;
}

static bool take_number_after(struct span *line, const char *title, uint64_t *number)
{
	const char *const found = span_find(*line, title);

	if (!found)
		return false;
	*line = span_between(found + strlen(title), span_end(*line));
	return scan_digits(line, number);
}

static void read_header(struct ftrace_file *file, struct span line)
{
	file->is_page |= starts_page(line);
	file->is_quoted |= file->is_page && span_is(span_trim(line), "var linuxPerfData = \"\\");
	if (span_take(&line, "cpus=")) {
		file->is_report = scan_digits(&line, &file->cpu_count);
	} else if (span_take(&line, "# tracer: ")) {
		free(file->tracer);
		line = scan_word(&line);
		file->tracer = xstrndup(line.data, line.length);
	} else if (span_starts(line, "#")) {
		if (take_number_after(&line, "entries-written: ", &file->entries_kept))
			take_number_after(&line, "/", &file->entries_written);
		take_number_after(&line, "#P:", &file->cpu_count);
	}
}

static struct error *explain_no_events(const struct ftrace_file *file, bool has_other_lines)
{
	if (file->is_page && !file->tracer)
		return error_new(_("%s: this page holds no kernel trace text in its first %d MiB"),
				 file->trace.path, LIMIT_FTRACE_PREAMBLE_BYTES >> 20);
	if (!file->is_page && (has_other_lines || !file->tracer))
		return error_new(
			_("%s: no line has the columns of an event; print the trace with "
			  "the options raw, hex, bin and verbose off, and context-info on"),
			file->trace.path);
	return NULL;
}

/* Whether an event follows a CR in @line, which holds a header or an event before it. */
static bool has_lone_returns(struct span line)
{
	struct ftrace_columns columns;

	if (!span_starts(line, "# tracer: ") && !starts_event(line, false, &columns))
		return false;
	for (span_take_until(&line, '\r'); line.length;) {
		if (starts_event(span_take_until(&line, '\r'), false, &columns))
			return true;
	}
	return false;
}

/* 0 if there is none. */
static size_t last_colon(struct span text)
{
	const char *const colon = memrchr(text.data, ':', text.length);

	return colon ? (size_t)(colon - text.data) : 0;
}

/* Sets `start`, which is where the text ends if it has no events. */
static struct error *find_first_event(struct ftrace_file *file, struct ftrace_window *window)
{
	uint64_t offset = 0, next = 0, loss = UINT64_MAX;
	size_t other_lines = 0;
	struct ftrace_columns columns;
	struct span line;

	for (; offset < LIMIT_FTRACE_PREAMBLE_BYTES && ftrace_window_take(window, &next, &line);
	     offset = next) {
		const size_t mark = offset ? 0 : byte_order_mark_length(line.data, line.length);
		const bool is_graph = file->tracer && !strcmp(file->tracer, "function_graph");

		line = span_after(line, mark);
		if (ftrace_line_has_nul(window, line)) {
			catalog_damage(file->trace.catalog, file->trace.path, offset,
				       _("the text has NUL bytes in it"));
			continue;
		}
		if (has_lone_returns(line))
			return error_new(
				_("%s: its lines end in CR alone; convert them with 'mac2unix'"),
				file->trace.path);
		/* The viewer's code can hold samples of any layout. */
		if ((!file->is_page || file->tracer) && starts_event(line, is_graph, &columns)) {
			file->start = MIN(loss, offset + mark);
			file->layout = columns.layout;
			file->unit = columns.unit;
			file->start_time = columns.time;
			file->plain_regions.column =
				last_colon(span_between(line.data, columns.body.data));
			file->trace.times_calls =
				columns.unit == TIME_UNIT_NONE && span_find(line, "|  ");
			file->needs_banners = columns.tid == TID_UNKNOWN;
			return NULL;
		}

		const enum ftrace_line_kind kind = ftrace_line_kind(file, line);

		read_header(file, line);
		if (kind == LINE_LOSS && !file->is_page)
			loss = MIN(loss, offset + mark);
		/* A banner says who runs next; the first one on a CPU also who ran before. */
		if (ftrace_banner_parse(line, &columns, &(struct ftrace_columns){ 0 }))
			loss = MIN(loss, offset + mark);
		other_lines += file->tracer && (kind == LINE_OTHER || kind == LINE_SPOILT);
		/* A page's header counts only within the element that holds the text. */
		if (file->is_page && span_find(line, "trace-data\"") && !file->tracer)
			file->tracer = xstrdup("");
	}
	file->start = offset;
	file->unit = TIME_UNIT_SECONDS;
	/* A lone line after the header is a prompt. */
	return explain_no_events(file, other_lines > 1);
}

/* atrace notes the time of other clocks in markers. */
static void read_clock_marker(struct ftrace_file *file, const struct ftrace_columns *columns)
{
	struct span rest = columns->body;
	uint64_t whole, fraction = 0;

	if (take_number_after(&rest, "trace_event_clock_sync: realtime_ts=", &whole) &&
	    whole < INT64_MAX / 2000000 && !file->trace.to_unix.known)
		file->trace.to_unix =
			(struct clock_link){ true, (int64_t)whole * 1000000 - columns->time };
	if (!take_number_after(&rest, "trace_event_clock_sync: parent_ts=", &whole) ||
	    whole >= INT64_MAX / 2 / NANOSECONDS_PER_SECOND)
		return;

	const size_t decimals = scan_byte(&rest, '.') ? scan_digits(&rest, &fraction) : 0;

	if (decimals <= 9)
		file->trace.to_monotonic.offset =
			(int64_t)whole * NANOSECONDS_PER_SECOND +
			(int64_t)(fraction * powers_of_ten[9 - decimals]) - columns->time;
}

static void sample_events(struct ftrace_file *file, struct ftrace_window *window)
{
	struct ftrace_columns columns;
	struct span line;

	for (uint64_t offset = file->start;
	     offset - file->start < SAMPLED_BYTES && ftrace_window_take(window, &offset, &line);) {
		if (!ftrace_line_parse(file, line, &columns))
			continue;
		if (file->unit == TIME_UNIT_SECONDS && span_find(columns.body, "_clock_sync: "))
			read_clock_marker(file, &columns);
		span_take(&columns.body, "/* ");
		file->has_interrupts |= span_starts(columns.body, "irq_handler_entry:") ||
					span_starts(columns.body, "softirq_entry:");
	}
}

static void find_first_tasks(struct ftrace_file *file, struct ftrace_window *window)
{
	struct ftrace_columns before, after;
	struct span line;

	for (uint64_t offset = file->start; offset - file->start < LIMIT_FTRACE_LOOK_AHEAD_BYTES &&
					    ftrace_window_take(window, &offset, &line);) {
		if (!span_find(line, "=>") || !ftrace_banner_parse(line, &before, &after))
			continue;
		ARRAY_RESERVE(&file->first_tasks, before.cpu + 1U);
		file->first_tasks.count = MAX(file->first_tasks.count, before.cpu + 1U);
		if (file->first_tasks.items[before.cpu].is_known)
			continue;
		file->first_tasks.items[before.cpu] =
			(struct ftrace_first_task){ true, before.tid };
		ftrace_add_task(file, &before);
	}
}

struct error *ftrace_survey(struct ftrace_file *file)
{
	struct trace *trace = &file->trace;
	struct ftrace_window window = { .file = file, .read_size = 65536 };
	struct error *error = find_first_event(file, &window);

	trace->clock = file->unit == TIME_UNIT_NONE    ? CLOCK_KIND_NONE
		       : file->unit == TIME_UNIT_TICKS ? CLOCK_KIND_TICKS
						       : CLOCK_KIND_NANOSECONDS;
	/* The text does not name its clock, and the default one is nearly the monotonic clock. */
	trace->to_monotonic.known = file->unit == TIME_UNIT_SECONDS;
	trace->cpus_start_together =
		file->entries_written && file->entries_kept == file->entries_written;
	trace->opens_on_calls = file->layout == LAYOUT_GRAPH;
	if (!error)
		sample_events(file, &window);
	if (!error && file->needs_banners)
		find_first_tasks(file, &window);
	ftrace_window_free(&window);
	return error;
}
