/* The first pass: turns slices into nodes, and gathers the report on the way. */
#include <time.h>

#include "index/pass.h"
#include "index/report.h"
#include "index/tree.h"
#include "lib/number.h"
#include "lib/thread.h"

/* File times come from a clock that ticks at least this often. */
#define FILE_CLOCK_TICK (10 * 1000 * 1000)
#define COARSE_FILE_CLOCK_TICK (2 * NANOSECONDS_PER_SECOND)

struct builder {
	struct build *build;
	struct spine spine;
	struct summary edge[NODE_LEVELS]; /* of each level's nodes in the spine */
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

static struct node_link write_node(struct builder *builder, const struct node_draft *node,
				   uint32_t level)
{
	struct store *store = &builder->build->tree->file->store;
	struct node_link link = builder->end;

	builder->bytes.length = 0;
	node_encode(node, level, &builder->bytes);
	link.key = store->put(store, builder->bytes.data, builder->bytes.length);
	return link;
}

/* Returns how many levels of the spine changed. */
static uint32_t add_slice(struct builder *builder, const struct node_draft *node)
{
	struct spine *spine = &builder->spine;
	uint32_t level = 0;

	builder->end.events += node->summary.events;
	builder->end.frames += node->summary.frames;
	builder->end.reach = MAX(builder->end.reach, node->summary.end_time);
	spine->links[0][spine_count(spine, 0)] = write_node(builder, node, 0);
	summary_append(&builder->edge[0], &node->summary);
	for (; spine_count(spine, level) == NODE_FANOUT - 1; level++) {
		struct node_draft parent = { .summary = builder->edge[level] };

		memcpy(parent.children, spine->links[level], sizeof(parent.children));
		spine->links[level + 1][spine_count(spine, level + 1)] =
			write_node(builder, &parent, level + 1);
		summary_append(&builder->edge[level + 1], &parent.summary);
		summary_clear(&builder->edge[level]);
	}
	spine->slices++;
	return level + 1;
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

static void finish(struct builder *builder, struct reporter *reporter, bool trustworthy)
{
	struct build *build = builder->build;
	struct tree *tree = build->tree;
	struct summary whole = { 0 };

	for (uint32_t level = NODE_LEVELS; level--;)
		summary_append(&whole, &builder->edge[level]);
	call_walker_finish(&reporter->walker, INT64_MAX, &whole);
	summary_free(&whole);
	builder->bytes.length = 0;
	report_encode(&reporter->report, &builder->bytes);
	tree->report = tree->file->store.put(&tree->file->store, builder->bytes.data,
					     builder->bytes.length);

	const bool kept = build->publish && trustworthy &&
			  !inputs_changed(&build->set->catalog->inputs) &&
			  tree_publish(tree, build->set, build->identity, build->first_problem);

	pthread_mutex_lock(&tree->lock);
	tree->kept = kept;
	tree->progress.complete = true;
	tree->progress.percent = 100;
	pthread_cond_broadcast(&tree->grown);
	pthread_mutex_unlock(&tree->lock);
	notify(build);
}

void build_run(struct build *build)
{
	const bool trustworthy = outwait_last_change(&build->set->catalog->inputs);
	struct builder *builder = xcalloc(1, sizeof(*builder));
	struct slice slice = { 0 };
	struct node_draft node = { 0 };
	struct reporter reporter;
	struct pass pass;

	builder->build = build;
	builder->end.reach = INT64_MIN;
	reporter_init(&reporter, build->set);
	pass_start(&pass, build->set, thread_count() - 1);
	pass.tracker.reporter = &reporter;
	while (!build->abandoned && pass_next(&pass, &slice, &node)) {
		if (!slice.first)
			builder->start = slice.events.items[0].time;
		announce(builder, add_slice(builder, &node),
			 read_ahead_progress(pass.merger.ahead));
		if (builder->spine.slices == 1)
			notify(build);
	}

	const bool ended = !merger_peek(&pass.merger);

	pass_free(&pass);
	if (ended)
		finish(builder, &reporter, trustworthy);
	reporter_free(&reporter);
	slice_free(&slice);
	node_draft_free(&node);
	for (uint32_t level = 0; level < NODE_LEVELS; level++)
		summary_free(&builder->edge[level]);
	text_free(&builder->bytes);
	free(builder);
}
