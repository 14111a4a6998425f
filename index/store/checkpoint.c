/*
 * The record (see packing.h) is varints: the spine, the bytes of all nodes, the time of the next
 * event, a mask of enum checkpoint_flag, a hash of the streams' bases, a count of CPUs and a hash
 * of their first tasks. Then come the table of the streams' marks and those of running_totals.h.
 */
#include "index/store/checkpoint.h"

#include <xxhash.h>

#include "index/decode/running_totals.h"
#include "index/store/packing.h"

/* In slices of the least size. Far from the end it only bounds what an interruption loses. */
#define LEAST_GAP 2
#define GAP_FAR_FROM_END 1024
/*
 * The bytes of trace between two checkpoints, for each byte of one. A trace that has grown will
 * likely do so again, and each time pays for what lies after its last checkpoint.
 */
#define SPACING 128
#define SPACING_WHILE_GROWING 16
#define LEAST_BYTES_PER_EVENT 16
#define USUAL_SLICE_EVENTS 4096
/* About what a checkpoint and its root take for each stream, file, name and task. */
#define BYTES_PER_ITEM 24

enum checkpoint_flag {
	CHECKPOINT_FOLLOWS_DAMAGE = 1 << 0,
	CHECKPOINT_FOLLOWS_ENTRY = 1 << 1,
};

/* They come closer together toward the end, where a trace that has grown is taken up again. */
static bool is_due(const struct checkpointer *checkpointer, const struct tree *tree,
		   const struct pass *pass)
{
	const struct trace_set *set = pass->merger.set;
	const struct catalog *catalog = set->catalog;
	const uint64_t items = (uint64_t)set->stream_count + catalog->inputs.files.count +
			       catalog->name_count + catalog->task_count;
	const uint64_t spacing =
		catalog->is_live || tree->reused_events ? SPACING_WHILE_GROWING : SPACING;
	const double least_bytes =
		(double)(MAX(items * BYTES_PER_ITEM, checkpointer->last_bytes) * spacing);
	const double done = (double)MAX(read_ahead_progress(pass->merger.ahead), 1);
	const double merged = (double)MAX(checkpointer->merged, 1);
	const double slices_to_come =
		merged / pass->base_events * ((double)set->stream_bytes - done) / done;
	/* The small slices of tests count as usual ones, so that small traces get checkpoints. */
	const double slice_bytes = MAX(done / merged, LEAST_BYTES_PER_EVENT) * USUAL_SLICE_EVENTS;
	const double gap =
		MAX(least_bytes / slice_bytes, CLAMP(slices_to_come, LEAST_GAP, GAP_FAR_FROM_END));

	return (double)(checkpointer->merged - checkpointer->marked) >= gap * pass->base_events;
}

void checkpointer_mark(struct checkpointer *checkpointer, const struct tree *tree,
		       const struct pass *pass, struct merge_place *place)
{
	const struct merger *merger = &pass->merger;
	struct text mark = { 0 };

	text_free(&place->streams);
	if (!merger_peek(merger) || !is_due(checkpointer, tree, pass))
		return;
	checkpointer->marked = checkpointer->merged;
	*place = (struct merge_place){ .next_time = merger_peek(merger)->time };
	text_varint(&place->streams, merger->set->stream_count);
	for (uint32_t stream = 0; stream < merger->set->stream_count; stream++) {
		mark.length = 0;
		place->meets_damage |= merger_mark(merger, stream, &mark);
		text_varint(&place->streams, tree_stream_id(tree, stream));
		text_sized(&place->streams, mark.data, mark.length);
	}
	text_free(&mark);
}

void checkpointer_note(struct checkpointer *checkpointer, const struct slice *slice,
		       const struct summary *summary)
{
	for (size_t at = 0; summary->gaps && at < slice->events.count; at++)
		checkpointer->follows_damage |= !!(slice->events.items[at].flags & EVENT_DAMAGED);
	checkpointer->follows_entry =
		slice->events.items[slice->events.count - 1].kind == EVENT_ENTER;
}

