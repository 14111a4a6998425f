#include "index/export/table_print.h"

#include <inttypes.h>

#include "index/export/event_json.h"
#include "lib/csv.h"
#include "lib/humanize.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"
#include "lib/width.h"

#define JSON_REAL_DIGITS 6
#define LAST_RULE_WIDTH 20
#define FLUSH_BYTES (64 << 10)

static void end_line(struct table_printer *printer)
{
	text_char(&printer->out, '\n');
	if (printer->out.length >= FLUSH_BYTES)
		printer->write(&printer->out);
}

static void add_integer(const struct table *table, const struct column *column, int64_t integer,
			struct text *out)
{
	const bool has_unit =
		column->type == COLUMN_DURATION &&
		(table->set->clock == CLOCK_KIND_NANOSECONDS || table->set->times_calls);

	if (column->flags & COLUMN_CHANGE && integer) {
		text_char(out, integer < 0 ? '-' : '+');
		integer = integer < 0 ? -integer : integer;
	}
	if (has_unit && column->flags & COLUMN_FIXED_UNIT)
		text_commit(out, put_duration_column(text_reserve(out, NUMBER_ROOM), integer));
	else if (has_unit && integer)
		text_duration(out, integer);
	else
		text_signed(out, integer);
}

static void add_text_value(const struct table *table, const struct column *column,
			   const struct datum *datum, struct text *out)
{
	switch (column->type) {
	case COLUMN_REAL:
		if (column->flags & COLUMN_CHANGE)
			text_printf(out, datum->real == 0 ? "0" : "%+.*f", column->decimals,
				    datum->real);
		else
			text_printf(out, "%.*f", column->decimals, datum->real);
		break;
	case COLUMN_TEXT:
		text_string(out, datum->text);
		break;
	case COLUMN_VALUE:
		sanitize_append(out, datum->text, (size_t)datum->integer, SANITIZE_LINE);
		break;
	case COLUMN_PATH:
		for (int64_t i = 0; i < datum->integer; i++)
			text_printf(out, "%s%s", i ? " > " : "", datum->path[i]);
		break;
	case COLUMN_TIME:
		trace_set_time(table->set, datum->integer, out);
		break;
	default:
		add_integer(table, column, datum->integer, out);
	}
}

static void add_aligned(const struct column *column, const char *text, size_t length,
			struct text *out)
{
	const size_t room = (size_t)abs(column->width),
		     used = room && length ? text_width(text, length) : 0;
	const size_t padding = room - MIN(used, room);

	text_repeat(out, ' ', 2 + (column->width > 0 ? padding : 0));
	text_append(out, text, length);
	text_repeat(out, ' ', column->width > 0 ? 0 : padding);
}

static void add_text_row(struct table *table, size_t row, const struct column *column,
			 struct text *out)
{
	struct text cell = { 0 };

	for (; column->type; column++) {
		const struct datum datum = table->get(table, row, column->figure);

		cell.length = 0;
		if (datum.present)
			add_text_value(table, column, &datum, &cell);
		if (!(column->flags & COLUMN_NOTE))
			add_aligned(column, cell.data, cell.length, out);
		else if (datum.present)
			text_printf(out, "  (%s %s)", column->name, text_terminate(&cell));
	}
	text_free(&cell);
}

static void add_headings(const struct column *columns, struct text *out)
{
	const struct column *end = columns;

	for (; end->type && !(end->flags & COLUMN_NOTE); end++)
		add_aligned(end, end->name, strlen(end->name), out);
	text_char(out, '\n');
	for (const struct column *column = columns; column < end; column++) {
		text_string(out, "  ");
		text_repeat(out, '=', column->width ? (size_t)abs(column->width) : LAST_RULE_WIDTH);
	}
	text_char(out, '\n');
}

void table_print_text(struct table_printer *printer, struct table *table,
		      const struct column *columns)
{
	uint64_t count = 0;

	for (size_t row = 0; row < table->rows; row++) {
		if (!table->get(table, row, columns->figure).present)
			continue;
		if (!count) {
			text_repeat(&printer->out, '\n', printer->needs_gap);
			add_headings(columns, &printer->out);
			printer->needs_gap = true;
		}
		if (count++ < printer->limit) {
			add_text_row(table, row, columns, &printer->out);
			end_line(printer);
			if (printer->after_row)
				printer->after_row(printer, table, row);
		}
	}
	if (count > printer->limit)
		text_printf(&printer->out, "  ... %" PRIu64 " more\n", count - printer->limit);
}

static void add_json_row(struct table *table, size_t row, const struct column *column,
			 struct text *out);

