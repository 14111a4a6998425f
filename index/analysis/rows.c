#include "index/analysis/rows.h"

/*
 * A selected entry or exit whose other end is in another slice. Whether such an exit is a row
 * depends on its entry, so these are settled in order.
 */
struct loose_end {
	uint64_t exit; /* an ordinal */
	uint64_t call; /* the task and the depth */
	bool is_exit;
};

struct row_scan {
	struct scan scan;
	struct row_fold *fold;
	bool selects_entries; /* all of them, so that no exit needs a second look */
	_Atomic uint32_t busy_parts;
	struct field_source sources[ROW_PARTS];
	struct map counted_exits; /* by loose_end.call: 1 + the exit of a call that was a row */
	struct event_reader entries;
};

static void give_row(struct row_scan *rows, uint32_t part, size_t at)
{
	struct field_source *source = &rows->sources[part];
	const struct event *event = &source->slice->events.items[at];
	const bool is_call = event_bounds_call(event) && event->function;

	source->at = at;
	rows->fold->take(rows->fold,
			 &(struct selected_row){ source, event, source->slice->first + at,
						 is_call ? event->function : event->name,
						 .part = part });
}

/* Part 0 is for deliver(). A scan has fewer threads than there are other parts. */
static uint32_t claim_part(struct row_scan *rows)
{
	for (uint32_t part = 1;; part = part % (ROW_PARTS - 1) + 1) {
		if (!(atomic_fetch_or(&rows->busy_parts, 1U << part) >> part & 1))
			return part;
	}
}

static void note_loose_end(const struct event_reader *reader, struct piece *piece, size_t at)
{
	const struct event *event = &piece->slice->events.items[at];
	struct loose_end loose = { piece->slice->first + at,
				   (uint64_t)event->task << 16 | event->depth,
				   event->kind == EVENT_EXIT };
	struct call_end end;

	if (!loose.is_exit) {
		if (!recall_end(reader, piece->slice_number + 1, event->task, event->depth, &end))
			return;
		loose.exit = end.ordinal;
	}
	text_append(&piece->text, &loose, sizeof(loose));
}

static bool is_selected(const struct piece *piece, size_t at)
{
	return at >= piece->begin && (!piece->selected || piece->selected[at]);
}

/* Returns false if the fold wants the whole slice. */
static bool try_rows(struct row_scan *rows, const struct piece *piece, uint32_t part)
{
	struct field_source *source = &rows->sources[part];
	bool keeps = true;

	for (source->at = piece->begin; source->at < piece->end && keeps; source->at++) {
		const struct event *event = &piece->slice->events.items[source->at];

		keeps = !is_selected(piece, source->at) ||
			rows->fold->try_row(rows->fold, &(struct selected_row){
								source, event, piece->slice->first,
								event->name, .part = part });
	}
	rows->fold->end_try(rows->fold, part, keeps);
	return keeps;
}

static void give_rows(struct row_scan *rows, struct piece *piece, uint32_t part)
{
	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];

		if (!is_selected(piece, at) || event->kind == EVENT_LOST)
			continue;

		const bool is_paired = event_bounds_call(event) && !(event->flags & EVENT_UNPAIRED);
		const uint32_t partner =
			is_paired ? piece->slice->partners.items[at] : PARTNER_NONE;

		if (is_paired && partner == PARTNER_NONE && !rows->selects_entries)
			note_loose_end(&rows->sources[part].reader, piece, at);
		if (!is_paired || event->kind == EVENT_ENTER)
			give_row(rows, part, at);
		else if (partner != PARTNER_NONE && !is_selected(piece, partner))
			give_row(rows, part, partner);
	}
}

static void fold_piece(struct scan *scan, struct piece *piece)
{
	struct row_scan *rows = CONTAINER_OF(scan, struct row_scan, scan);

	if (!piece->matches)
		return;

	const uint32_t part = claim_part(rows);

	field_source_enter(&rows->sources[part], piece->slice);
	if (piece->is_thin)
		piece->is_thin = try_rows(rows, piece, part);
	else
		give_rows(rows, piece, part);
	field_source_leave(&rows->sources[part]);
	atomic_fetch_and(&rows->busy_parts, ~(1U << part));
}

static void give_call_of_exit(struct row_scan *rows, uint64_t exit)
{
	const uint64_t entry = find_partner(&rows->entries, exit);

	if (entry == ORDINAL_NONE || !event_at(&rows->entries, entry))
		return;
	field_source_enter(&rows->sources[0], rows->entries.slice);
	give_row(rows, 0, entry - rows->entries.slice->first);
	field_source_leave(&rows->sources[0]);
}

static bool settle_loose_ends(struct scan *scan, struct piece *piece)
{
	struct row_scan *rows = CONTAINER_OF(scan, struct row_scan, scan);
	struct loose_end loose;

	for (size_t at = 0; at < piece->text.length; at += sizeof(loose)) {
		memcpy(&loose, piece->text.data + at, sizeof(loose));
		if (!loose.is_exit)
			map_set(&rows->counted_exits, loose.call, loose.exit + 1);
		else if (map_get(&rows->counted_exits, loose.call) != loose.exit + 1)
			give_call_of_exit(rows, loose.exit);
	}
	return true;
}

static void fold_events(struct row_fold *fold)
{
	const struct selection *selection = fold->selection;

	if (!wait_for_index(fold->index, fold->job))
		return;

	struct row_scan *rows = xcalloc(1, sizeof(*rows));

	rows->scan = (struct scan){ .set = index_set(fold->index),
				    .index = fold->index,
				    .selection = *selection,
				    .thinning = fold->try_row ? THINNING_TO_NAMES : THINNING_NONE,
				    .job = fold->job,
				    .prepare = fold_piece,
				    .deliver = settle_loose_ends };
	rows->fold = fold;
	rows->selects_entries = !selection->from && filter_selects_all(&selection->filter);
	rows->entries.index = fold->index;
	for (size_t part = 0; part < ROW_PARTS; part++) {
		field_source_init(&rows->sources[part], fold->index);
		rows->sources[part].cuts = selection->filter.cuts;
	}
	scan_run(&rows->scan);
	for (size_t part = 0; part < ROW_PARTS; part++)
		field_source_free(&rows->sources[part]);
	event_reader_free(&rows->entries);
	map_free(&rows->counted_exits);
	free(rows);
}

struct span_rows {
	struct span_scan scan;
	struct row_fold *fold;
};

static bool give_span(struct span_scan *scan, const struct trace_span *span)
{
	struct row_fold *fold = CONTAINER_OF(scan, struct span_rows, scan)->fold;

	fold->take(fold, &(struct selected_row){ span->source, span->row.first, span->ordinal,
						 span->row.name, .span = span });
	return true;
}

struct error *rows_fold(struct row_fold *fold)
{
	struct span_rows rows = {
		{ fold->index, fold->spans, fold->selection, fold->job, .visit = give_span }, fold
	};
	struct error *error = NULL;

	if (fold->spans)
		error = spans_visit(&rows.scan);
	else
		fold_events(fold);
	fold->counts = rows.scan.counts;
	return error;
}