/* Who ran before a CPU's first switch is found by looking ahead, and so may become known later. */
static uint64_t hash_first_tasks(const struct trace_set *set, uint64_t cpu_count)
{
	uint64_t hash = 0;

	for (uint64_t cpu = 0; cpu < MIN(cpu_count, CPU_NONE); cpu++) {
		uint32_t found[3] = { (uint32_t)cpu };

		if (trace_set_first_task(set, &(struct event){ .cpu = (uint16_t)cpu }, &found[1],
					 &found[2]))
			hash = XXH3_64bits_withSeed(found, sizeof(found), hash);
	}
	return hash;
}

/* Of the streams that have a mark. */
static uint64_t hash_bases(const struct trace_set *set, const struct reader *marks, int64_t until)
{
	uint64_t hash = 0;

	for (uint32_t stream = 0; stream < set->stream_count; stream++) {
		if (!marks[stream].size)
			continue;

		const struct stream_identity identity =
			trace_set_identify_stream(set, stream, until);

		hash = XXH3_64bits_withSeed(&identity, sizeof(identity), hash);
	}
	return hash;
}

/* Returns them by stream, to be freed. */
static struct reader *read_marks(const struct tree *tree, const struct trace_set *set,
				 struct reader *in)
{
	struct reader *marks = xcalloc(set->stream_count + 1, sizeof(*marks));

	for (uint64_t count = reader_varint(in); count && !in->failed; count--) {
		const uint64_t id = reader_varint(in);

		in->failed |= id >= set->stream_count;
		if (!in->failed)
			marks[tree_stream_of(tree, (uint32_t)id)] = reader_sized(in);
	}
	return marks;
}

/* Appends what must stay the same when the traces grow. */
static void put_premises(struct checkpointer *checkpointer, const struct tree *tree,
			 const struct tracker *tracker, const struct merge_place *place,
			 struct text *out)
{
	const struct trace_set *set = tracker->set;
	uint64_t bases = 0;

	if (trace_set_can_grow(set)) {
		struct reader table = reader_of(place->streams.data, place->streams.length, false);
		struct reader *marks = read_marks(tree, set, &table);

		bases = hash_bases(set, marks, tree->progress.reach);
		free(marks);
		if (checkpointer->cpu_count != tracker->state.cpus.count)
			checkpointer->first_tasks =
				hash_first_tasks(set, tracker->state.cpus.count);
		checkpointer->cpu_count = tracker->state.cpus.count;
	}
	text_varint(out, bases);
	text_varint(out, checkpointer->cpu_count);
	text_varint(out, checkpointer->first_tasks);
}

/* Keeps fewer the further back they lie. A late event then costs about as much as it is late. */
static void add_link(struct tree *tree, struct checkpoint_link link)
{
	size_t kept = 0;

	*ARRAY_ADD(&tree->checkpoints) = link;

	struct checkpoint_link *links = tree->checkpoints.items;

	for (size_t i = 0; i < tree->checkpoints.count; i++) {
		const uint64_t before = kept ? links[kept - 1].events : 0;

		if (i + 1 == tree->checkpoints.count ||
		    links[i + 1].events - before > link.events - links[i + 1].events)
			links[kept++] = links[i];
	}
	tree->checkpoints.count = kept;
}

