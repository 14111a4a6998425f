#include "index/store/decoder.h"

#include "lib/i18n.h"
#include "lib/job.h"

#define MOST_STREAMS_TO_MERGE 32
/* A scan would fill the cache with nodes that are this large. No rewind needs those far behind. */
#define LARGE_NODE_BYTES (256 << 10)
#define LARGE_NODES_KEPT (NODE_FANOUT + 8)
/* Roughly: for an event of a slice, a task or stream that has some, and one that has none. */
#define BYTES_PER_EVENT 96
#define BYTES_PER_ACTIVE 1024
#define BYTES_PER_KNOWN 32
#define LEAST_EVENTS_PER_ACTIVE 4

static void start(struct decoder *decoder, struct index *index, uint32_t threads)
{
	const struct trace_set *set = index_set(index);

	*decoder = (struct decoder){ .index = index, .tracker.set = set };
	merger_init_idle(&decoder->merger, set);
	if (set->stream_count > MOST_STREAMS_TO_MERGE)
		decoder->sorter = sort_merger_new(set, decoder->merger.plan.read_size, threads);
}

void decoder_init(struct decoder *decoder, struct index *index)
{
	start(decoder, index, 1);
}

void decoder_init_urgent(struct decoder *decoder, struct index *index)
{
	start(decoder, index, pool_width());
	decoder->is_urgent = true;
}

uint64_t decoder_usual_bytes(struct index *index)
{
	const struct trace_set *set = index_set(index);
	const uint64_t events = index_usual_slice_events(index), tasks = set->catalog->task_count;
	const uint64_t most_active = events / LEAST_EVENTS_PER_ACTIVE;

	return events * BYTES_PER_EVENT +
	       MIN(set->stream_count, most_active) * (merger_read_size(set) + BYTES_PER_ACTIVE) +
	       MIN(tasks, most_active) * BYTES_PER_ACTIVE +
	       (tasks + set->stream_count) * BYTES_PER_KNOWN;
}

void decoder_free(struct decoder *decoder)
{
	merger_free(&decoder->merger);
	sort_merger_free(decoder->sorter);
	tracker_free(&decoder->tracker);
	extent_list_free(&decoder->extents);
	state_mover_free(&decoder->mover, decoder->index);
}

/* Tasks are read from the index fastest by rising id, and while other threads decode events. */
static void move_state(struct decoder *decoder, uint64_t number, const struct node *node)
{
	struct trace_state *state = &decoder->tracker.state;

	if (!state_mover_go(&decoder->mover, state, decoder->index, number))
		return;
	for (size_t i = 0; i < node->tasks.count; i++)
		trace_state_task(state, node->tasks.items[i].task);
}

static void report_change(const struct trace_set *set)
{
	catalog_damage(set->catalog, set->members[0].trace->path, OFFSET_NONE, "%s",
		       _("the trace shrank or changed while it was open; open it again"));
}

/* Every ordinal that the index promised must have an event, even if the file lost it since. */
static void stand_in_for_missing(const struct trace_set *set, const struct node *node,
				 struct slice *slice)
{
	const struct summary *summary = &node->summary;
	struct event missing = EVENT_BLANK;

	report_change(set);
	missing.time = summary->end_time;
	missing.task = node->tasks.items[0].task;
	missing.kind = EVENT_LOST;
	missing.flags = EVENT_DAMAGED;
	missing.source = SOURCE_NONE;
	while (slice->events.count < summary->events)
		*ARRAY_ADD(&slice->events) = missing;
}

/* Leaves the trace state at the start of the slice, and its events untracked. */
static void merge_slice(struct decoder *decoder, uint64_t number, struct slice *slice)
{
	const struct node *node = index_node(decoder->index, 0, number);

	slice_clear(slice);
	slice_reserve(slice, node->summary.events);
	index_read_extents(decoder->index, node, &decoder->extents);
	if (decoder->sorter)
		sort_merger_begin(decoder->sorter, &decoder->extents, slice);
	move_state(decoder, number, node);
	if (decoder->sorter) {
		sort_merger_finish(decoder->sorter);
	} else {
		merger_resume(&decoder->merger, &decoder->extents);
		merger_take(&decoder->merger, slice, node->summary.events, SIZE_MAX, NULL);
		merger_end_slice(&decoder->merger, slice, NULL);
	}
	if (slice->events.count < node->summary.events)
		stand_in_for_missing(decoder->tracker.set, node, slice);
	decoder->tracker.state.events = slice->first = node->summary.first;
	if (!decoder->is_urgent && node_bytes(node) >= LARGE_NODE_BYTES &&
	    number >= LARGE_NODES_KEPT)
		index_drop_node(decoder->index, number - LARGE_NODES_KEPT);
	index_release_node(decoder->index, node);
}

/* A file that is rewritten while it is open may yield as many events as before, but others. */
static void compare_with_index(const struct decoder *decoder, uint64_t number)
{
	const struct node *node = index_node(decoder->index, 0, number);
	const struct summary *then = &node->summary, *now = &decoder->tracker.summary;

	if (now->start_time != then->start_time || now->end_time != then->end_time ||
	    memcmp(&now->names, &then->names, sizeof(now->names)) != 0)
		report_change(decoder->tracker.set);
	index_release_node(decoder->index, node);
}

void decoder_read(struct decoder *decoder, uint64_t number, struct slice *slice)
{
	merge_slice(decoder, number, slice);
	tracker_run(&decoder->tracker, slice, 0, slice->events.count);
	compare_with_index(decoder, number);
	tracker_cut(&decoder->tracker, NULL);
	decoder->mover.slice = number + 1;
}

void decoder_track_part(struct decoder *decoder, uint64_t number, uint64_t from, uint64_t to,
			struct summary *summary)
{
	struct slice slice = { 0 };

	merge_slice(decoder, number, &slice);
	decoder->mover.slice = SLICE_NONE;
	tracker_run(&decoder->tracker, &slice, 0, slice_offset(&slice, from));
	tracker_cut(&decoder->tracker, NULL);
	tracker_run(&decoder->tracker, &slice, slice_offset(&slice, from),
		    slice_offset(&slice, to));
	tracker_cut(&decoder->tracker, summary);
	slice_free(&slice);
}

struct trace_state *decoder_state_at(struct decoder *decoder, uint64_t ordinal)
{
	const struct index_progress progress = index_progress(decoder->index);

	if (!ordinal || ordinal >= progress.events)
		state_mover_go(&decoder->mover, &decoder->tracker.state, decoder->index,
			       ordinal ? progress.slices : 0);
	else
		decoder_track_part(decoder,
				   index_locate(decoder->index, KEY_ORDINAL, (int64_t)ordinal),
				   ordinal, ordinal, NULL);
	return &decoder->tracker.state;
}
