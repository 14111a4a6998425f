/* diff --calls */
#include <inttypes.h>

#include "index/analysis/call_diff.h"
#include "index/export/table_print.h"
#include "index/query/event_reader.h"
#include "index/request/call_diff_options.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define OUTPUT_BYTES 65536

enum pair_figure {
	PAIR_CHANGE,
	PAIR_NAME,
	PAIR_OLD,
	PAIR_NEW,
	PAIR_FIELDS,
};

static const char *const change_names[CALL_CHANGES] = { "equal", "changed", "removed", "added" };

static const struct column columns[] = {
	{ "change", COLUMN_TEXT, .figure = PAIR_CHANGE },
	{ "name", COLUMN_TEXT, .figure = PAIR_NAME },
	{ "old", COLUMN_COUNT, .figure = PAIR_OLD },
	{ "new", COLUMN_COUNT, .figure = PAIR_NEW },
	{ "fields", COLUMN_PATH, .figure = PAIR_FIELDS },
	{ 0 },
};

struct pair_printer {
	struct call_diff diff;
	const struct options *options;
	struct table_printer printer;
	struct table table; /* of the one `pair` */
	const struct call_pair *pair;
	uint64_t printed;
	bool as_text, owes_heading, is_cut_short;
	uint32_t tasks[DIFF_SIDES];
	struct event_reader readers[DIFF_SIDES];
	struct text scratch;
};

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	const struct call_pair *pair = CONTAINER_OF(table, struct pair_printer, table)->pair;
	const enum diff_side side = figure == PAIR_NEW ? DIFF_NEW : DIFF_OLD;

	(void)row;
	if (figure == PAIR_CHANGE || figure == PAIR_NAME)
		return datum_text(figure == PAIR_NAME ? pair->name : change_names[pair->change]);
	if (figure != PAIR_FIELDS)
		return datum_integer(pair->ordinals[side] != ORDINAL_NONE,
				     (int64_t)pair->numbers[side]);
	return (struct datum){ .present = pair->change == CALL_CHANGED,
			       .integer = (int64_t)pair->field_count,
			       .path = pair->fields };
}

static void start_tasks(struct call_diff *diff, const uint32_t tasks[DIFF_SIDES])
{
	struct pair_printer *printer = CONTAINER_OF(diff, struct pair_printer, diff);

	memcpy(printer->tasks, tasks, sizeof(printer->tasks));
	printer->owes_heading = diff->task_count > 1;
}

static void add_heading(struct pair_printer *printer, struct text *out)
{
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		const struct catalog *catalog = index_set(printer->diff.indexes[side])->catalog;
		const uint32_t task = printer->tasks[side];

		text_string(out, side == DIFF_OLD ? "# old: " : "  new: ");
		if (task == TASK_NONE)
			text_string(out, "no task");
		else
			catalog_task_label(catalog, task, catalog_task(catalog, task)->comm, out);
	}
	text_char(out, '\n');
	printer->owes_heading = false;
}

static void add_event(struct pair_printer *printer, struct event_reader *reader, uint64_t ordinal)
{
	const struct event *event = event_at(reader, ordinal);

	printer->scratch.length = 0;
	if (event)
		event_text(index_set(reader->index), event, &printer->scratch);
	text_char(&printer->printer.out, ' ');
	sanitize_append(&printer->printer.out, printer->scratch.data, printer->scratch.length,
			SANITIZE_LINE);
}

/* A call that has an exit of its own shows that too, since it has the result. */
static void add_call(struct pair_printer *printer, const struct call_pair *pair,
		     enum diff_side side)
{
	struct event_reader *reader = &printer->readers[side];
	const uint64_t ordinal = pair->ordinals[side];
	const struct event *event = event_at(reader, ordinal);
	const bool has_exit = event && !(event->flags & EVENT_WHOLE_CALL);

