/* Reads a recording's files a piece at a time, as bytes or as lines. */
#pragma once

#include "loaders/catalog.h"

struct window {
	struct catalog *catalog;
	struct input *input;
	size_t read_size;
	struct block *block; /* the bytes from `start` on, or NULL */
	uint64_t start;
	uint64_t end;	      /* of the file: earlier than its size once a read has failed */
	bool awaits_line_end; /* a last line without one is not there yet */
};

/* Reads nothing yet. After window_free() it can still be used, and reads again. */
struct window window_of(struct catalog *catalog, struct input *input, size_t read_size);
void window_free(struct window *window);

/*
 * Points @at to the byte at @offset and returns how many can be read there: at least @wanted,
 * unless the file ends first. A failed read is reported as damage and ends the file.
 */
size_t window_fetch(struct window *window, uint64_t offset, size_t wanted, const uint8_t **at);

/* Whether window_fetch() would keep the current block. */
static inline bool window_holds(const struct window *window, uint64_t offset, size_t wanted)
{
	if (!window->block || offset < window->start)
		return false;

	const uint64_t held = window->start + window->block->size;

	return offset <= held && (held >= window->end || held - offset >= wanted);
}

/*
 * Finds the line at *@offset, without its line end or a byte order mark, and steps over it. Returns
 * NULL at the end of the file. A line past the limit is reported, and comes in pieces.
 */
const char *window_line(struct window *window, uint64_t *offset, size_t *length);

/* The lines of a text file, each as a string that its user may change. */
struct line_reader {
	struct window window;
	struct text line;
	uint64_t offset, next; /* of the current line and the one after it */
	uint64_t rejected;     /* how many lines were reported as damage */
};

struct line_reader line_reader_of(struct catalog *catalog, struct input *input, size_t read_size);
void line_reader_free(struct line_reader *lines);

/* Returns the next line that is not empty, or NULL. Zeroed bytes are reported and skipped. */
char *line_reader_next(struct line_reader *lines);

/* Reports the current line as damage, unless an earlier one was. */
void line_reader_reject(struct line_reader *lines);
