#include "index/decode/name_totals.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/real.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define COLUMN_WIDTH 10
#define RULE "  =========="
#define NAME_RULE "  ====================\n"

/* Per second; 0 if there are no seconds to divide by. */
static double rate_of(const struct trace_set *set, uint64_t count, int64_t span)
{
	if (set->clock != CLOCK_KIND_NANOSECONDS || span <= 0)
		return 0;
	return (double)count * NANOSECONDS_PER_SECOND / (double)span;
}

static void add_json_row(const struct trace_set *set, const struct name_totals *totals,
			 int64_t span, struct text *out)
{
	const double rate = rate_of(set, totals_count(totals), span);

	text_char(out, '{');
	json_string_member(out, "name", catalog_name(set->catalog, totals->name)->text);
	json_unsigned_member(out, "calls", totals_count(totals));
	json_signed_member(out, "total_ns", totals->total);
	json_signed_member(out, "self_ns", totals->self);
	if (totals->calls) {
		json_signed_member(out, "min_ns", totals->min);
		json_signed_member(out, "mean_ns", totals_mean(totals));
		json_signed_member(out, "max_ns", totals->max);
	}
	if (rate > 0) {
		json_key(out, "per_second");
		text_real_general(out, rate, 6);
	}
	text_string(out, "}\n");
}

static void add_count(uint64_t count, struct text *out)
{
	text_string(out, "  ");
	text_commit(out, put_padded(text_reserve(out, COLUMN_WIDTH + NUMBER_ROOM), count,
				    COLUMN_WIDTH, ' '));
}

static void add_time(const struct trace_set *set, int64_t time, struct text *out)
{
	if (set->clock != CLOCK_KIND_NANOSECONDS) {
		add_count((uint64_t)time, out);
		return;
	}
	text_string(out, "  ");
	text_commit(out, put_duration_column(text_reserve(out, NUMBER_ROOM), time));
}

static void add_name(const struct trace_set *set, const struct name_totals *totals,
		     struct text *out)
{
	text_printf(out, "  %s\n", catalog_name(set->catalog, totals->name)->text);
}

static void add_call_table(const struct trace_set *set, const struct report *report,
			   struct text *out)
{
	const char *heading = "  Total time   Self time       Calls    Min time   Mean time    Max "
			      "time  Function\n" RULE RULE RULE RULE RULE RULE NAME_RULE;

	for (size_t i = 0; i < report->rows.count; i++) {
		const struct name_totals *totals = &report->rows.items[i];

		if (!totals->calls)
			continue;
		text_string(out, heading);
		heading = "";
		add_time(set, totals->total, out);
		add_time(set, totals->self, out);
		add_count(totals->calls, out);
		add_time(set, totals->min, out);
		add_time(set, totals_mean(totals), out);
		add_time(set, totals->max, out);
		add_name(set, totals, out);
	}
}

static void add_event_table(const struct trace_set *set, const struct report *report, int64_t span,
			    struct text *out)
{
	const bool has_rates = set->clock == CLOCK_KIND_NANOSECONDS && span > 0;
	bool first = true;

	for (size_t i = 0; i < report->rows.count; i++) {
		const struct name_totals *totals = &report->rows.items[i];

		if (!totals->events)
			continue;
		if (first)
			text_printf(out, "%s       Count%s  Name\n%s" RULE NAME_RULE,
				    out->length ? "\n" : "", has_rates ? "  Per second" : "",
				    has_rates ? RULE : "");
		first = false;
		add_count(totals->events, out);
		if (has_rates)
			text_printf(out, "  %*.1f", COLUMN_WIDTH,
				    rate_of(set, totals->events, span));
		add_name(set, totals, out);
	}
}

enum exit_status report_run(const struct options *options)
{
	struct session session;
	struct report report = { 0 };
	struct text out = { 0 };
	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	session_finish_index(&session);
	session_find_range(&session);
	report_gather(&report, session.index, &session.selection, NULL);
	report_sort(&report, session.set->catalog, ORDER_TOTAL);

	const int64_t span =
		time_between(session.index, session.selection.from, session.selection.to);

	if (strcmp(options->format, "json") != 0) {
		add_call_table(session.set, &report, &out);
		add_event_table(session.set, &report, span, &out);
	} else {
		for (size_t i = 0; i < report.rows.count; i++)
			add_json_row(session.set, &report.rows.items[i], span, &out);
	}
	output_write(&out);
	text_free(&out);
	session.matched = report.rows.count;
	report_free(&report);
	return session_close(&session, NULL);
}
