/*
 * A row of bytes for each of up to millions of small ids. A table whose rows are a few varints
 * takes a fraction of the memory of an array of structs. Not thread-safe while rows are set.
 */
#pragma once

#include "lib/memory.h"
#include "lib/reader.h"
#include "lib/text.h"

/* Zero is an empty one. All rows together must stay below 4 GB. */
struct packed_rows {
	struct text bytes;
	ARRAY(uint32_t) places; /* by id: 1 + where its row is, or 0 */
};

/* Copies @row, which must not be empty. However often a row is replaced, it takes bounded room. */
void packed_rows_set(struct packed_rows *rows, uint32_t id, const struct text *row);

/*
 * The row of @id, valid until the next change; empty if there is none. Bytes of no meaning may
 * follow a row that was replaced.
 */
struct reader packed_rows_get(const struct packed_rows *rows, uint32_t id);

/* Leaves it empty. */
void packed_rows_free(struct packed_rows *rows);
