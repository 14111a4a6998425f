#include "index/analysis/overview.h"

#include <inttypes.h>

#include "index/query/position.h"
#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"

void duration_text(const struct trace_set *set, int64_t length, struct text *out)
{
	if (set->clock == CLOCK_KIND_NANOSECONDS || set->times_calls)
		text_duration(out, length);
	else
		text_signed(out, length);
}

void short_duration_text(const struct trace_set *set, int64_t length, struct text *out)
{
	if (set->clock == CLOCK_KIND_NANOSECONDS || set->times_calls)
		text_short_duration(out, length);
	else
		text_short_count(out, (uint64_t)MAX(length, 0));
}

void axis_length_text(const struct trace_set *set, int64_t length, struct text *out)
{
	if (set->times_calls)
		text_signed(out, length);
	else
		duration_text(set, length, out);
}

struct describing {
	struct fact_sink lines; /* splits and sanitises what a loader says */
	struct fact_sink *sink;
	struct text value, line;
};

static void pass_lines(struct fact_sink *lines, const char *key, const char *value, size_t length)
{
	struct describing *describing = CONTAINER_OF(lines, struct describing, lines);
	size_t at = 0;

	do {
		const char *newline = length ? memchr(value + at, '\n', length - at) : NULL;
		const size_t end = newline ? (size_t)(newline - value) : length;

		describing->line.length = 0;
		sanitize_append(&describing->line, length ? value + at : "", end - at,
				SANITIZE_LINE);
		describing->sink->fact(describing->sink, at ? "" : key,
				       text_terminate(&describing->line), describing->line.length);
		at = end + 1;
	} while (at < length);
}

/* Gives out the value that has been built, and starts the next. */
static void say(struct describing *describing, const char *label)
{
	pass_lines(&describing->lines, label, describing->value.data, describing->value.length);
	describing->value.length = 0;
}

static void say_count(struct describing *describing, const char *label, uint64_t count)
{
	text_unsigned(&describing->value, count);
	say(describing, label);
}

static void describe_span(struct describing *describing, const struct trace_set *set,
			  const struct index_progress *progress)
{
	struct text *value = &describing->value;

	if (set->clock == CLOCK_KIND_NONE) {
		text_string(value, _("none; the axis is the event number"));
		say(describing, _("clock"));
		return;
	}
	if (!progress->events)
		return;
	trace_set_time(set, progress->start, value);
	text_string(value, " - ");
	trace_set_time(set, progress->reach, value);
	text_string(value, "  (");
	duration_text(set, progress->reach - progress->start, value);
	text_string(value, set->clock == CLOCK_KIND_TICKS ? _(" ticks)") : ")");
	say(describing, _("span"));
	if (set->to_unix.known) {
		wall_clock_text(set, progress->start, true, value);
		say(describing, _("started"));
	}
}

static void describe_contents(struct describing *describing, const struct trace_set *set,
			      const struct task_table *whole)
{
	const struct summary *summary = &whole->summary;
	struct text *value = &describing->value;

	say_count(describing, _("events"), summary->events);
	say_count(describing, _("tasks"), whole->tasks.count);
	if (set->has_frames) {
		say_count(describing, _("frames"), summary->frames);
		say_count(describing, _("draws"), summary->draws);
		text_size(value, summary->bytes);
		say(describing, _("uploaded"));
	}
	if (summary->gaps)
		text_printf(value, P_("%" PRIu64 " gap", "%" PRIu64 " gaps", summary->gaps),
			    summary->gaps);
	else
		text_string(value, _("none"));
	if (summary->lost_events)
		text_printf(value,
			    P_(", at least %" PRIu64 " event", ", at least %" PRIu64 " events",
			       summary->lost_events),
			    summary->lost_events);
	say(describing, _("losses"));
	for (uint32_t i = 0; i < set->catalog->problem_count; i++) {
		text_string(value, set->catalog->problems[i].message);
		say(describing, set->catalog->problems[i].damage ? _("damage") : _("warning"));
	}
}