	text_printf(&printer->printer.out, "%c #%-9" PRIu64,
		    (pair->change == CALL_CHANGED ? "<>" : "-+")[side], pair->numbers[side]);
	add_event(printer, reader, ordinal);
	if (has_exit && pair->change == CALL_CHANGED &&
	    find_partner(reader, ordinal) != ORDINAL_NONE)
		add_event(printer, reader, find_partner(reader, ordinal));
}

static void add_pair(struct pair_printer *printer, const struct call_pair *pair)
{
	struct text *out = &printer->printer.out;

	if (printer->owes_heading)
		add_heading(printer, out);
	if (pair->change == CALL_CHANGED) {
		add_call(printer, pair, DIFF_OLD);
		text_char(out, '\n');
	}
	add_call(printer, pair, pair->change == CALL_REMOVED ? DIFF_OLD : DIFF_NEW);
	for (size_t i = 0; i < pair->field_count; i++) {
		text_string(out, i ? ", " : "  // differs in ");
		sanitize_append(out, pair->fields[i], strlen(pair->fields[i]), SANITIZE_LINE);
	}
	text_char(out, '\n');
	if (out->length > OUTPUT_BYTES)
		output_write(out);
}

static bool print_pair(struct call_diff *diff, const struct call_pair *pair)
{
	struct pair_printer *printer = CONTAINER_OF(diff, struct pair_printer, diff);

	if (pair->change == CALL_EQUAL)
		return true;
	printer->is_cut_short = printer->printed++ == printer->options->limit;
	printer->pair = pair;
	if (printer->is_cut_short)
		return false;
	if (printer->as_text)
		add_pair(printer, pair);
	else
		table_print_data(&printer->printer, printer->options->format, &printer->table,
				 columns);
	return true;
}

static void print_pairs(struct pair_printer *printer)
{
	const uint64_t *counts = printer->diff.counts;

	if (!printer->as_text) /* the header of CSV */
		table_print_data(&printer->printer, printer->options->format, &printer->table,
				 columns);
	printer->table.rows = 1;
	call_diff_run(&printer->diff);
	if (printer->as_text && printer->is_cut_short)
		text_string(&printer->printer.out, "# and more, past --limit\n");
	else if (printer->as_text)
		text_printf(&printer->printer.out,
			    "# %" PRIu64 " equal, %" PRIu64 " changed, %" PRIu64
			    " removed, %" PRIu64 " added\n",
			    counts[CALL_EQUAL], counts[CALL_CHANGED], counts[CALL_REMOVED],
			    counts[CALL_ADDED]);
	table_printer_finish(&printer->printer);
	if (call_diff_caveat(&printer->diff))
		output_note(xstrdup(call_diff_caveat(&printer->diff)));
}

struct error *diff_calls_print(struct session *old, struct session *new)
{
	const struct options *options = old->options;
	struct session *const sessions[DIFF_SIDES] = { old, new };
	struct pair_printer printer = { .diff = { .start_tasks = start_tasks, .take = print_pair },
					.options = options,
					.printer = { output_write, .limit = UINT64_MAX },
					.table = { old->set, .get = get_figure },
					.as_text = !strcmp(options->format, "text") };
	uint64_t frames[DIFF_SIDES];
	struct error *error = call_diff_options(options, old == new ? 1 : 2, frames);

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES && !error; side++) {
		session_finish_index(sessions[side]);
		session_find_range(sessions[side]);
		printer.diff.indexes[side] = printer.readers[side].index = sessions[side]->index;
		printer.diff.selections[side] = sessions[side]->selection;
		if (options->values[OPTION_FRAMES])
			error = selection_narrow_to_frame(&printer.diff.selections[side],
							  sessions[side]->index, frames[side]);
	}
	if (error)
		return error;
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
		event_reader_bypass_cache(&printer.readers[side]);
	print_pairs(&printer);
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
		event_reader_free(&printer.readers[side]);
	text_free(&printer.scratch);
	return NULL;
}
