#include "index/spans/spans.h"

#include <inttypes.h>

#include "index/query/range.h"
#include "index/spans/walk.h"
#include "lib/i18n.h"

static const struct span_method *const methods[] = {
	[SPANS_OF_PAIRS] = &pair_method,
	[SPANS_OF_STATES] = &state_method,
	[SPANS_OF_MARKERS] = &pair_method,
	[SPANS_OF_FRAMES] = &frame_method,
};

static bool wants_node(struct scan *scan, const struct visit *visit)
{
	const struct span_walk *walk = CONTAINER_OF(scan, struct span_walk, scan);

	return walk->method->wants(walk, visit->summary);
}

static void mark_piece(struct scan *scan, struct piece *piece)
{
	const struct span_walk *walk = CONTAINER_OF(scan, struct span_walk, scan);

	if (walk->method->mark)
		walk->method->mark(walk, piece);
}

static bool follow_piece(struct scan *scan, struct piece *piece)
{
	struct span_walk *walk = CONTAINER_OF(scan, struct span_walk, scan);
	const uint64_t to = walk->request->selection->to;

	walk->method->follow(walk, piece);
	for (struct open_span *open = TAILQ_LAST(&walk->open, open_queue);
	     open && open->ordinal >= piece->slice->first;
	     open = TAILQ_PREV(open, open_queue, by_age))
		open->payload = event_detach(walk->set, &open->first);

	const struct open_span *oldest = TAILQ_FIRST(&walk->open);

	return !walk->stopped &&
	       (piece->slice->first + piece->end < to || (oldest && oldest->ordinal < to));
}

/* Of the filter, only the cuts that judge an event by the calls around it are left to the scan. */
static void run_scan(struct span_walk *walk)
{
	const struct span_scan *request = walk->request;
	const struct selection *selection = request->selection;
	struct cuts cuts = selection->filter.cuts ? *selection->filter.cuts : (struct cuts){ 0 };
	bool cuts_calls = cuts.levels;

	for (enum cut_kind kind = 0; kind < CUT_KIND_COUNT; kind++)
		cuts_calls |= cuts_have(&cuts, kind);
	cuts.shortest = 0;
	cuts.tids.count = 0;
	walk->scan = (struct scan){ .set = walk->set,
				    .index = request->index,
				    .selection = SELECTION_ALL,
				    .every_slice = true,
				    .keep_events = true,
				    .job = request->job,
				    .wants = wants_node,
				    .prepare = mark_piece,
				    .deliver = follow_piece };
	walk->scan.selection.filter.cuts = cuts_calls ? &cuts : NULL;
	walk->scan.selection.from = walk->start;
	if (request->margin && selection->to < ORDINAL_NONE - request->margin)
		walk->scan.selection.to = selection->to + request->margin;
	scan_run(&walk->scan);
	walk->scan.selection.filter.cuts = NULL;
}

struct error *spans_visit(struct span_scan *request)
{
	const struct selection *selection = request->selection;
	struct gaps own_gaps = { 0 };
	struct span_walk walk = { .request = request,
				  .set = index_set(request->index),
				  .method = methods[request->kind->source],
				  .gaps = request->gaps ? request->gaps : &own_gaps };

	request->counts = (struct span_counts){ 0 };
	if (!wait_for_index(request->index, request->job) ||
	    !scan_prepare_filter(request->index, &selection->filter, request->job))
		return NULL;
	if (request->margin)
		walk.start = selection->from - MIN(selection->from, request->margin);
	range_summarize_totals(&walk.whole, request->index);
	TAILQ_INIT(&walk.open);
	field_source_init(&walk.source, request->index);
	walk.scratch = regex_scratch_new();

	struct error *error = walk.method->begin(&walk);

	if (!error && selection->from < walk.whole.events && selection->from <= selection->to &&
	    walk.method->wants(&walk, &walk.whole) &&
	    gaps_find(walk.gaps, request->index, &walk.whole, request->job))
		run_scan(&walk);
	for (struct open_span *open = TAILQ_FIRST(&walk.open), *next; open; open = next) {
		next = TAILQ_NEXT(open, by_age);
		/* A task that has died is not waiting for anything. */
		if (walk.stopped ||
		    (open->first.state == STATE_DEAD && open->first.task == open->task))
			walk_drop(&walk, open);
		else
			walk_abandon(&walk, open, ORDINAL_NONE);
	}
	error = error_first(error, walk.method->end(&walk));
	field_source_free(&walk.source);
	regex_scratch_free(walk.scratch);
	text_free(&walk.text);
	summary_free(&walk.whole);
	gaps_free(&own_gaps);
	return error;
}

static char *note_on_absence(const struct span_kind *kind, struct index *index)
{
	struct span_kinds present = { 0 };
	struct text names = { 0 };
	bool is_present = false;
	char *note = NULL;

	error_free(span_kinds_list(&present));
	span_kinds_narrow(&present, index);
	for (size_t i = 0; i < present.kinds.count; i++)
		is_present |= !strcmp(present.kinds.items[i]->name, kind->name);
	span_kinds_text(&present, &names);
	if (!is_present && names.length)
		note = xasprintf(_("the trace has no events for '%s' spans; it has %s"), kind->name,
				 text_terminate(&names));
	else if (!is_present)
		note = xasprintf(_("the trace has no events for '%s' spans"), kind->name);
	text_free(&names);
	span_kinds_free(&present);
	return note;
}

char *spans_note(const struct span_counts *counts, const struct span_kind *kind,
		 struct index *index)
{
	const uint64_t total = spans_left_out(counts);
	struct text note = { 0 };
	const char *separator = ": ";

	if (!total)
		return counts->paired || !kind->is_named ? NULL : note_on_absence(kind, index);

	const struct {
		uint64_t count;
		const char *reason;
	} parts[] = {
		{ counts->unpaired, _("whose begin or end is not in the trace") },
		{ counts->lost, _("across lost events") },
		{ counts->crowded, _("past the limit on open spans") },
	};

	text_printf(&note,
		    P_("%" PRIu64 " span is left out", "%" PRIu64 " spans are left out", total),
		    total);
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (parts[i].count) {
			text_printf(&note, "%s%" PRIu64 " %s", separator, parts[i].count,
				    parts[i].reason);
			separator = ", ";
		}
	}
	return text_take(&note);
}