static void describe_index(struct describing *describing, struct index *index,
			   const struct index_progress *progress)
{
	char *path = index_path(index);

	text_size(&describing->value, inputs_size(&index_set(index)->catalog->inputs));
	say(describing, _("size"));
	if (progress->complete) {
		text_size(&describing->value, index_size(index));
		text_printf(&describing->value, ", %s", path ? path : _("not kept in the cache"));
	} else {
		text_printf(&describing->value, _("being built, %" PRIu32 "%% done"),
			    progress->percent);
	}
	say(describing, _("index"));
	free(path);
}

static void name_member(struct describing *describing, const struct trace_member *member)
{
	text_string(&describing->value, trace_name(member->trace));
	say(describing, _("trace"));
	if (trace_archive_member(member->trace)) {
		text_string(&describing->value, trace_archive_member(member->trace));
		say(describing, _("in archive"));
	}
	text_string(&describing->value, member->trace->loader->name);
	say(describing, _("format"));
	if (member->alignment) {
		text_string(&describing->value, _(member->alignment));
		say(describing, _("aligned"));
	}
	if (member->shift) {
		text_seconds(&describing->value, member->shift);
		say(describing, _("shifted by"));
	}
}

void overview_describe(struct index *index, const struct task_table *whole, struct fact_sink *sink)
{
	const struct trace_set *set = index_set(index);
	const struct index_progress progress = index_progress(index);
	struct describing describing = { .lines = { pass_lines }, .sink = sink };

	if (set->count == 1)
		name_member(&describing, &set->members[0]);
	describe_span(&describing, set, &progress);
	describe_contents(&describing, set, whole);
	describe_index(&describing, index, &progress);
	for (uint32_t i = 0; i < set->count; i++) {
		struct trace *trace = set->members[i].trace;

		say(&describing, "");
		if (set->count > 1)
			name_member(&describing, &set->members[i]);
		trace->loader->describe(trace, &describing.lines);
	}
	text_free(&describing.value);
	text_free(&describing.line);
}

struct source_search {
	struct event_search search;
	uint32_t source;
};

static bool may_hold_source(const struct event_search *search, const struct visit *visit)
{
	return visit->summary->sources >>
		       CONTAINER_OF(search, const struct source_search, search)->source &
	       1;
}

static bool is_of_source(const struct event_search *search, const struct event *event)
{
	return event->source == CONTAINER_OF(search, const struct source_search, search)->source;
}

/* The time of the first or last event of one trace, or TIME_NONE. */
static int64_t edge_of(struct event_reader *reader, uint32_t source, bool last)
{
	const struct source_search wanted = {
		{ .possible = may_hold_source, .matches = is_of_source }, source
	};
	const struct event *event =
		event_at(reader, find_event(reader, &wanted.search, 0, ORDINAL_NONE, last));

	return event ? event->time : TIME_NONE;
}

void overview_check_overlap(struct index *index)
{
	const struct trace_set *set = index_set(index);
	struct event_reader reader = { .index = index };

	for (uint32_t i = 1; i < set->count; i++) {
		const int64_t start = edge_of(&reader, i, false),
			      first_start = edge_of(&reader, 0, false);
		const int64_t gap = MAX(start, first_start) -
				    MIN(edge_of(&reader, i, true), edge_of(&reader, 0, true));
		struct text distance = { 0 }, shift = { 0 };

		if (start == TIME_NONE || first_start == TIME_NONE || gap <= 0)
			continue;
		duration_text(set, gap, &distance);
		trace_set_time(set, set->members[i].user_shift + first_start - start, &shift);
		catalog_warn(set->catalog,
			     _("%s: does not overlap in time with %s (they are %s apart); to make "
			       "them start together, add --shift %s=%s"),
			     set->members[i].trace->path, set->members[0].trace->path,
			     text_terminate(&distance), set->members[i].trace->path,
			     text_terminate(&shift));
		text_free(&distance);
		text_free(&shift);
	}
	event_reader_release(&reader);
}
