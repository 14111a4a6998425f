#include "index/analysis/stacks.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "index/export/table_print.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define MOST_INDENT 40

static const struct column call_columns[] = {
	{ "name", COLUMN_TEXT, .figure = STACKS_NAME },
	{ "number", COLUMN_COUNT, .figure = STACKS_NUMBER },
	{ "time", COLUMN_TIME, .figure = STACKS_TIME },
	{ "age_ns", COLUMN_DURATION, .figure = STACKS_AGE },
	{ "text", COLUMN_TEXT, .figure = STACKS_TEXT },
	{ 0 },
};

static const struct column task_columns[] = {
	{ "task", COLUMN_TEXT, .figure = STACKS_TASK },
	{ "tid", COLUMN_COUNT, .figure = STACKS_TID },
	{ "host", COLUMN_TEXT, .figure = STACKS_HOST },
	{ "state", COLUMN_TEXT, .figure = STACKS_STATE },
	{ "since", COLUMN_TIME, .figure = STACKS_SINCE },
	{ "cpu", COLUMN_COUNT, .figure = STACKS_CPU },
	{ "stack", COLUMN_TABLE, STACKS_CALLS, .inner = call_columns },
	{ 0 },
};

static void add_call(struct table *calls, size_t row, struct text *out)
{
	const struct datum age = calls->get(calls, row, STACKS_AGE);
	const char *text = calls->get(calls, row, STACKS_LINE).text;
	struct text column = { 0 };

	if (age.present) {
		duration_text(calls->set, age.integer, &column);
		text_printf(out, "  %10s", text_terminate(&column));
		text_free(&column);
	}
	text_printf(out, "  #%-9" PRIu64 " %*s",
		    (uint64_t)calls->get(calls, row, STACKS_NUMBER).integer,
		    2 * (int)MIN(row, MOST_INDENT), "");
	sanitize_append(out, text, strlen(text), SANITIZE_LINE);
	text_char(out, '\n');
}

static void add_task(struct table *tasks, size_t row, int64_t now, struct text *out)
{
	const struct datum state = tasks->get(tasks, row, STACKS_STATE),
			   since = tasks->get(tasks, row, STACKS_SINCE),
			   cpu = tasks->get(tasks, row, STACKS_CPU),
			   host = tasks->get(tasks, row, STACKS_HOST);
	struct table *calls = tasks->get(tasks, row, STACKS_CALLS).table;

	text_string(out, tasks->get(tasks, row, STACKS_TASK).text);
	if (host.present)
		text_printf(out, "@%s", host.text);
	if (state.present) {
		text_printf(out, "  %s", state.text);
		if (cpu.present)
			text_printf(out, " on cpu %" PRId64, cpu.integer);
	}
	if (since.present) {
		text_string(out, " for ");
		axis_length_text(tasks->set, now - since.integer, out);
		text_string(out, tasks->set->times_calls ? " events" : "");
	}
	text_char(out, '\n');
	for (size_t i = 0; i < calls->rows; i++)
		add_call(calls, i, out);
	output_write(out);
}

enum exit_status stacks_run(const struct options *options)
{
	struct session session;
	struct stacks_table stacks;
	struct table_printer printer = { output_write, .limit = UINT64_MAX };
	const bool as_text = !strcmp(options->format, "text");

	if (!options->values[OPTION_AT]) {
		output_error(error_new("%s", _("'stacks' needs --at POS, such as --at 50%")));
		return EXIT_USAGE;
	}

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	/* Tasks are listed by process, which may be learned only later in the trace. */
	session_finish_index(&session);

	const uint64_t events = index_progress(session.index).events;
	const uint64_t ordinal = session_find(&session, &session.at, TIME_NONE, false);

	stacks_table_fill(&stacks, session.index, events ? MIN(ordinal, events - 1) : ORDINAL_NONE);
	if (!as_text)
		table_print_data(&printer, options->format, &stacks.tasks, task_columns);
	for (size_t row = 0; as_text && row < stacks.tasks.rows; row++)
		add_task(&stacks.tasks, row, stacks.snapshot.time, &printer.out);
	table_printer_finish(&printer);
	stacks_table_free(&stacks);
	return session_close(&session, NULL);
}
