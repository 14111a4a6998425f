/* A blob's bytes as numbers, and in a file. */
#pragma once

#include "lib/job.h"
#include "loaders/trace_set.h"

#define BLOB_ROW_BYTES 16

enum blob_view {
	BLOB_HEX,
	BLOB_U8,
	BLOB_U16,
	BLOB_U32,
	BLOB_FLOAT,
	BLOB_I8,
	BLOB_I16,
	BLOB_I32,
	BLOB_VIEW_COUNT,
	BLOB_RAW = BLOB_VIEW_COUNT, /* the bytes themselves; not for blob_row() */
};

/* "hex", "u8" and so on. */
extern const char *const blob_view_names[BLOB_VIEW_COUNT];

/* Appends one row: @size bytes, which is BLOB_ROW_BYTES except at the end. They are little-endian.
 */
void blob_row(const uint8_t *bytes, size_t size, enum blob_view view, struct text *out);

/*
 * Writes the string or blob @value of an event of @trace to the file @path, whole or not at all.
 * Unless @view is BLOB_RAW, each row is a line that starts with its offset. @job may be NULL.
 */
struct error *blob_save(struct trace *trace, const struct value *value, enum blob_view view,
			const char *path, struct job *job);

/* The same through @write, which empties the text. */
struct error *blob_print(struct trace *trace, const struct value *value, enum blob_view view,
			 void (*write)(struct text *text));
