/* Tables as text and as JSON. */
#pragma once

#include "index/analysis/table.h"

/* Set the first two; zero is right for the rest. */
struct table_printer {
	void (*write)(struct text *text); /* takes the output, and empties @text */
	uint64_t limit;			  /* of rows in each table */
	bool needs_gap;			  /* an empty line goes before the next text table */
	struct text out;
};

/*
 * Prints the rows that have a value in the first of the @columns, under headings, and how many more
 * the limit left out. With no such row it prints nothing.
 */
void table_print_text(struct table_printer *printer, struct table *table,
		      const struct column *columns);

/* Prints one object to a line, without the keys whose values are missing. */
void table_print_json(struct table_printer *printer, struct table *table,
		      const struct column *columns);

/* Writes what is left in `out`, and frees it. */
void table_printer_finish(struct table_printer *printer);
