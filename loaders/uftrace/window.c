#include "loaders/uftrace/window.h"

#include <errno.h>

#include "lib/i18n.h"
#include "lib/span.h"

struct window window_of(struct catalog *catalog, struct input *input, size_t read_size)
{
	return (struct window){
		.catalog = catalog, .input = input, .read_size = read_size, .end = input->size
	};
}

void window_free(struct window *window)
{
	block_unref(window->block);
	window->block = NULL;
}

static void window_move(struct window *window, uint64_t offset, size_t wanted)
{
	/* Whoever steps back a little is likely to do so again. */
	if (window->block && offset < window->start && window->start - offset < window->read_size)
		offset = window->start - MIN(window->start, window->read_size);

	/* Thousands of threads may each hold a first block, and most never want as much again. */
	const size_t enough =
		window->block ? window->read_size + wanted : MAX(window->read_size, wanted);
	const size_t size = MIN(enough, window->end - offset);

	block_unref(window->block);
	window->block = input_read_block(window->input, offset, size);
	window->start = offset;
	if (window->block->size < size) {
		window->end = offset + window->block->size;
		catalog_damage(window->catalog, window->input->path, window->end, "%s",
			       errno ? strerror(errno) : _("the file shrank while it was open"));
	}
}

size_t window_fetch(struct window *window, uint64_t offset, size_t wanted, const uint8_t **at)
{
	offset = MIN(offset, window->end);
	if (!window_holds(window, offset, wanted))
		window_move(window, offset, wanted);
	offset = MIN(offset, window->end);
	*at = window->block->data + (offset - window->start);
	return window->block->size - (offset - window->start);
}

const char *window_line(struct window *window, uint64_t *offset, size_t *length)
{
	const uint8_t *line, *end;
	size_t size;

	for (size_t wanted = 1;; wanted = size * 2) {
		size = window_fetch(window, *offset, wanted, &line);
		size = MIN(size, LIMIT_UFTRACE_LINE_BYTES);
		end = memchr(line, '\n', size);
		if (end || size < wanted || size == LIMIT_UFTRACE_LINE_BYTES)
			break;
	}
	if (!size || (!end && size < LIMIT_UFTRACE_LINE_BYTES && window->awaits_line_end))
		return NULL;
	if (!end && size == LIMIT_UFTRACE_LINE_BYTES)
		catalog_damage(window->catalog, window->input->path, *offset,
			       _("a line is longer than the limit of %d MiB"),
			       LIMIT_UFTRACE_LINE_BYTES >> 20);

	const size_t mark = *offset ? 0 : byte_order_mark_length(line, size);

	*length = end ? (size_t)(end - line) : size;
	*offset += *length + (end != NULL);
	line += mark;
	*length -= mark;
	if (*length && line[*length - 1] == '\r')
		--*length;
	return (const char *)line;
}

struct line_reader line_reader_of(struct catalog *catalog, struct input *input, size_t read_size)
{
	return (struct line_reader){ .window = window_of(catalog, input, read_size) };
}

void line_reader_free(struct line_reader *lines)
{
	window_free(&lines->window);
	text_free(&lines->line);
}

char *line_reader_next(struct line_reader *lines)
{
	for (;;) {
		size_t length;

		lines->offset = lines->next;

		const char *line = window_line(&lines->window, &lines->next, &length);

		if (!line)
			return NULL;
		if (memchr(line, '\0', length)) {
			line_reader_reject(lines);
		} else if (length) {
			lines->line.length = 0;
			text_append(&lines->line, line, length);
			text_terminate(&lines->line);
			return lines->line.data;
		}
	}
}

void line_reader_reject(struct line_reader *lines)
{
	if (!lines->rejected++)
		catalog_damage(lines->window.catalog, lines->window.input->path, lines->offset,
			       _("a line cannot be understood and is left out"));
}
