/*
 * The text of a trace, whatever it is packed in. Packed text is unpacked into a file with no name,
 * as far as it has been asked for, so that it can be read anywhere.
 */
#pragma once

#include "lib/draft.h"
#include "lib/span.h"
#include "loaders/catalog.h"

struct ftrace_source {
	struct catalog *catalog;
	struct input *input;
	const char *packing; /* such as "gzip", or NULL for plain text */
	/* The rest is private. */
	uint64_t plain_size; /* of plain text; in a live trace, without a line that is not ended */
	pthread_mutex_t lock;
	struct ftrace_unpacker *unpacker;
	struct draft copy;
	uint64_t copied, copied_lines; /* bytes, and those up to the last line end */
};

/* Appends up to @most bytes of the text of a file that starts with @head. */
void ftrace_source_peek(struct span head, size_t most, struct text *out);

/* @source is zero. It must be closed even if this fails. */
struct error *ftrace_source_open(struct ftrace_source *source, struct catalog *catalog,
				 const char *path);
void ftrace_source_close(struct ftrace_source *source);

/* Returns a new block of the text at @offset, which is short only at its end. Thread-safe. */
struct block *ftrace_source_read(struct ftrace_source *source, uint64_t offset, size_t size);

/* Stores the length of the text. Returns false if it would take long to learn. */
bool ftrace_source_size(struct ftrace_source *source, uint64_t *size);

/* About how many bytes of the file hold the text before @offset. */
uint64_t ftrace_source_progress(struct ftrace_source *source, uint64_t offset);
