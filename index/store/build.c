/*
 * The first pass: turns slices into nodes, and gathers the report on the way.
 *
 * It goes in rounds, which two threads take in turn: one merges its round while the other tracks
 * its own. So events are tracked on the core that made them.
 */
#include <time.h>

#include "index/decode/running_totals.h"
#include "index/store/checkpoint.h"
#include "index/store/packing.h"
#include "index/store/root.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/restart.h"

/* File times come from a clock that ticks at least this often. */
#define FILE_CLOCK_TICK (10 * 1000 * 1000)
#define COARSE_FILE_CLOCK_TICK (2 * NANOSECONDS_PER_SECOND)

#define ROUND_SLICES 16 /* of the least size; one slice may grow to that too */
#define ROUND_BYTES (8 << 20)
#define ROUNDS_AT_ONCE 2
/* Slices grow until their nodes are a small part of them. Tests ask for tiny ones, to get many. */
#define TRACE_BYTES_PER_NODE_BYTE 80
#define RECORD_HEADER_BYTES 16
#define LEAST_EVENTS_TO_GROW 1024

struct round {
	struct slice slices[ROUND_SLICES];
	struct node_draft nodes[ROUND_SLICES];
	size_t count;
	struct merge_place checkpoint; /* before its first slice, if one is due there */
	size_t slice_events; /* follows from the round that was here before, so on any machine alike
			      */
};

struct builder {
	struct build *build;
	struct pass pass;
	struct round rounds[ROUNDS_AT_ONCE];
	uint32_t threads;
	bool is_trustworthy; /* it can be kept */
	struct checkpointer checkpointer;
	struct job odd_rounds;
	_Atomic uint64_t merged;  /* how many rounds have been merged */
	pthread_mutex_t tracking; /* over the tracker and all below */
	struct spine spine;
	struct node nodes[NODE_LEVELS][NODE_FANOUT]; /* those of the spine */
	struct node_run past;			     /* the same in order; it serves the tracker */
	int64_t start;
	struct node_link end;
	struct text bytes;
};

/*
 * A file that is rewritten within one tick of its last change keeps its times, and its index would
 * then pass for valid. So let that tick go by before reading. Returns false if it is too long.
 */
static bool outwait_last_change(struct inputs *inputs)
{
	const int64_t changed = inputs_last_change(inputs);
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	const int64_t age = now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec - changed;

	if (age >= 0 && age < FILE_CLOCK_TICK)
		nanosleep(&(struct timespec){ .tv_nsec = FILE_CLOCK_TICK - age }, NULL);
	return changed % NANOSECONDS_PER_SECOND || age < 0 || age >= COARSE_FILE_CLOCK_TICK;
}

/* Stores the builder's plain `bytes`. */
static struct store_key put_record(struct builder *builder, size_t tables_at)
{
	struct store *store = &builder->build->tree->file->store;

	record_pack(&builder->bytes, tables_at);

	const struct store_key key = store->put(store, builder->bytes.data, builder->bytes.length);

	builder->build->tree->node_bytes += key.size;
	builder->bytes.length = 0;
	return key;
}

/* Adds the node in the builder's `bytes` to the spine. */
static void write_node(struct builder *builder, uint32_t level, size_t tables_at)
{
	const uint32_t place = spine_count(&builder->spine, level);
	struct node *node = &builder->nodes[level][place];
	struct block *bytes = block_new(builder->bytes.length);

	memcpy(bytes->data, builder->bytes.data, bytes->size);
	node_open(node, level, builder->build->set, bytes);
	*ARRAY_ADD(&builder->past.nodes) = node;
	builder->spine.links[level][place] = builder->end;
	builder->spine.links[level][place].key = put_record(builder, tables_at);
}

/* Replaces the nodes of the full @level with their parent. */
static void write_parent(struct builder *builder, uint32_t level)
{
	struct node_run children = { 0 };

	for (size_t i = 0; i < NODE_FANOUT; i++)
		*ARRAY_ADD(&children.nodes) = &builder->nodes[level][i];

	const size_t tables_at =
		node_run_encode(&children, builder->spine.links[level], &builder->bytes);

	node_run_free(&children);
	for (size_t i = 0; i < NODE_FANOUT; i++)
		node_free(&builder->nodes[level][i]);
	builder->past.nodes.count -= NODE_FANOUT;
	write_node(builder, level + 1, tables_at);
}

