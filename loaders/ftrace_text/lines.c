#include "loaders/ftrace_text/lines.h"

void ftrace_window_widen(struct ftrace_window *window, uint64_t offset)
{
	const size_t held = window->block && offset - window->offset < window->block->size
				    ? window->block->size - (offset - window->offset)
				    : 0;
	const size_t size = MAX(window->read_size, MIN(2 * held, LIMIT_FTRACE_EVENT_BYTES + 1));

	block_unref(window->block);
	window->block = ftrace_source_read(&window->file->source, offset, size);
	window->offset = offset;
	window->is_last = window->block->size < size;
	window->has_nul = memchr(window->block->data, '\0', window->block->size);
}

void ftrace_window_free(struct ftrace_window *window)
{
	block_unref(window->block);
	window->block = NULL;
}

bool ftrace_window_take(struct ftrace_window *window, uint64_t *offset, struct span *line)
{
	for (;;) {
		struct ftrace_lines lines = ftrace_lines_at(window, *offset);

		if (ftrace_lines_take(&lines, line)) {
			*offset = ftrace_lines_offset(&lines, lines.rest.data);
			return true;
		}
		if (!lines.is_starved)
			return false;
		ftrace_window_widen(window, *offset);
	}
}

struct span ftrace_line_trim(const struct ftrace_file *file, struct span line)
{
	while (span_drop(&line, "\r") || span_drop(&line, " "))
		continue;
	if (file->is_quoted && !span_drop(&line, "\\n\\"))
		span_drop(&line, "\\n\";");

	struct span before = line;

	/* The tag stays if nothing else is on its line, so that it ends the event before it. */
	if (file->is_page && span_drop(&before, "</script>") && span_trim(before).length) {
		while (span_drop(&before, " "))
			continue;
		return before;
	}
	return line;
}

bool ftrace_line_parse(const struct ftrace_file *file, struct span line,
		       struct ftrace_columns *columns)
{
	return (file->layout == LAYOUT_GRAPH ? ftrace_columns_parse_graph(line, true, columns)
					     : ftrace_columns_parse(line, columns)) &&
	       columns->unit == file->unit;
}

static bool is_remark(const struct ftrace_file *file, struct span line, struct span trimmed)
{
	if (span_starts(line, "#") || span_starts(line, "cpus=") ||
	    span_starts(line, "version = ") || span_is(line, "TRACE:") ||
	    span_starts(trimmed, "dummy-0000 ") ||
	    (span_starts(line, "CPU ") && span_drop(&line, " is empty")))
		return true;
	if (file->is_page && span_find(trimmed, "</script"))
		return true;
	return file->layout == LAYOUT_GRAPH &&
	       (span_find(trimmed, "==========>") || span_find(trimmed, "<=========="));
}

/* Whether @line has a time as events do, or function_graph's column for durations. */
static bool has_columns(struct span line)
{
	line.length = MIN(line.length, LIMIT_FTRACE_TASK_BYTES);
	if (span_find(line, " |  "))
		return true;
	for (struct span rest = line; rest.length;) {
		uint64_t fraction;

		span_take_until(&rest, '.');
		if (scan_digits(&rest, &fraction) >= 6 && span_starts(rest, ": "))
			return !span_starts(line, "[");
	}
	return false;
}

enum ftrace_line_kind ftrace_line_kind(const struct ftrace_file *file, struct span line)
{
	const struct span trimmed = span_trim(line);
	struct ftrace_columns before, after;
	uint16_t cpu;
	uint32_t count;

	if (!trimmed.length)
		return LINE_EMPTY;
	if (is_remark(file, line, trimmed))
		return LINE_REMARK;
	if (ftrace_loss_parse(trimmed, &cpu, &count))
		return LINE_LOSS;
	if (file->layout == LAYOUT_GRAPH && span_starts(trimmed, "--------"))
		return LINE_RULE;
	if (file->layout == LAYOUT_GRAPH && ftrace_banner_parse(line, &before, &after))
		return LINE_BANNER;
	return !file->is_page && has_columns(line) ? LINE_SPOILT : LINE_OTHER;
}

/* The kernel pads the first column on the left, and a prompt ends in a sign and a space. */
bool ftrace_line_is_cut(struct span line)
{
	if (span_starts(line, " "))
		return true;
	line = span_trim(line);
	if (span_drop(&line, "#") || span_drop(&line, "$") || span_drop(&line, "%") ||
	    span_drop(&line, ">"))
		return false;
	while (line.length) {
		uint64_t tid;

		span_take_until(&line, '-');
		if (scan_digits(&line, &tid) && (!line.length || *line.data == ' '))
			return true;
	}
	return false;
}
