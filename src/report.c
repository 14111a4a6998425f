#include "index/analysis/report.h"

#include "index/export/table_print.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define WIDTH 10

static const struct column data_columns[] = {
	{ "name", COLUMN_TEXT, .figure = REPORT_NAME },
	{ "calls", COLUMN_COUNT, .figure = REPORT_COUNT },
	{ "total_ns", COLUMN_DURATION, REPORT_TOTAL, .flags = COLUMN_OR_ZERO },
	{ "self_ns", COLUMN_DURATION, REPORT_SELF, .flags = COLUMN_OR_ZERO },
	{ "min_ns", COLUMN_DURATION, .figure = REPORT_MIN },
	{ "mean_ns", COLUMN_DURATION, .figure = REPORT_MEAN },
	{ "max_ns", COLUMN_DURATION, .figure = REPORT_MAX },
	{ "per_second", COLUMN_REAL, .figure = REPORT_PER_SECOND },
	{ 0 },
};

static const struct column call_columns[] = {
	{ "Total time", COLUMN_DURATION, REPORT_TOTAL, WIDTH, .flags = COLUMN_FIXED_UNIT },
	{ "Self time", COLUMN_DURATION, REPORT_SELF, WIDTH, .flags = COLUMN_FIXED_UNIT },
	{ "Calls", COLUMN_COUNT, REPORT_CALLS, .width = WIDTH },
	{ "Min time", COLUMN_DURATION, REPORT_MIN, WIDTH, .flags = COLUMN_FIXED_UNIT },
	{ "Mean time", COLUMN_DURATION, REPORT_MEAN, WIDTH, .flags = COLUMN_FIXED_UNIT },
	{ "Max time", COLUMN_DURATION, REPORT_MAX, WIDTH, .flags = COLUMN_FIXED_UNIT },
	{ "Function", COLUMN_TEXT, .figure = REPORT_NAME },
	{ 0 },
};

static void print_report(struct report_table *view, const char *format)
{
	struct table_printer printer = { output_write, .limit = UINT64_MAX };
	struct column event_columns[] = {
		{ "Count", COLUMN_COUNT, REPORT_EVENTS, .width = WIDTH },
		{ "Per second", COLUMN_REAL, REPORT_EVENTS_PER_SECOND, WIDTH, .decimals = 1 },
		{ "Name", COLUMN_TEXT, .figure = REPORT_NAME },
		{ 0 },
	};

	if (!view->span)
		memmove(&event_columns[1], &event_columns[2], 2 * sizeof(struct column));
	if (strcmp(format, "text") != 0) {
		table_print_data(&printer, format, &view->table, data_columns);
	} else {
		table_print_text(&printer, &view->table, call_columns);
		table_print_text(&printer, &view->table, event_columns);
	}
	table_printer_finish(&printer);
}

enum exit_status report_run(const struct options *options)
{
	struct session session;
	struct report_table view = { 0 };
	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	session_finish_index(&session);
	session_find_range(&session);
	report_gather(&view, session.index, &session.selection, NULL);
	report_sort(&view, REPORT_TOTAL);
	print_report(&view, options->format);
	session.matched = view.table.rows;
	report_free(&view.report);
	return session_close(&session, NULL);
}
