#include "index/analysis/instances.h"

#include "index/query/whole.h"

struct ranking {
	struct scan scan;
	struct instances *instances;
	struct whole_trace whole;
	const struct instance *after;
	struct instance cutoff; /* once a page is full: the last on it */
	bool has_cutoff;
	bool ends_differ; /* the filter may select an exit without its entry */
};

static int compare_instances(const void *a, const void *b)
{
	const struct instance *left = a, *right = b;

	if (left->duration != right->duration)
		return left->duration > right->duration ? -1 : 1;
	return COMPARE(left->ordinal, right->ordinal);
}

static void trim(struct ranking *ranking)
{
	struct instances *instances = ranking->instances;

	sort_items(instances->rows.items, instances->rows.count, sizeof(struct instance),
		   compare_instances);
	if (instances->rows.count >= INSTANCES_PER_PAGE) {
		instances->rows.count = INSTANCES_PER_PAGE;
		ranking->cutoff = instances->rows.items[INSTANCES_PER_PAGE - 1];
		ranking->has_cutoff = true;
	}
}

static int64_t duration_of(const struct ranking *ranking, const struct event_reader *reader,
			   const struct piece *piece, const struct event *entry)
{
	struct call_end end;

	if (entry->duration >= 0)
		return entry->duration;
	if (recall_end(reader, piece->slice_number + 1, entry->task, entry->depth, &end))
		return end.duration;

	const int64_t last = whole_open_calls_end(&ranking->whole, entry->task);

	return last > entry->time ? last - entry->time : 0;
}

/* Judges events outside the piece. Its matcher is made on first use. */
struct outside {
	const struct scan *scan;
	struct event_reader reader;
	struct matcher *matcher;
	ARRAY(uint8_t) selected;
};

static bool is_selected(struct outside *outside, uint64_t ordinal)
{
	const struct scan *scan = outside->scan;

	if (!event_at(&outside->reader, ordinal))
		return false;

	const struct slice *slice = outside->reader.slice;
	const size_t at = ordinal - slice->first;

	if (!outside->matcher)
		outside->matcher = matcher_new(&scan->selection.filter, scan->set, scan->index);
	ARRAY_RESERVE(&outside->selected, slice->events.count);
	return matcher_select(outside->matcher, slice, at, at + 1, outside->selected.items);
}

/*
 * A filter may match only one end of a call, such as the exit that shows the result. Returns the
 * ordinal of the entry that the paired exit @at stands for, or ORDINAL_NONE if it does so itself.
 */
static uint64_t entry_of_selected_exit(struct outside *outside, const struct piece *piece,
				       size_t at)
{
	const uint32_t partner = piece->slice->partners.items[at];
	const uint64_t first = piece->slice->first;

	if (partner != PARTNER_NONE)
		return partner >= piece->begin && !piece->selected[partner] ? first + partner
									    : ORDINAL_NONE;

	const uint64_t entry = find_partner(&outside->reader, first + at);

	return entry >= outside->scan->selection.from && !is_selected(outside, entry)
		       ? entry
		       : ORDINAL_NONE;
}

static void collect(struct scan *scan, struct piece *piece)
{
	const struct ranking *ranking = CONTAINER_OF(scan, struct ranking, scan);
	const uint32_t name = scan->selection.filter.name;
	struct outside outside = { .scan = scan, .reader.index = scan->index };

	event_reader_keep_notes(&outside.reader);
	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];
		const bool is_call = event_bounds_call(event) && event->function == name;
		struct instance instance = { DURATION_UNKNOWN, piece->slice->first + at };

		if (!piece->selected[at] || (!is_call && event->name != name))
			continue;
		if (is_call && event->kind == EVENT_EXIT) {
			if (event->duration < 0)
				continue;
			if (!(event->flags & EVENT_UNPAIRED))
				instance.ordinal =
					ranking->ends_differ
						? entry_of_selected_exit(&outside, piece, at)
						: ORDINAL_NONE;
		}
		if (instance.ordinal == ORDINAL_NONE)
			continue;
		if (is_call && trace_set_has_durations(scan->set))
			instance.duration = duration_of(ranking, &outside.reader, piece, event);
		text_append(&piece->text, &instance, sizeof(instance));
	}
	event_reader_free(&outside.reader);
	matcher_free(outside.matcher);
	free(outside.selected.items);
}

static bool rank(struct scan *scan, struct piece *piece)
{
	struct ranking *ranking = CONTAINER_OF(scan, struct ranking, scan);
	struct instance instance;

	for (size_t at = 0; at < piece->text.length; at += sizeof(instance)) {
		memcpy(&instance, piece->text.data + at, sizeof(instance));
		ranking->instances->total++;
		if ((ranking->after && compare_instances(&instance, ranking->after) <= 0) ||
		    (ranking->has_cutoff && compare_instances(&instance, &ranking->cutoff) > 0))
			continue;
		*ARRAY_ADD(&ranking->instances->rows) = instance;
		if (ranking->instances->rows.count == 2 * INSTANCES_PER_PAGE)
			trim(ranking);
	}
	return true;
}

bool instances_gather(struct instances *instances, struct index *index,
		      const struct selection *selection, uint32_t name,
		      const struct instance *after, struct job *job)
{
	struct ranking ranking = {
		.scan = { .set = index_set(index),
			  .index = index,
			  .selection = *selection,
			  .job = job,
			  .prepare = collect,
			  .deliver = rank },
		.instances = instances,
		.after = after,
		.ends_differ = filter_tests_content(&selection->filter),
	};

	if (!name || !wait_for_index(index, job))
		return !name;
	ranking.scan.selection.filter.name = name;
	whole_open(&ranking.whole, index);

	const bool finished = scan_run(&ranking.scan);

	trim(&ranking);
	whole_close(&ranking.whole);
	return finished;
}

void instances_free(struct instances *instances)
{
	free(instances->rows.items);
	*instances = (struct instances){ 0 };
}