/* Returns how many levels of the spine changed. Adds the plain size of the node to @node_bytes. */
static uint32_t add_slice(struct builder *builder, const struct node_draft *node,
			  uint64_t *node_bytes)
{
	struct trace_state *state = &builder->pass.tracker.state;
	const size_t tables_at = node_encode(node, &builder->bytes);
	uint32_t level = 0;

	*node_bytes += builder->bytes.length;
	builder->end.events += node->summary.events;
	builder->end.frames += node->summary.frames;
	builder->end.reach = MAX(builder->end.reach, node->summary.end_time);
	write_node(builder, 0, tables_at);
	for (; spine_count(&builder->spine, level) == NODE_FANOUT - 1; level++)
		write_parent(builder, level);
	builder->spine.slices++;
	if (trace_state_is_crowded(state, node->summary.tasks.count))
		trace_state_forget(state);
	return level + 1;
}

static void free_nodes(struct builder *builder)
{
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		for (uint32_t i = 0; i < spine_count(&builder->spine, level); i++)
			node_free(&builder->nodes[level][i]);
	}
	node_run_free(&builder->past);
}

static void announce(const struct builder *builder, uint32_t levels, uint64_t bytes_done)
{
	struct tree *tree = builder->build->tree;
	const double share = (double)bytes_done / (double)MAX(builder->build->set->stream_bytes, 1);

	pthread_mutex_lock(&tree->lock);
	memcpy(tree->spine.links, builder->spine.links, levels * sizeof(tree->spine.links[0]));
	tree->spine.slices = builder->spine.slices;
	tree->progress = (struct index_progress){
		.slices = builder->spine.slices,
		.events = builder->end.events,
		.frames = builder->end.frames,
		.start = builder->start,
		.reach = builder->end.reach,
		.percent = (uint32_t)MIN(share * 100, 99),
	};
	pthread_mutex_unlock(&tree->lock);
	/* Whoever waits for more has enough to do with this many. */
	if (builder->spine.slices < NODE_FANOUT || levels > 1)
		pthread_cond_broadcast(&tree->grown);
}

static void notify(const struct build *build)
{
	if (build->options.notify)
		build->options.notify(build->options.context);
}

static void end_open_calls(struct builder *builder, struct call_walker *walker)
{
	struct summary whole = { 0 };

	node_run_begin(&builder->past, &whole);
	for (const struct task_summary *task;
	     (task = node_run_next_task(&builder->past, &whole));) {
		call_walker_finish_task(walker, INT64_MAX, &whole, task->task);
		summary_drop_tasks(&whole);
	}
	summary_free(&whole);
}

static void finish(struct builder *builder, struct reporter *reporter)
{
	struct build *build = builder->build;
	struct tree *tree = build->tree;

	end_open_calls(builder, &reporter->walker);
	text_char(&builder->bytes, RECORD_PLAIN);
	report_encode(&reporter->report, &builder->bytes);
	report_free(&reporter->report);
	tree->report = put_record(builder, 1);

	const bool kept = builder->is_trustworthy && root_write(build, true);

	build_release(build);
	pthread_mutex_lock(&tree->lock);
	tree->kept = kept;
	tree->progress.complete = true;
	tree->progress.percent = 100;
	pthread_cond_broadcast(&tree->grown);
	pthread_mutex_unlock(&tree->lock);
	notify(build);
}

