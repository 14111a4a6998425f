#include "ui/model/document.h"

#include "index/analysis/overview.h"
#include "lib/clock.h"
#include "ui/term/terminal.h"

#define TURN_NANOSECONDS (15 * 1000 * 1000)
#define FIRST_ROWS_MILLISECONDS 50
#define LONGEST_UPTIME (100000000 * NANOSECONDS_PER_SECOND)
#define CATCH_UP_PAUSE 30 /* times as long as catching up took */
#define SMALL_TRACE_BYTES (4 << 20)

struct document *document_open(struct trace_set *set)
{
	struct document *doc = xcalloc(1, sizeof(*doc));

	doc->set = set;
	doc->index = doc->reader.index = index_open(
		set, &(struct index_options){ .shows_start = true, .notify = terminal_wake });
	event_reader_keep_notes(&doc->reader);
	doc->end_estimate = TIME_NONE;
	/* The first screen should have rows, and that of a small trace everything. */
	index_wait(doc->index, set->stream_bytes < SMALL_TRACE_BYTES ? UINT64_MAX : 0,
		   FIRST_ROWS_MILLISECONDS);
	return doc;
}

void document_close(struct document *doc)
{
	task_table_free(&doc->whole);
	event_reader_free(&doc->reader);
	index_close(doc->index);
	trace_set_close(doc->set);
	free(doc);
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
