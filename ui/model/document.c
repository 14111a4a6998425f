#include "ui/model/document.h"

#include "index/analysis/overview.h"
#include "lib/bisect.h"
#include "lib/clock.h"
#include "ui/term/terminal.h"

#define TURN_NANOSECONDS (15 * 1000 * 1000)
#define FIRST_ROWS_MILLISECONDS 50
#define LONGEST_UPTIME (100000000 * NANOSECONDS_PER_SECOND)
#define CATCH_UP_PAUSE 30 /* times as long as catching up took */
#define MOST_TIES 1024	  /* events of one time that are searched for a certain one */
#define SMALL_TRACE_BYTES (4 << 20)

struct document *document_open(struct edition edition)
{
	struct trace_set *set = edition.set;
	struct document *doc = xcalloc(1, sizeof(*doc));

	doc->set = set;
	doc->index = doc->reader.index =
		edition.index
			?: index_open(set, &(struct index_options){ .shows_start = true,
								    .notify = terminal_wake });
	event_reader_keep_notes(&doc->reader);
	doc->end_estimate = TIME_NONE;
	/* The first screen should have rows, and that of a small trace everything. */
	index_wait(doc->index, set->stream_bytes < SMALL_TRACE_BYTES ? UINT64_MAX : 0,
		   FIRST_ROWS_MILLISECONDS);
	return doc;
}

struct edition document_close(struct document *doc)
{
	const struct edition edition = { doc->set, doc->index };

	task_table_free(&doc->whole);
	event_reader_free(&doc->reader);
	free(doc);
	return edition;
}

/* Of the first @events of @old. An event that came late has pushed all after it on. */
static uint64_t count_same_ordinals(struct index *index, struct index *old, uint64_t events)
{
	const uint64_t known = MIN(index_reused_events(index), events);

	if (!events || time_at(index, events - 1) == time_at(old, events - 1))
		return events;
	return known +
	       BISECT(at, events - known, time_at(index, known + at) == time_at(old, known + at));
}

void document_carry_over(struct document *doc, const struct document *old)
{
	const uint64_t events = old->progress.events;

	if (events || old->time_mode_is_chosen)
		doc->time_mode = old->time_mode == TIME_WALL_CLOCK && !doc->set->to_unix.known
					 ? TIME_ABSOLUTE
					 : old->time_mode;
	doc->time_mode_is_chosen = events || old->time_mode_is_chosen;
	if (doc->set->catalog->is_live)
		doc->problems_seen = MIN(old->problems_seen, doc->set->catalog->problem_count);
	doc->same_ordinals = count_same_ordinals(doc->index, old->index, events);
}

uint64_t document_same_event(struct document *doc, struct document *old, uint64_t ordinal)
{
	if (ordinal < doc->same_ordinals)
		return ordinal;

	const struct event *before = event_at(&old->reader, ordinal);

	if (!before)
		return ORDINAL_NONE;

	const uint32_t task = document_same_task(doc, old, before->task);
	uint64_t at = find_time(&doc->reader, before->time);

	for (uint32_t ties = 0; at != ORDINAL_NONE && ties < MOST_TIES; ties++, at++) {
		const struct event *event = event_at(&doc->reader, at);

		if (!event || event->time != before->time)
			break;
		if (event->task == task && event->kind == before->kind &&
		    event->depth == before->depth)
			return at;
	}
	return ORDINAL_NONE;
}

uint32_t document_same_name(const struct document *doc, const struct document *old, uint32_t name)
{
	const struct name *text = catalog_name(old->set->catalog, name);

	return catalog_add_name(doc->set->catalog, text->text, text->length);
}

uint32_t document_same_task(const struct document *doc, const struct document *old, uint32_t task)
{
	return task == TASK_NONE ? task
				 : catalog_add_task(doc->set->catalog,
						    catalog_task(old->set->catalog, task)->key, 0);
}

static void catch_up(struct document *doc, struct index_progress progress)
{
	const int64_t start = monotonic_now();

	task_table_fill(&doc->whole, doc->index, 0, ORDINAL_NONE);
	/* Kernel developers know their timestamps; seconds since 1970 only take up the row. */
	if (progress.events && !doc->progress.events && !doc->time_mode_is_chosen)
		doc->time_mode = doc->set->opens_on_calls || progress.start > LONGEST_UPTIME
					 ? TIME_RELATIVE
					 : TIME_ABSOLUTE;
	if (progress.complete)
		overview_check_overlap(doc->index);
	doc->progress = progress;
	/*
	 * With thousands of tasks this is real work, which must not starve the builder or the keys.
	 */
	doc->next_catch_up = start + (monotonic_now() - start) * CATCH_UP_PAUSE;
}

void document_update(struct document *doc, uint64_t needed)
{
	const struct index_progress progress = index_progress(doc->index);
	const bool is_due = needed >= doc->progress.events || monotonic_now() >= doc->next_catch_up;

	if (progress.complete != doc->progress.complete ||
	    (progress.slices != doc->progress.slices && is_due))
		catch_up(doc, progress);
	else if (!progress.slices)
		doc->progress = progress;
	doc->turn.deadline = monotonic_now() + TURN_NANOSECONDS;
}

int64_t document_span(const struct document *doc)
{
	const struct index_progress *progress = &doc->progress;
	/* With no clock, the last event takes one step too. */
	const int64_t known = progress->events ? progress->reach - progress->start +
							 (doc->set->clock == CLOCK_KIND_NONE)
					       : 0;

	if (progress->complete)
		return CLAMP(known, 1, INT64_MAX / 4);
	if (doc->end_estimate != TIME_NONE)
		return CLAMP(MAX(known, doc->end_estimate - progress->start), 1, INT64_MAX / 4);
	return CLAMP(known, 1, INT64_MAX / 400) * 100 / MAX(progress->percent, 1);
}