/* The first rounds are short, since the first screen waits for them. */
static void merge_round(struct builder *builder, struct round *round, uint64_t number)
{
	const size_t wanted = (size_t)builder->pass.base_events * MIN(number / 2 + 1, ROUND_SLICES);
	size_t events = 0, bytes = 0;

	checkpointer_mark(&builder->checkpointer, builder->build->tree, &builder->pass,
			  &round->checkpoint);
	for (round->count = 0;
	     round->count < ROUND_SLICES && events < wanted && bytes < ROUND_BYTES;
	     round->count++) {
		struct slice *slice = &round->slices[round->count];

		if (builder->build->job.cancelled ||
		    !pass_merge(&builder->pass, round->slice_events, slice,
				&round->nodes[round->count].extents))
			break;
		events += slice->events.count;
		bytes += slice->blocks.bytes;
	}
	builder->checkpointer.merged += events;
}

/* Roughly, from a sample. */
static size_t bytes_in_trace(const struct slice *slice)
{
	size_t bytes = slice->events.count * RECORD_HEADER_BYTES;

	for (size_t at = 0; at < slice->events.count; at += 64)
		bytes += (size_t)slice->events.items[at].size * 64;
	return bytes;
}

static void empty_round(struct round *round)
{
	for (size_t i = 0; i < ROUND_SLICES; i++) {
		slice_free(&round->slices[i]);
		node_draft_free(&round->nodes[i]);
	}
	text_free(&round->checkpoint.streams);
}

static void give_stream_ids(const struct tree *tree, struct extent_list *list)
{
	for (size_t i = 0; i < list->extents.count; i++)
		list->extents.items[i].stream = tree_stream_id(tree, list->extents.items[i].stream);
}

static void track_round(struct builder *builder, struct round *round)
{
	const size_t base = builder->pass.base_events;
	uint64_t node_bytes = 0, trace_bytes = 1;

	if (round->checkpoint.streams.length && builder->is_trustworthy) {
		checkpointer_write(&builder->checkpointer, builder->build->tree,
				   &builder->pass.tracker, &round->checkpoint);
		root_write(builder->build, false);
	}
	for (size_t i = 0; i < round->count; i++) {
		struct slice *slice = &round->slices[i];

		pass_track(&builder->pass, slice, &round->nodes[i].extents,
			   &round->nodes[i].summary);
		checkpointer_note(&builder->checkpointer, slice, &round->nodes[i].summary);
		give_stream_ids(builder->build->tree, &round->nodes[i].extents);
		if (!slice->first)
			builder->start = slice->events.items[0].time;
		trace_bytes += bytes_in_trace(slice);
		if (builder->build->offer)
			builder->build->offer(builder->build, builder->spine.slices, slice);
		announce(builder, add_slice(builder, &round->nodes[i], &node_bytes),
			 read_ahead_progress(builder->pass.merger.ahead));
		if (builder->spine.slices == 1)
			notify(builder->build);
		slice_clear(slice);
	}

	const uint64_t fitting =
		round->slice_events * node_bytes * TRACE_BYTES_PER_NODE_BYTE / trace_bytes;
	const size_t events = MIN(fitting / base + 1, ROUND_SLICES) * base;

	if (base < LEAST_EVENTS_TO_GROW || events == round->slice_events)
		return;
	/* Otherwise each place would keep room for the largest slice that it ever had. */
	empty_round(round);
	round->slice_events = events;
}

/* Takes every so many rounds from @number on, until one is empty. */
static void take_rounds(struct builder *builder, uint64_t number)
{
	struct read_ahead *ahead = builder->pass.merger.ahead;

	for (bool more = true; more; number += builder->threads) {
		struct round *round = &builder->rounds[number % ROUNDS_AT_ONCE];

		read_ahead_help(ahead, &builder->merged, number);
		merge_round(builder, round, number);
		/* Taken before the next round can start, so that rounds are tracked in order. */
		pthread_mutex_lock(&builder->tracking);
		builder->merged = number + 1;
		read_ahead_nudge(ahead);
		more = round->count;
		track_round(builder, round);
		pthread_mutex_unlock(&builder->tracking);
	}
}

static void take_odd_rounds(struct job *job)
{
	take_rounds(CONTAINER_OF(job, struct builder, odd_rounds), 1);
}

