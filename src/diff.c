#include "index/analysis/diff.h"

#include <inttypes.h>
#include <unistd.h>

#include "index/analysis/overview.h"
#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define COLUMN_WIDTH 11
#define RULE "  ==========="
#define NAME_RULE "  ====================\n"
#define RATE_DIGITS 6
#define FLUSH_BYTES (64 << 10)

static const char *const side_names[DIFF_SIDES] = { "old", "new" };

struct printing {
	const struct diff *diff;
	const struct session *sessions;
	uint64_t limit; /* of rows in each table */
	struct text out, cell;
};

static void end_line(struct printing *printing)
{
	text_char(&printing->out, '\n');
	if (printing->out.length >= FLUSH_BYTES)
		output_write(&printing->out);
}

/* "old" or "new" if the other side lacks the row; else NULL. */
static const char *only_side(const struct diff_row *row)
{
	if (!row->sides[DIFF_OLD].count == !row->sides[DIFF_NEW].count)
		return NULL;
	return side_names[row->sides[DIFF_OLD].count ? DIFF_OLD : DIFF_NEW];
}

/* One side's figures, or the change between them. */
struct figures {
	int64_t count, total, self;
	double rate;
};

static struct figures figures_of(const struct diff *diff, const struct diff_row *row,
				 enum diff_side side)
{
	const struct diff_figures *figures = &row->sides[side];

	return (struct figures){ (int64_t)figures->count, figures->total, figures->self,
				 diff_rate_of(diff, row, side) };
}

static struct figures change_of(const struct diff *diff, const struct diff_row *row)
{
	const struct figures old = figures_of(diff, row, DIFF_OLD);
	const struct figures new = figures_of(diff, row, DIFF_NEW);

	return (struct figures){ new.count - old.count, new.total - old.total, new.self - old.self,
				 new.rate - old.rate };
}

static void add_json_figures(struct printing *printing, const struct diff_row *row, const char *key,
			     struct figures figures)
{
	struct text *out = &printing->out;

	json_key(out, key);
	text_char(out, '{');
	json_signed_member(out, "calls", figures.count);
	if (row->timed) {
		json_signed_member(out, "total_ns", figures.total);
		json_signed_member(out, "self_ns", figures.self);
	}
	if (printing->diff->rate != RATE_NONE) {
		json_key(out, printing->diff->rate == RATE_PER_FRAME ? "per_frame" : "per_second");
		text_real_general(out, figures.rate, RATE_DIGITS);
	}
	text_char(out, '}');
}

static void add_json_path(struct printing *printing, const struct diff_row *row)
{
	ARRAY(const char *) names = { 0 };

	for (*ARRAY_ADD(&names) = row->text; row->parent != DIFF_NO_PARENT;) {
		row = &printing->diff->paths.items[row->parent];
		*ARRAY_ADD(&names) = row->text;
	}
	json_key(&printing->out, "path");
	text_char(&printing->out, '[');
	for (size_t i = names.count; i--;) {
		json_separator(&printing->out);
		json_string(&printing->out, names.items[i], strlen(names.items[i]));
	}
	text_char(&printing->out, ']');
	free(names.items);
}

static void add_json_table(struct printing *printing, const struct diff_table *table)
{
	const struct diff *diff = printing->diff;

	for (size_t i = 0; i < table->count && i < printing->limit; i++) {
		const struct diff_row *row = &table->items[i];

		text_char(&printing->out, '{');
		if (table == &diff->paths)
			add_json_path(printing, row);
		else
			json_string_member(&printing->out, "name", row->text);
		if (only_side(row))
			json_string_member(&printing->out, "only", only_side(row));
		for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
			add_json_figures(printing, row, side_names[side],
					 figures_of(diff, row, side));
		add_json_figures(printing, row, "change", change_of(diff, row));
		text_char(&printing->out, '}');
		end_line(printing);
	}
}

/* Moves `cell` into the next column. */
static void end_cell(struct printing *printing)
{
	const size_t length = printing->cell.length;

	text_repeat(&printing->out, ' ', 2 + (length < COLUMN_WIDTH ? COLUMN_WIDTH - length : 0));
	text_append(&printing->out, printing->cell.data, length);
	printing->cell.length = 0;
}

static void add_number(struct printing *printing, int64_t number, bool is_time, bool is_change)
{
	if (is_change && number)
		text_char(&printing->cell, number < 0 ? '-' : '+');
	if (is_time && number && printing->diff->clock == CLOCK_KIND_NANOSECONDS)
		text_duration(&printing->cell, number < 0 ? -number : number);
	else
		text_signed(&printing->cell, number < 0 ? -number : number);
	end_cell(printing);
}

static void add_numbers(struct printing *printing, int64_t old, int64_t new, bool is_time)
{
	add_number(printing, old, is_time, false);
	add_number(printing, new, is_time, false);
	add_number(printing, new - old, is_time, true);
}

static void add_rates(struct printing *printing, double old, double new)
{
	text_printf(&printing->out, "  %*.2f  %*.2f", COLUMN_WIDTH, old, COLUMN_WIDTH, new);
	text_printf(&printing->cell, old == new ? "%.0f" : "%+.2f", new - old);
	end_cell(printing);
}

