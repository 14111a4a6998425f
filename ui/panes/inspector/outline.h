/*
 * An event laid out as rows: its facts, and its fields as a tree that folds. The fields are walked
 * anew for each window of rows, so that an array or blob of any size costs no memory.
 */
#pragma once

#include "index/export/blob.h"
#include "ui/model/context.h"

#define OUTLINE_NO_FOLD UINT64_MAX
#define OUTLINE_LABEL_COLUMNS 10

struct outline_row {
	uint32_t indent;
	uint64_t fold; /* what folding this row folds: itself, or the value that it is part of */
	bool has_mark, open;
	bool is_fact, is_content;  /* about the event; or a line of a string, blob or matrix */
	char *name, *value, *type; /* each may be NULL */
	/* The field that the row shows or is part of. Its pointers are the row's own, or NULL. */
	struct value field;
	char *storage;
	uint64_t ordinal,
		number; /* which event has the field, and which of its values it is, from 1 */
};

/* Zero is right to start with. */
struct outline {
	uint64_t ordinal; /* ORDINAL_NONE for the cursor's event in a preview */
	int32_t width;
	struct map folds;
	int32_t default_open; /* 1 or -1 after unfolding or folding all */
	enum blob_view blob_view;

	size_t count;	  /* of all rows */
	size_t text_rows; /* the first ones, which hold the event's text */
	size_t first;
	ARRAY(struct outline_row) window;
};

/* Counts the rows, and makes a window of them from `first` on. */
void outline_build(struct outline *outline, struct ui_context *ui);

/* Makes the row if it is not in the window. It is valid until the next call. NULL past the end. */
const struct outline_row *outline_row(struct outline *outline, struct ui_context *ui, size_t row);

/* Builds, and returns the row that has the mark of @fold. */
size_t outline_find_fold(struct outline *outline, struct ui_context *ui, uint64_t fold);

/* Folds or unfolds the rows whose `fold` this is, from the next build on. */
void outline_set_open(struct outline *outline, uint64_t fold, bool open);
void outline_free(struct outline *outline);

/* Between outline.c and outline_values.c. */

/* Appends what a value that does not nest looks like, and a summary of one that does. */
void outline_describe(const struct value *value, struct text *out);
