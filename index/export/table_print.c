#include "index/export/table_print.h"

#include <inttypes.h>

#include "index/export/event_json.h"
#include "lib/humanize.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/real.h"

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
		column->type == COLUMN_DURATION && table->set->clock == CLOCK_KIND_NANOSECONDS;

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
			text_printf(out, "  %*s", column->width, text_terminate(&cell));
		else if (datum.present)
			text_printf(out, "  (%s %s)", column->name, text_terminate(&cell));
	}
	text_free(&cell);
}

static void add_headings(const struct column *columns, struct text *out)
{
	const struct column *end = columns;

	for (; end->type && !(end->flags & COLUMN_NOTE); end++)
		text_printf(out, "  %*s", end->width, end->name);
	text_char(out, '\n');
	for (const struct column *column = columns; column < end; column++) {
		text_string(out, "  ");
		text_repeat(out, '=', column->width ? column->width : LAST_RULE_WIDTH);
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

void table_printer_finish(struct table_printer *printer)
{
	printer->write(&printer->out);
	text_free(&printer->out);
}