void checkpointer_write(struct checkpointer *checkpointer, struct tree *tree,
			const struct tracker *tracker, const struct merge_place *place)
{
	const bool follows_damage = checkpointer->follows_damage || place->meets_damage;
	struct store *store = &tree->file->store;
	struct text record = { 0 };

	text_char(&record, RECORD_PLAIN);
	spine_encode(&tree->spine, &tree->progress, &record);
	text_varint(&record, tree->node_bytes);
	text_signed_varint(&record, place->next_time);
	text_varint(&record, (follows_damage ? CHECKPOINT_FOLLOWS_DAMAGE : 0) |
				     (checkpointer->follows_entry ? CHECKPOINT_FOLLOWS_ENTRY : 0));
	put_premises(checkpointer, tree, tracker, place, &record);

	const size_t tables_at = record.length;

	text_append(&record, place->streams.data, place->streams.length);
	running_totals_save(tracker->reporter, &tracker->state, &record);
	checkpointer->last_bytes = record.length + tree->root.size;
	record_pack(&record, tables_at);
	add_link(tree, (struct checkpoint_link){ store->put(store, record.data, record.length),
						 tree->progress.events });
	text_free(&record);
}

struct build_checkpoint *checkpoint_read(const struct tree *tree, const struct trace_set *set,
					 struct store_key key)
{
	struct block *bytes = record_unpack(tree->file->store.get(&tree->file->store, key));

	if (!bytes)
		return NULL;

	struct build_checkpoint *checkpoint = xcalloc(1, sizeof(*checkpoint));
	struct reader in = reader_of(bytes->data, bytes->size, false);

	checkpoint->bytes = bytes;
	reader_u8(&in);
	spine_decode(&checkpoint->spine, &checkpoint->progress, &in);
	checkpoint->node_bytes = reader_varint(&in);
	checkpoint->next_time = reader_signed_varint(&in);

	const uint64_t flags = reader_varint(&in);

	checkpoint->follows_damage = flags & CHECKPOINT_FOLLOWS_DAMAGE;
	checkpoint->follows_entry = flags & CHECKPOINT_FOLLOWS_ENTRY;
	checkpoint->bases = reader_varint(&in);
	checkpoint->cpu_count = reader_varint(&in);
	checkpoint->first_tasks = reader_varint(&in);
	checkpoint->marks = read_marks(tree, set, &in);
	checkpoint->totals = in;
	if (!in.failed && checkpoint->spine.slices)
		return checkpoint;
	checkpoint_free(checkpoint);
	return NULL;
}

void checkpoint_free(struct build_checkpoint *checkpoint)
{
	if (!checkpoint)
		return;
	block_unref(checkpoint->bytes);
	free(checkpoint->marks);
	free(checkpoint);
}

/* Whether @event, which its stream did not have then, can come after @checkpoint. */
static bool comes_later(const struct build_checkpoint *checkpoint, const struct event *event)
{
	/* No slice may end between an entry and an exit that follows it at once. */
	if (checkpoint->follows_entry && event->kind == EVENT_EXIT &&
	    event->time <= checkpoint->next_time)
		return false;
	return event->time > checkpoint->progress.reach;
}

static bool streams_hold(const struct build_checkpoint *checkpoint, const struct trace_set *set)
{
	struct merger merger;
	bool holds = true;

	merger_init_idle(&merger, set);
	for (uint32_t stream = 0; holds && stream < set->stream_count; stream++) {
		struct feed *feed = feed_open(set, stream, &merger.plan);
		const enum mark_outcome outcome =
			feed_go_to_mark(feed, NULL, checkpoint->marks[stream]);

		holds = outcome == MARK_AS_BEFORE ||
			(outcome == MARK_HAS_MORE && comes_later(checkpoint, feed->next));
		feed_close(feed);
	}
	merger_free(&merger);
	return holds;
}

bool checkpoint_holds(const struct build_checkpoint *checkpoint, const struct trace_set *set,
		      bool have_grown)
{
	/* How much damage takes with it depends on what comes after, and some is only a cut. */
	if (have_grown &&
	    (checkpoint->follows_damage ||
	     checkpoint->bases != hash_bases(set, checkpoint->marks, checkpoint->progress.reach) ||
	     checkpoint->first_tasks != hash_first_tasks(set, checkpoint->cpu_count)))
		return false;
	return streams_hold(checkpoint, set);
}
