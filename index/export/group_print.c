#include "index/export/group_print.h"

#include <inttypes.h>

#include "index/analysis/group_table.h"
#include "index/export/table_print.h"
#include "lib/sanitize.h"
#include "lib/width.h"

#define MOST_COLUMNS (GROUP_KEY + LIMIT_TABLE_KEYS + 1)
#define MEASURED_ROWS 10000
#define WIDEST_COLUMN 48
#define BAR_COLUMNS 40

static const struct column bucket_columns[] = {
	{ "from", COLUMN_VALUE, .figure = BUCKET_FROM },
	{ "to", COLUMN_VALUE, .figure = BUCKET_TO },
	{ "count", COLUMN_VALUE, .figure = BUCKET_COUNT },
	{ 0 },
};

/* Adds the columns from @first up to @end, and returns where the next goes. */
static struct column *add_columns(struct column *column, const struct group_question *question,
				  uint32_t first, size_t end)
{
	for (uint32_t figure = first; figure < end; figure++)
		*column++ = (struct column){ group_column_name(question, figure), COLUMN_VALUE,
					     figure, .flags = COLUMN_KEY,
					     .group = figure >= GROUP_KEY ? "by" : NULL };
	return column;
}

static size_t figure_count(const struct group_question *question)
{
	return question->of ? GROUP_MAX_AT + 1 : MEASURE_COUNT + 1;
}

static void print_data(struct table_printer *printer, struct group_table *view, const char *format)
{
	const struct group_question *question = view->question;
	struct column columns[MOST_COLUMNS] = { 0 }, *next = columns;

	next = add_columns(next, question, GROUP_KEY, GROUP_KEY + group_key_count(question));
	next = add_columns(next, question, MEASURE_COUNT, figure_count(question));
	next = add_columns(next, question, GROUP_TOTAL, group_totals_end(question));
	if (question->histogram)
		*next = (struct column){ group_column_name(question, GROUP_BUCKETS), COLUMN_TABLE,
					 GROUP_BUCKETS, .inner = bucket_columns };
	table_print_data(printer, format, &view->table, columns);
}

/* The columns of the widest of the first cells. */
static int32_t measure_column(struct table *table, uint32_t figure, const char *heading)
{
	size_t width = text_width(heading, strlen(heading));
	struct text cell = { 0 };

	for (size_t row = 0; row < MIN(table->rows, MEASURED_ROWS); row++) {
		const struct datum datum = table->get(table, row, figure);

		cell.length = 0;
		sanitize_append(&cell, datum.text, (size_t)datum.integer, SANITIZE_LINE);
		width = MAX(width, text_width(text_terminate(&cell), cell.length));
	}
	text_free(&cell);
	return (int32_t)MIN(width, WIDEST_COLUMN);
}

static void print_bars(struct table_printer *printer, struct table *table, size_t row)
{
	const struct measure_result *result =
		&group_table_row(CONTAINER_OF(table, struct group_table, table), row)->result;
	struct table *buckets = table->get(table, row, GROUP_BUCKETS).table;
	const char *const before[] = { "      ", " .. ", "  " };
	int32_t widths[COUNT_OF(before)];
	uint64_t most = 1;

	for (uint32_t figure = 0; figure < COUNT_OF(widths); figure++)
		widths[figure] = measure_column(buckets, figure, "");
	for (size_t i = 0; i < buckets->rows; i++)
		most = MAX(most, result->buckets.items[i].count);
	for (size_t i = 0; i < buckets->rows; i++) {
		const double share = (double)result->buckets.items[i].count / (double)most;

		for (uint32_t figure = 0; figure < COUNT_OF(widths); figure++) {
			const struct datum datum = buckets->get(buckets, i, figure);

			text_printf(&printer->out, "%s%*s", before[figure], widths[figure],
				    datum.present ? datum.text : "");
		}
		text_string(&printer->out, share > 0 ? "  " : "");
		text_repeat(&printer->out, '#', (size_t)ceil(share * BAR_COLUMNS));
		text_char(&printer->out, '\n');
	}
}

/* The keys come last, where a long one disturbs least. */
static void print_text(struct table_printer *printer, struct group_table *view)
{
	const struct group_question *question = view->question;
	struct column columns[MOST_COLUMNS] = { 0 }, *end = columns;

	end = add_columns(end, question, MEASURE_COUNT, figure_count(question));
	end = add_columns(end, question, GROUP_TOTAL, group_totals_end(question));
	end = add_columns(end, question, GROUP_KEY, GROUP_KEY + group_key_count(question));
	for (struct column *column = columns; column + 1 < end; column++)
		column->width = measure_column(&view->table, column->figure, column->name) *
				(column->figure < GROUP_KEY ? 1 : -1);
	printer->after_row = question->histogram ? print_bars : NULL;
	table_print_text(printer, &view->table, columns);
	if (view->table.rows && view->table.rows < view->groups->count)
		text_printf(&printer->out, "  ... %" PRIu64 " more\n",
			    view->groups->count - view->table.rows);
}

void groups_print(const struct trace_set *set, struct groups *groups,
		  const struct group_question *question, const char *format, uint64_t limit,
		  void (*write)(struct text *text))
{
	const bool as_text = !strcmp(format, "text");
	struct table_printer printer = { write, .limit = UINT64_MAX };
	struct group_table view;

	group_table_init(&view, set, groups, question, as_text ? GROUP_AS_TEXT : GROUP_AS_DATA);
	view.table.rows = (size_t)MIN(view.table.rows, limit);
	if (as_text)
		print_text(&printer, &view);
	else
		print_data(&printer, &view, format);
	table_printer_finish(&printer);
	group_table_free(&view);
}
