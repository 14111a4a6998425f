#include "index/analysis/diff.h"

#include <inttypes.h>
#include <unistd.h>

#include "index/analysis/overview.h"
#include "index/export/table_print.h"
#include "index/request/call_diff_options.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define COLUMN(name, type, side, figure)                                                           \
	{                                                                                          \
		(name), COLUMN_##type, DIFF_FIGURE(side, figure), 11,                              \
			DIFF_##side == DIFF_CHANGE ? COLUMN_CHANGE : 0, .decimals = 2              \
	}

static const char *const side_names[] = { "old", "new", "change" };

static void print_data(struct table_printer *printer, const char *format, struct diff_table *rows)
{
	const bool is_path = rows == &rows->diff->paths;
	const char *const rate = rows->diff->rate == RATE_PER_FRAME ? "per_frame" : "per_second";
	const struct column of_a_side[] = {
		{ "calls", COLUMN_COUNT, .figure = DIFF_COUNT },
		{ "total_ns", COLUMN_DURATION, .figure = DIFF_TOTAL },
		{ "self_ns", COLUMN_DURATION, .figure = DIFF_SELF },
		{ rate, COLUMN_REAL, .figure = DIFF_RATE },
	};
	struct column columns[4 + COUNT_OF(side_names) * COUNT_OF(of_a_side)] = {
		{ "name", COLUMN_TEXT, DIFF_NAME, .flags = is_path ? COLUMN_BLANK : 0 },
		{ "path", COLUMN_PATH, DIFF_PATH, .flags = is_path ? 0 : COLUMN_BLANK },
		{ "only", COLUMN_TEXT, .figure = DIFF_ONLY },
	};
	struct column *column = &columns[3];

	for (uint32_t side = 0; side < COUNT_OF(side_names); side++) {
		for (size_t i = 0; i < COUNT_OF(of_a_side); i++, column++) {
			*column = of_a_side[i];
			column->figure += side * DIFF_FIGURES;
			column->group = side_names[side];
		}
	}
	table_print_data(printer, format, &rows->table, columns);
}

/* A timed row has room only for the changes in self time and calls, beside its totals. */
static void print_table(struct table_printer *printer, struct diff_table *rows, bool timed)
{
	const bool is_path = rows == &rows->diff->paths,
		   per_frame = rows->diff->rate == RATE_PER_FRAME;
	struct column timed_columns[9] = {
		COLUMN("Old total", DURATION, OLD, TOTAL),
		COLUMN("New total", DURATION, NEW, TOTAL),
		COLUMN("Change", DURATION, CHANGE, TOTAL),
		COLUMN("Self change", DURATION, CHANGE, SELF),
		COLUMN("New calls", COUNT, NEW, COUNT),
		COLUMN("Change", COUNT, CHANGE, COUNT),
	};
	struct column counted_columns[9] = {
		COLUMN("Old count", COUNT, OLD, EVENTS),
		COLUMN("New count", COUNT, NEW, EVENTS),
		COLUMN("Change", COUNT, CHANGE, EVENTS),
		COLUMN(per_frame ? "Old/frame" : "Old/second", REAL, OLD, RATE),
		COLUMN(per_frame ? "New/frame" : "New/second", REAL, NEW, RATE),
		COLUMN("Change", REAL, CHANGE, RATE),
	};
	struct column *columns = timed ? timed_columns : counted_columns;
	struct column *name = &columns[timed || rows->diff->rate ? 6 : 3];

	name[0] = is_path ? (struct column){ "Call path", COLUMN_PATH, .figure = DIFF_PATH }
			  : (struct column){ timed ? "Function" : "Name", COLUMN_TEXT,
					     .figure = DIFF_NAME };
	name[1] = (struct column){ "only", COLUMN_TEXT, DIFF_ONLY, .flags = COLUMN_NOTE };
	name[2] = (struct column){ 0 };
	table_print_text(printer, &rows->table, columns);
}

static void add_run(const struct diff *diff, const struct trace_set *set, enum diff_side side,
		    struct text *out)
{
	const struct diff_run *run = &diff->runs[side];
	const char *path = trace_name(set->members[0].trace);

	text_printf(out, "# %s: ", side_names[side]);
	sanitize_append(out, path, strlen(path), SANITIZE_LINE);
	text_printf(out, "  %" PRIu64 " events", run->events);
	if (set->has_frames)
		text_printf(out, "  %" PRIu64 " frames", run->frames);
	if (set->clock != CLOCK_KIND_NONE) {
		text_string(out, "  ");
		duration_text(set, run->span, out);
	}
	text_string(out, set->clock == CLOCK_KIND_TICKS ? " ticks\n" : "\n");
}

