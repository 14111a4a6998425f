/* Reads the text a line at a time, and tells the kinds of lines apart. */
#pragma once

#include "loaders/ftrace_text/ftrace_text.h"

/* The part of the text that is in memory. Set the first two members; zero is right for the rest. */
struct ftrace_window {
	struct ftrace_file *file;
	size_t read_size;
	struct block *block;
	uint64_t offset;
	bool is_last, has_nul;
};

/*
 * The lines from some offset on, within LIMIT_FTRACE_EVENT_BYTES. If a reader leaves it starved,
 * what it found does not count: it must widen the window and start again from that offset.
 */
struct ftrace_lines {
	const struct ftrace_window *window;
	struct span rest;
	bool is_final;	 /* a wider window would show no more */
	bool is_starved; /* a line was asked for that the window does not hold */
	bool is_unended; /* the line taken last had no line end */
};

/* Reads the text at @offset anew, and more of it than the window held. */
void ftrace_window_widen(struct ftrace_window *window, uint64_t offset);
void ftrace_window_free(struct ftrace_window *window);

static inline struct ftrace_lines ftrace_lines_at(struct ftrace_window *window, uint64_t offset)
{
	if (UNLIKELY(!window->block || offset - window->offset > window->block->size))
		ftrace_window_widen(window, offset);

	const size_t at = offset - window->offset, left = window->block->size - at;

	return (struct ftrace_lines){
		.window = window,
		.rest = { (const char *)window->block->data + at,
			  MIN(left, LIMIT_FTRACE_EVENT_BYTES) },
		.is_final = window->is_last || left > LIMIT_FTRACE_EVENT_BYTES,
	};
}

/* Where @byte of the window is in the text. */
static inline uint64_t ftrace_lines_offset(const struct ftrace_lines *lines, const char *byte)
{
	return lines->window->offset + (uint64_t)(byte - (const char *)lines->window->block->data);
}

/* Whether the whole text has been taken. */
static inline bool ftrace_lines_ended(const struct ftrace_lines *lines)
{
	const struct block *block = lines->window->block;

	return lines->window->is_last &&
	       lines->rest.data == (const char *)block->data + block->size;
}

/* @line without what a page or a terminal put at its end. */
struct span ftrace_line_trim(const struct ftrace_file *file, struct span line);

/* Steps over a line and stores it, trimmed. Returns false if there is none. */
static ALWAYS_INLINE bool ftrace_lines_take(struct ftrace_lines *lines, struct span *line)
{
	const char *const newline = memchr(lines->rest.data, '\n', lines->rest.length);

	if (UNLIKELY(!newline)) {
		lines->is_starved = !lines->is_final;
		if (lines->is_starved || !lines->rest.length)
			return false;
		lines->is_unended = true;
	}
	*line = newline ? span_between(lines->rest.data, newline) : lines->rest;
	lines->rest = span_after(lines->rest, line->length + 1);
	if (UNLIKELY(lines->window->file->is_page ||
		     (line->length && (uint8_t)line->data[line->length - 1] <= ' ')))
		*line = ftrace_line_trim(lines->window->file, *line);
	return true;
}

/* Steps over the line at @offset, for a reader that needs one at a time. False at the end. */
bool ftrace_window_take(struct ftrace_window *window, uint64_t *offset, struct span *line);

static inline bool ftrace_line_has_nul(const struct ftrace_window *window, struct span line)
{
	return UNLIKELY(window->has_nul) && memchr(line.data, '\0', line.length);
}

/* Returns false unless @line starts an event in the file's layout, and has its kind of time. */
bool ftrace_line_parse(const struct ftrace_file *file, struct span line,
		       struct ftrace_columns *columns);

/* What a line that starts no event is. */
enum ftrace_line_kind {
	LINE_EMPTY,
	LINE_REMARK, /* a header, or something else that the tools print beside events */
	LINE_RULE,   /* above and below a banner */
	LINE_BANNER,
	LINE_LOSS,
	LINE_SPOILT, /* it has a part of an event's columns */
	LINE_OTHER,  /* more of the event before it, or chatter */
};

enum ftrace_line_kind ftrace_line_kind(const struct ftrace_file *file, struct span line);

/* Whether @line, which the text ends in, is the start of an event rather than a prompt. */
bool ftrace_line_is_cut(struct span line);