/* A timed row has room only for the changes in self time and calls, beside its totals. */
static void add_text_row(struct printing *printing, const struct diff_row *row, bool is_path)
{
	const struct diff *diff = printing->diff;
	const struct figures old = figures_of(diff, row, DIFF_OLD);
	const struct figures new = figures_of(diff, row, DIFF_NEW);

	if (row->timed) {
		add_numbers(printing, old.total, new.total, true);
		add_number(printing, new.self - old.self, true, true);
		add_number(printing, new.count, false, false);
		add_number(printing, new.count - old.count, false, true);
	} else {
		add_numbers(printing, old.count, new.count, false);
		if (diff->rate != RATE_NONE)
			add_rates(printing, old.rate, new.rate);
	}
	text_string(&printing->out, "  ");
	if (is_path)
		diff_path_text(diff, row, &printing->out);
	else
		text_string(&printing->out, row->text);
	if (only_side(row))
		text_printf(&printing->out, "  (only %s)", only_side(row));
	end_line(printing);
}

static void add_heading(struct printing *printing, bool timed, bool is_path)
{
	static const char *const timed_columns[] = { "Old total",   "New total", "Change",
						     "Self change", "New calls", "Change" };
	const bool per_frame = printing->diff->rate == RATE_PER_FRAME;
	const char *const counted_columns[] = { "Old count",
						"New count",
						"Change",
						per_frame ? "Old/frame" : "Old/second",
						per_frame ? "New/frame" : "New/second",
						"Change" };
	const size_t count = COUNT_OF(timed_columns) / (timed || printing->diff->rate ? 1 : 2);
	struct text *out = &printing->out;

	text_char(out, '\n');
	for (size_t i = 0; i < count; i++)
		text_printf(out, "  %*s", COLUMN_WIDTH,
			    (timed ? timed_columns : counted_columns)[i]);
	text_printf(out, "  %s\n", is_path ? "Call path" : timed ? "Function" : "Name");
	for (size_t i = 0; i < count; i++)
		text_string(out, RULE);
	text_string(out, NAME_RULE);
}

static void add_text_table(struct printing *printing, const struct diff_table *table, bool timed)
{
	const bool is_path = table == &printing->diff->paths;
	uint64_t count = 0;

	for (size_t i = 0; i < table->count; i++) {
		if (table->items[i].timed != timed)
			continue;
		if (!count)
			add_heading(printing, timed, is_path);
		if (count++ < printing->limit)
			add_text_row(printing, &table->items[i], is_path);
	}
	if (count > printing->limit)
		text_printf(&printing->out, "  ... %" PRIu64 " more\n", count - printing->limit);
}

static void add_run(struct printing *printing, enum diff_side side)
{
	const struct trace_set *set = printing->sessions[side].set;
	const struct diff_run *run = &printing->diff->runs[side];
	const char *path = set->members[0].trace->path;
	struct text *out = &printing->out;

	text_printf(out, "# %s: ", side_names[side]);
	sanitize_append(out, path, strlen(path), SANITIZE_LINE);
	text_printf(out, "  %" PRIu64 " events", run->events);
	if (set->has_frames)
		text_printf(out, "  %" PRIu64 " frames", run->frames);
	if (set->clock != CLOCK_KIND_NONE) {
		text_string(out, "  ");
		span_text(set, run->span, out);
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

static void add_text(struct printing *printing)
{
	const struct diff *diff = printing->diff;

	add_run(printing, DIFF_OLD);
	add_run(printing, DIFF_NEW);
	add_text_table(printing, &diff->names, true);
	add_text_table(printing, &diff->names, false);
	if (has_nesting(diff))
		add_text_table(printing, &diff->paths, diff->clock != CLOCK_KIND_NONE);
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
	struct printing printing = { .diff = &diff, .sessions = sessions, .limit = options->limit };

	session_finish_index(&sessions[DIFF_OLD]);
	session_finish_index(&sessions[DIFF_NEW]);
	diff_gather(&diff, sessions[DIFF_OLD].index, sessions[DIFF_NEW].index, NULL);
	warn_of_gaps(&diff, sessions);
	if (strcmp(options->format, "json") != 0) {
		add_text(&printing);
	} else {
		add_json_table(&printing, &diff.names);
		add_json_table(&printing, &diff.paths);
	}
	output_write(&printing.out);
	text_free(&printing.out);
	text_free(&printing.cell);
	diff_free(&diff);
}

enum exit_status diff_run(const struct options *options)
{
	struct options sides[DIFF_SIDES] = { *options, *options };
	struct session sessions[DIFF_SIDES];

	if (options->traces.count != DIFF_SIDES) {
		output_error(error_new("%s", _("'diff' needs two traces, OLD and NEW")));
		return EXIT_USAGE;
	}
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		sides[side].traces.items += side;
		sides[side].traces.count = 1;

		const enum exit_status status = session_open(&sessions[side], &sides[side]);

		if (status && side == DIFF_NEW)
			session_close(&sessions[DIFF_OLD], NULL);
		if (status)
			return status;
	}
	if (isatty(STDOUT_FILENO) && !options->values[OPTION_FORMAT] &&
	    !options->values[OPTION_LIMIT])
		return browse_sessions(&sessions[DIFF_OLD], &sessions[DIFF_NEW]);
	print_comparison(sessions, options);

	const enum exit_status old = session_close(&sessions[DIFF_OLD], NULL);
	const enum exit_status new = session_close(&sessions[DIFF_NEW], NULL);

	return new ? new : old;
}