/* Paths that are all one name long say nothing that the names did not. */
static bool has_nesting(const struct diff *diff)
{
	for (size_t i = 0; i < diff->paths.count; i++) {
		if (diff->paths.items[i].parent != DIFF_NO_PARENT)
			return true;
	}
	return false;
}

static void warn_of_gaps(const struct diff *diff, const struct session sessions[DIFF_SIDES])
{
	const struct trace_set *old = sessions[DIFF_OLD].set, *new = sessions[DIFF_NEW].set;

	if (old->clock != new->clock)
		catalog_warn(new->catalog,
			     _("%s: does not count time as %s does, so only counts are compared"),
			     new->members[0].trace->path, old->members[0].trace->path);
	if (diff->depth_limit)
		catalog_warn(new->catalog,
			     _("there are too many call paths to compare them all; those deeper "
			       "than %" PRIu32 " are left out"),
			     diff->depth_limit);
}

static void print_comparison(struct session sessions[DIFF_SIDES], const struct options *options)
{
	struct diff diff = { 0 };
	struct table_printer printer = { output_write, options->limit, .needs_gap = true };

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		session_finish_index(&sessions[side]);
		session_find_range(&sessions[side]);
	}
	diff_gather(
		&diff, (struct index *[]){ sessions[DIFF_OLD].index, sessions[DIFF_NEW].index },
		(struct selection[]){ sessions[DIFF_OLD].selection, sessions[DIFF_NEW].selection },
		NULL);
	warn_of_gaps(&diff, sessions);
	if (!strcmp(options->format, "text")) {
		add_run(&diff, sessions[DIFF_OLD].set, DIFF_OLD, &printer.out);
		add_run(&diff, sessions[DIFF_NEW].set, DIFF_NEW, &printer.out);
		print_table(&printer, &diff.names, true);
		print_table(&printer, &diff.names, false);
		if (has_nesting(&diff))
			print_table(&printer, &diff.paths, diff.clock != CLOCK_KIND_NONE);
	} else {
		print_data(&printer, options->format, &diff.names);
		print_data(&printer, options->format, &diff.paths);
	}
	table_printer_finish(&printer);
	diff_free(&diff);
}

static struct error *check_request(const struct options *options)
{
	uint64_t frames[DIFF_SIDES];

	if (options->values[OPTION_CALLS] || options->values[OPTION_FRAMES])
		return call_diff_options(options, options->traces.count, frames);
	return options->traces.count == DIFF_SIDES
		       ? NULL
		       : error_new("%s", _("'diff' needs two traces, OLD and NEW"));
}

enum exit_status diff_run(const struct options *options)
{
	struct options sides[DIFF_SIDES] = { *options, *options };
	struct session sessions[DIFF_SIDES];
	const size_t count = options->traces.count;
	const bool browses = isatty(STDOUT_FILENO) && !options->values[OPTION_FORMAT] &&
			     !options->values[OPTION_LIMIT];
	struct error *error = check_request(options);

	if (error) {
		output_error(error);
		return EXIT_USAGE;
	}
	for (enum diff_side side = DIFF_OLD; side < count; side++) {
		sides[side].traces.items += side;
		sides[side].traces.count = 1;

		const enum exit_status status =
			(browses ? session_open_for_browser : session_open_traces)(&sessions[side],
										   &sides[side]);

		if (status && side == DIFF_NEW)
			session_close(&sessions[DIFF_OLD], NULL);
		if (status)
			return status;
	}

	struct session *second = count == DIFF_SIDES ? &sessions[DIFF_NEW] : NULL;

	if (browses)
		return browse_sessions(&sessions[DIFF_OLD], second);
	if (!sessions_check_where(sessions, count))
		return EXIT_USAGE;
	if (options->values[OPTION_CALLS])
		error = diff_calls_print(&sessions[DIFF_OLD],
					 second ? second : &sessions[DIFF_OLD]);
	else
		print_comparison(sessions, options);

	const enum exit_status old = session_close(&sessions[DIFF_OLD], error);
	const enum exit_status new = second ? session_close(second, NULL) : EXIT_DONE;

	return new &&old != EXIT_FAILED ? new : old;
}