static void run_rounds(struct builder *builder)
{
	pthread_mutex_init(&builder->tracking, NULL);
	builder->threads = MIN(pool_width(), ROUNDS_AT_ONCE);
	for (size_t i = 0; i < ROUNDS_AT_ONCE; i++)
		builder->rounds[i].slice_events = builder->pass.base_events;
	builder->odd_rounds.run = take_odd_rounds;
	if (builder->threads > 1)
		job_start(&builder->odd_rounds);
	take_rounds(builder, 0);
	job_finish(&builder->odd_rounds);
	for (size_t i = 0; i < ROUNDS_AT_ONCE; i++)
		empty_round(&builder->rounds[i]);
	pthread_mutex_destroy(&builder->tracking);
}

/* Returns false if some events were left out, so that the index must not be kept. */
static bool prepare_traces(struct build *build)
{
	const bool whole = trace_set_prepare(build->set, &build->job);

	pthread_mutex_lock(&build->tree->lock);
	build->tree->progress.preparing = false;
	pthread_mutex_unlock(&build->tree->lock);
	return whole;
}

/* Reads back the nodes of the spine, the earliest first. Returns false if one is damaged. */
static bool load_nodes(struct builder *builder)
{
	struct store *store = &builder->build->tree->file->store;

	for (uint32_t level = NODE_LEVELS; level--;) {
		for (uint32_t i = 0; i < spine_count(&builder->spine, level); i++) {
			const struct node_link link = builder->spine.links[level][i];
			struct block *bytes = record_unpack(store->get(store, link.key));
			struct node *node = &builder->nodes[level][i];

			if (!bytes || !node_open(node, level, builder->build->set, bytes))
				return false;
			*ARRAY_ADD(&builder->past.nodes) = node;
			builder->end = link;
		}
	}
	return true;
}

static void start_at(struct builder *builder, struct reporter *reporter,
		     struct build_checkpoint *from)
{
	const struct trace_set *set = builder->build->set;
	struct trace_state *state = &builder->pass.tracker.state;

	if (!pass_start_marked(&builder->pass, set, pool_width() - 1, from->marks)) {
		catalog_damage(set->catalog, set->members[0].trace->path, OFFSET_NONE, "%s",
			       _("the trace shrank or changed while it was open; open it again"));
		builder->is_trustworthy = false;
	}
	builder->spine = from->spine;
	builder->start = from->progress.start;
	builder->checkpointer =
		(struct checkpointer){ .merged = from->progress.events,
				       .marked = from->progress.events,
				       .last_bytes =
					       from->bytes->size + builder->build->tree->root.size,
				       .follows_damage = from->follows_damage };

	const bool has_nodes = load_nodes(builder);

	node_run_restore(&builder->past, state);
	if (!has_nodes || !running_totals_load(reporter, state, &from->totals)) {
		index_file_discard(builder->build->tree->file);
		restart();
	}
}

void build_release(struct build *build)
{
	if (build->is_released)
		return;
	build->is_released = true;
	index_file_release(build->tree->file);
	checkpoint_free(build->resumed);
	build->resumed = NULL;
	text_free(&build->sample);
}

void build_run(struct job *job)
{
	struct build *build = CONTAINER_OF(job, struct build, job);
	const bool is_settled = outwait_last_change(&build->set->catalog->inputs);
	const bool trustworthy = (build->resumed || prepare_traces(build)) && is_settled;

	if (job->cancelled)
		return;

	struct builder *builder = xcalloc(1, sizeof(*builder));
	struct reporter reporter;

	builder->build = build;
	builder->end.reach = INT64_MIN;
	reporter_init(&reporter, build->set);
	builder->is_trustworthy = trustworthy;
	if (build->resumed)
		start_at(builder, &reporter, build->resumed);
	else
		pass_start(&builder->pass, build->set, pool_width() - 1);
	builder->pass.tracker.reporter = &reporter;
	node_run_serve(&builder->past, &builder->pass.tracker.state);
	run_rounds(builder);

	const bool ended = !merger_peek(&builder->pass.merger);

	pass_free(&builder->pass);
	if (ended)
		finish(builder, &reporter);
	reporter_free(&reporter);
	free_nodes(builder);
	text_free(&builder->bytes);
	free(builder);
}
