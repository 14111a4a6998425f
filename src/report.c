#include "index/analysis/report.h"

#include "index/export/group_print.h"
#include "index/export/table_print.h"
#include "index/request/question.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/progress.h"
#include "src/spans.h"

#define WIDTH 10
#define WEIGHT_WIDTH 14
#define PERCENT_WIDTH 7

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

static void print_profile(struct table_printer *printer, struct report_table *view)
{
	const enum column_type type = view->profile.weighs_time ? COLUMN_DURATION : COLUMN_COUNT;
	const struct column columns[] = {
		{ "Total weight", type, REPORT_WEIGHT, WEIGHT_WIDTH, .flags = COLUMN_FIXED_UNIT },
		{ "Total %", COLUMN_REAL, REPORT_PERCENT, PERCENT_WIDTH, .decimals = 2 },
		{ "Self weight", type, REPORT_SELF_WEIGHT, WEIGHT_WIDTH,
		  .flags = COLUMN_FIXED_UNIT },
		{ "Self %", COLUMN_REAL, REPORT_SELF_PERCENT, PERCENT_WIDTH, .decimals = 2 },
		{ "Samples", COLUMN_COUNT, REPORT_SAMPLES, .width = WIDTH },
		{ "Function", COLUMN_TEXT, .figure = REPORT_NAME },
		{ 0 },
	};

	table_print_text(printer, &view->table, columns);
}

/* Only a report with samples has their columns. */
static void print_data(struct table_printer *printer, struct report_table *view, const char *format)
{
	static const struct column sample_columns[] = {
		{ "sampled_event", COLUMN_TEXT, .figure = REPORT_SAMPLED_EVENT },
		{ "samples", COLUMN_COUNT, .figure = REPORT_SAMPLES },
		{ "total_weight", COLUMN_COUNT, .figure = REPORT_WEIGHT },
		{ "self_weight", COLUMN_COUNT, .figure = REPORT_SELF_WEIGHT },
		{ 0 },
	};
	struct column columns[COUNT_OF(data_columns) - 1 + COUNT_OF(sample_columns)];

	memcpy(columns, data_columns, sizeof(data_columns));
	if (view->profile.event)
		memcpy(&columns[COUNT_OF(data_columns) - 1], sample_columns,
		       sizeof(sample_columns));
	table_print_data(printer, format, &view->table, columns);
}

static void print_report(struct report_table *view, const char *format, uint64_t limit)
{
	struct table_printer printer = { output_write, .limit = limit };
	struct column event_columns[] = {
		{ "Count", COLUMN_COUNT, REPORT_EVENTS, .width = WIDTH },
		{ "Per second", COLUMN_REAL, REPORT_EVENTS_PER_SECOND, WIDTH, .decimals = 1 },
		{ "Name", COLUMN_TEXT, .figure = REPORT_NAME },
		{ 0 },
	};

	if (!view->span)
		memmove(&event_columns[1], &event_columns[2], 2 * sizeof(struct column));
	if (strcmp(format, "text") != 0) {
		print_data(&printer, view, format);
	} else {
		table_print_text(&printer, &view->table, call_columns);
		print_profile(&printer, view);
		table_print_text(&printer, &view->table, event_columns);
	}
	table_printer_finish(&printer);
}

static enum exit_status refuse(struct error *error)
{
	output_error(error);
	return EXIT_USAGE;
}

static enum exit_status report_names(const struct options *options)
{
	struct session session;
	struct report_table view = { 0 };
	enum report_figure order;
	struct error *error = question_report_order(options, &order);

	if (error)
		return refuse(error);

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	session_finish_index(&session);
	session_find_range(&session);
	report_gather(&view, session.index, &session.selection, NULL);
	report_sort(&view, order);
	print_report(&view, options->format, options->limit);
	profile_warn(&view.profile, session.set);
	report_free(&view.report);
	return session_close(&session, NULL);
}

struct group_work {
	struct job job;
	struct session session;
	struct group_question question;
	struct groups groups;
	struct error *error;
};

static void gather_groups(struct job *job)
{
	struct group_work *work = CONTAINER_OF(job, struct group_work, job);

	work->error = groups_gather(&work->groups, &work->question, work->session.index,
				    &work->session.selection, job);
}

/* Returns an error for wrong usage, and leaves any other in @work. */
static struct error *print_groups(struct group_work *work, const struct options *options)
{
	struct session *session = &work->session;
	struct error *error = question_compile(options, session->set, &work->question);

	if (error)
		return error;
	session_finish_index(session);
	session_find_range(session);
	progress_run(&work->job);
	if (work->error ||
	    (error = question_check(options, &work->question, session->index, &work->groups)))
		return error;
	groups_print(session->set, &work->groups, &work->question, options->format, options->limit,
		     output_write);
	work->error = spool_failure(&work->groups.records);
	output_note(groups_note(&work->groups));
	return NULL;
}

static enum exit_status report_groups(const struct options *options)
{
	struct group_work work = { .job.run = gather_groups };
	struct span_kind *kind = NULL;
	/* For its form, before any trace is touched. */
	struct error *error = question_compile(options, NULL, &work.question);

	group_question_free(&work.question);
	if (error)
		return refuse(error);

	enum exit_status status = options->values[OPTION_SPANS]
					  ? spans_open(&work.session, options, &kind)
					  : session_open(&work.session, options);

	if (status)
		return status;
	error = print_groups(&work, options);
	group_question_free(&work.question);
	status = kind && !error ? spans_close(&work.session, kind, &work.groups.spans, work.error)
				: session_close(&work.session, work.error);
	groups_free(&work.groups);
	span_kind_free(kind);
	return error ? refuse(error) : status;
}

enum exit_status report_run(const struct options *options)
{
	return question_wants_groups(options) ? report_groups(options) : report_names(options);
}