static void add_json_member(const struct table *table, const struct column *column,
			    const struct datum *datum, struct text *out)
{
	if (column->type == COLUMN_TIME) {
		json_time(table->set, column->name, datum->integer, out);
	} else if (column->type == COLUMN_TEXT) {
		json_string_member(out, column->name, datum->text);
	} else if (column->type == COLUMN_VALUE) {
		/* Its name may be what the user typed. */
		json_separator(out);
		json_string(out, column->name, strlen(column->name));
		text_char(out, ':');
		if (datum->is_literal)
			text_append(out, datum->text, (size_t)datum->integer);
		else
			json_string(out, datum->text, (size_t)datum->integer);
	} else if (column->type == COLUMN_REAL) {
		json_key(out, column->name);
		text_real_general(out, datum->real, JSON_REAL_DIGITS);
	} else if (column->type == COLUMN_PATH || column->type == COLUMN_TABLE) {
		json_key(out, column->name);
		text_char(out, '[');
		for (size_t i = 0; i < (datum->table ? datum->table->rows : (size_t)datum->integer);
		     i++) {
			json_separator(out);
			if (datum->table)
				add_json_row(datum->table, i, column->inner, out);
			else
				json_string(out, datum->path[i], strlen(datum->path[i]));
		}
		text_char(out, ']');
	} else {
		json_signed_member(out, column->name, datum->present ? datum->integer : 0);
	}
}

static void add_json_row(struct table *table, size_t row, const struct column *column,
			 struct text *out)
{
	text_char(out, '{');
	for (const char *group = ""; column->type; column++) {
		if (column->flags & COLUMN_BLANK)
			continue;

		const struct datum datum = table->get(table, row, column->figure);

		if (column->group && strcmp(column->group, group) != 0) {
			json_key(out, group = column->group);
			text_char(out, '{');
		}
		if (datum.present || column->flags & COLUMN_OR_ZERO)
			add_json_member(table, column, &datum, out);
		if (column->group && (!column[1].group || strcmp(column[1].group, group) != 0))
			text_char(out, '}');
	}
	text_char(out, '}');
}

void table_print_json(struct table_printer *printer, struct table *table,
		      const struct column *columns)
{
	for (size_t row = 0; row < table->rows && row < printer->limit; row++) {
		add_json_row(table, row, columns, &printer->out);
		end_line(printer);
	}
}

static void add_csv_header(const struct column *column, const char *outer, struct text *out)
{
	struct text name = { 0 };

	for (; column->type; column++) {
		const char *prefix = column->flags & COLUMN_KEY ? NULL
				     : column->group		? column->group
								: outer;

		if (column->type == COLUMN_TABLE) {
			add_csv_header(column->inner, column->name, out);
			continue;
		}
		name.length = 0;
		text_printf(&name, "%s%s%s", prefix ? prefix : "", prefix ? "." : "", column->name);
		csv_text(out, name.data, name.length);
		text_char(out, ',');
	}
	text_free(&name);
}

static void add_csv_value(const struct table *table, const struct column *column,
			  const struct datum *datum, struct text *out)
{
	struct text path = { 0 };

	switch (column->type) {
	case COLUMN_TEXT:
		csv_text(out, datum->text, strlen(datum->text));
		break;
	case COLUMN_VALUE:
		if (datum->is_literal && *datum->text != '{')
			text_append(out, datum->text, (size_t)datum->integer);
		else
			csv_text(out, datum->text, (size_t)datum->integer);
		break;
	case COLUMN_PATH:
		add_text_value(table, column, datum, &path);
		csv_text(out, path.data, path.length);
		text_free(&path);
		break;
	case COLUMN_TIME:
		if (table->set->clock != CLOCK_KIND_NONE)
			trace_set_time(table->set, datum->integer, out);
		break;
	case COLUMN_REAL:
		text_real_general(out, datum->real, JSON_REAL_DIGITS);
		break;
	default:
		text_signed(out, datum->integer);
	}
}

/*
 * Appends a comma after each cell. They are empty if @table has no such @row. An inner table gives
 * its @inner_row; returns how many rows that table has.
 */
static size_t add_csv_cells(struct table *table, size_t row, size_t inner_row,
			    const struct column *column, struct text *out)
{
	size_t inner_rows = 0;

	for (; column->type; column++) {
		const bool exists = table && row < table->rows && !(column->flags & COLUMN_BLANK);
		const struct datum datum =
			exists ? table->get(table, row, column->figure) : (struct datum){ 0 };

		if (column->type == COLUMN_TABLE) {
			inner_rows = datum.table ? datum.table->rows : 0;
			add_csv_cells(datum.table, inner_row, 0, column->inner, out);
			continue;
		}
		if (datum.present)
			add_csv_value(table, column, &datum, out);
		else if (exists && column->flags & COLUMN_OR_ZERO)
			text_char(out, '0');
		text_char(out, ',');
	}
	return inner_rows;
}

void table_print_csv(struct table_printer *printer, struct table *table,
		     const struct column *columns)
{
	struct text *out = &printer->out;

	if (!printer->has_header) {
		add_csv_header(columns, NULL, out);
		out->length--;
		end_line(printer);
		printer->has_header = true;
	}
	for (size_t row = 0; row < table->rows && row < printer->limit; row++) {
		for (size_t line = 0, lines = 1; line < lines; line++) {
			lines = add_csv_cells(table, row, line, columns, out);
			out->length--;
			end_line(printer);
		}
	}
}

void table_print_data(struct table_printer *printer, const char *format, struct table *table,
		      const struct column *columns)
{
	(strcmp(format, "csv") ? table_print_json : table_print_csv)(printer, table, columns);
}

void table_printer_finish(struct table_printer *printer)
{
	printer->write(&printer->out);
	text_free(&printer->out);
}
