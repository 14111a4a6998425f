#include <inttypes.h>

#include "index/analysis/state_view.h"
#include "index/export/table_print.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "lib/span.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define NAME_COLUMNS 44

static const struct column columns[] = {
	{ "name", COLUMN_TEXT, .figure = STATE_ITEM_NAME },
	{ "value", COLUMN_VALUE, .figure = STATE_ITEM_VALUE },
	{ "set_by", COLUMN_COUNT, .figure = STATE_ITEM_SET_BY },
	{ "unknown", COLUMN_VALUE, .figure = STATE_ITEM_UNKNOWN },
	{ "label", COLUMN_TEXT, .figure = STATE_ITEM_LABEL },
	{ "deleted", COLUMN_VALUE, .figure = STATE_ITEM_DELETED },
	{ 0 },
};

static void add_source(const struct state_row *row, struct text *out)
{
	for (struct span rest = span_of(row->text, row->text_length); rest.length;) {
		const struct span line = span_take_line(&rest);

		text_string(out, "           | ");
		sanitize_append(out, line.data, line.length, SANITIZE_UTF8);
		text_char(out, '\n');
	}
}

static void add_row(const struct state_row *row, struct text *out)
{
	text_printf(out, "#%-9" PRIu64 " %-*s", row->set_by.number,
		    row->is_source && !row->unknown ? 0 : NAME_COLUMNS, row->name);
	if (row->unknown || !row->is_source)
		text_printf(out, " %s", row->unknown ? "unknown" : row->text);
	if (row->label)
		text_printf(out, " \"%s\"", row->label);
	text_string(out, row->deleted ? " (deleted)\n" : "\n");
	if (row->is_source)
		add_source(row, out);
	output_write(out);
}

static struct error *print_state(struct session *session, uint64_t ordinal)
{
	struct state_fold *fold = state_fold_open(session->index);
	struct table_printer printer = { output_write, .limit = UINT64_MAX };
	struct state_view view = { 0 };
	struct error *error = state_view_fill(&view, fold, ordinal, NULL);
	const bool as_text = !strcmp(session->options->format, "text");

	state_fold_close(fold);
	for (size_t i = 0; as_text && i < view.table.rows; i++)
		add_row(&view.rows.items[i], &printer.out);
	if (!as_text && !error)
		table_print_data(&printer, session->options->format, &view.table, columns);
	table_printer_finish(&printer);
	if (!error && !view.rows.count)
		output_note(xstrdup(view.has_context
					    ? _("no call has set any state yet")
					    : _("that call's thread has no current context")));
	state_view_free(&view);
	return error;
}

enum exit_status state_run(const struct options *options)
{
	struct session session;

	if (!options->values[OPTION_AT] || options->traces.count > 1) {
		output_error(error_new(
			"%s", _("'state' needs --at POS, such as --at '#834', and one trace")));
		return EXIT_USAGE;
	}

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;

	struct error *error = state_check_traces(session.set);

	if (error)
		return session_close(&session, error);

	const uint64_t ordinal = session_find(&session, &session.at, TIME_NONE, false);
	const uint64_t events = index_progress(session.index).events;

	if (ordinal >= events)
		error = error_new(_("%s: has no call at or after '%s'"),
				  session.set->members[0].trace->path, options->values[OPTION_AT]);
	return session_close(&session, error ? error : print_state(&session, ordinal));
}
