/* Tables as text, JSON and CSV. */
#pragma once

#include "index/analysis/table.h"

/* Set the first two; zero is right for the rest. */
struct table_printer {
	void (*write)(struct text *text); /* takes the output, and empties @text */
	uint64_t limit;			  /* of rows in each table */
	bool needs_gap;			  /* an empty line goes before the next text table */
	bool has_header;		  /* of CSV, which is printed once */
	/* Optional. Appends to `out` the lines that go under a row of text. */
	void (*after_row)(struct table_printer *printer, struct table *table, size_t row);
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

/*
 * Prints a header with JSON's names, unless the printer has one, and a line for each row. A member
 * of a group or of an inner table is headed OUTER.NAME. A row with an inner table (one at most)
 * takes a line for each of that one's rows. Text that a spreadsheet would take for a formula gets
 * an apostrophe before it.
 */
void table_print_csv(struct table_printer *printer, struct table *table,
		     const struct column *columns);

/* Prints as CSV if @format is "csv", and else as JSON. */
void table_print_data(struct table_printer *printer, const char *format, struct table *table,
		      const struct column *columns);

/* Writes what is left in `out`, and frees it. */
void table_printer_finish(struct table_printer *printer);
