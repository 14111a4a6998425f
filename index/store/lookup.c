/* Reading an index's tree: progress, nodes, bisection and walks. Nothing here decodes events. */
#include "index/decode/name_totals.h"
#include "index/store/packing.h"
#include "index/store/private.h"
#include "lib/bisect.h"
#include "lib/clock.h"
#include "lib/restart.h"

struct cached_node {
	struct lru_entry entry;
	struct node node;
};

const struct trace_set *index_set(const struct index *index)
{
	return index->set;
}

uint64_t index_reused_events(const struct index *index)
{
	return index->tree->reused_events;
}

uint64_t index_shared_slices(const struct index *index, const struct index *earlier)
{
	return index->build.options.earlier == earlier ? index->shared_slices : 0;
}

void index_notify(struct index *index)
{
	if (index->build.options.notify)
		index->build.options.notify(index->build.options.context);
}

struct index_progress index_wait(struct index *index, uint64_t slices, uint32_t milliseconds)
{
	struct tree *tree = index->tree;
	const struct timespec deadline =
		milliseconds ? deadline_after(CLOCK_MONOTONIC, (int64_t)milliseconds * 1000000)
			     : (struct timespec){ 0 };

	pthread_mutex_lock(&tree->lock);
	while (milliseconds && !tree->progress.complete && tree->progress.slices <= slices) {
		if (pthread_cond_timedwait(&tree->grown, &tree->lock, &deadline))
			break;
	}

	struct index_progress progress = tree->progress;

	pthread_mutex_unlock(&tree->lock);
	if (progress.preparing)
		progress.percent = MIN(index->build.job.percent, 99);
	return progress;
}

struct index_progress index_progress(struct index *index)
{
	return index_wait(index, 0, 0);
}

char *index_path(struct index *index)
{
	struct tree *tree = index->tree;

	return index_progress(index).complete && tree->kept ? index_file_path(tree->file) : NULL;
}

uint64_t index_size(struct index *index)
{
	return index_file_size(index->tree->file);
}

static uint64_t node_key(uint32_t level, uint64_t number)
{
	return number << 4 | level;
}

static void destroy_node(struct lru_entry *entry)
{
	struct cached_node *cached = CONTAINER_OF(entry, struct cached_node, entry);

	node_free(&cached->node);
	free(cached);
}

static const struct node *load_node(struct index *index, uint32_t level, uint64_t number);

/* Finds the node's link, in the spine or in its parent. */
static bool find_link(struct index *index, uint32_t level, uint64_t number, struct node_link *link)
{
	struct tree *tree = index->tree;

	pthread_mutex_lock(&tree->lock);

	const uint64_t count =
		level < NODE_LEVELS ? tree->spine.slices >> level * NODE_FANOUT_BITS : 0;
	const bool in_spine = number < count && number / NODE_FANOUT == count / NODE_FANOUT;

	if (in_spine)
		*link = tree->spine.links[level][number % NODE_FANOUT];
	pthread_mutex_unlock(&tree->lock);
	if (in_spine || number >= count)
		return in_spine;

	const struct node *parent = load_node(index, level + 1, number / NODE_FANOUT);

	if (!parent)
		return false;
	*link = parent->children[number % NODE_FANOUT];
	index_release_node(index, parent);
	return true;
}

/* NULL if the file is damaged. */
static const struct node *load_node(struct index *index, uint32_t level, uint64_t number)
{
	const uint64_t key = node_key(level, number);
	struct lru_entry *entry = lru_find(&index->cache, key);
	struct node_link link;

	if (entry)
		return &CONTAINER_OF(entry, struct cached_node, entry)->node;
	if (!find_link(index, level, number, &link))
		return NULL;

	struct block *block =
		record_unpack(index->tree->file->store.get(&index->tree->file->store, link.key));

	if (!block)
		return NULL;

	struct cached_node *cached = xmalloc(sizeof(*cached));
	const struct summary *summary = &cached->node.summary;
	const bool sound = node_open(&cached->node, level, index->set, block) &&
			   summary->first + summary->events == link.events;

	cached->entry = (struct lru_entry){ .key = key,
					    .bytes = node_bytes(&cached->node),
					    .destroy = destroy_node };
	if (!sound) {
		destroy_node(&cached->entry);
		return NULL;
	}
	return &CONTAINER_OF(lru_add(&index->cache, &cached->entry), struct cached_node, entry)
			->node;
}

/* The second run of the program builds a new index, and goes on from where this one was. */
static _Noreturn void discard_and_restart(struct index *index)
{
	index_file_discard(index->tree->file);
	restart();
}

const struct node *index_node(struct index *index, uint32_t level, uint64_t number)
{
	const struct node *node = load_node(index, level, number);

	if (!node)
		discard_and_restart(index);
	return node;
}

static bool load_report(struct index *index, struct report *report)
{
	struct store *store = &index->tree->file->store;
	struct block *block = record_unpack(store->get(store, index->tree->report));
	struct reader in = reader_of(block ? block->data : NULL, block ? block->size : 0, false);
	const bool sound =
		reader_u8(&in) == RECORD_PLAIN && report_decode(report, index->set->catalog, &in);

	block_unref(block);
	return sound;
}

void index_report(struct index *index, struct report *report)
{
	if (!load_report(index, report))
		discard_and_restart(index);
}

bool index_is_sound(struct index *index)
{
	struct report report = { 0 };
	bool sound = load_report(index, &report);

	report_free(&report);
	for (uint64_t number = 0; sound && number < index_progress(index).slices; number++) {
		const struct node *node = load_node(index, 0, number);

		sound = node;
		if (node)
			index_release_node(index, node);
	}
	return sound;
}

void index_release_node(struct index *index, const struct node *node)
{
	lru_release(&index->cache, &CONTAINER_OF(node, struct cached_node, node)->entry);
}

void index_read_extents(const struct index *index, const struct node *node,
			struct extent_list *list)
{
	node_read_extents(node, list);
	for (size_t i = 0; i < list->extents.count; i++)
		list->extents.items[i].stream =
			tree_stream_of(index->tree, list->extents.items[i].stream);
}

void index_drop_node(struct index *index, uint64_t number)
{
	lru_drop(&index->cache, node_key(0, number));
}

uint64_t index_usual_slice_events(struct index *index)
{
	const struct index_progress progress = index_progress(index);

	return MAX(progress.events / MAX(progress.slices, 1), 1);
}

uint64_t index_slice_work(struct index *index, uint64_t number)
{
	const struct node *node = index_node(index, 0, number);
	const uint64_t work = node_work(node);

	index_release_node(index, node);
	return work;
}

/* The first of @count links that ends beyond @value, or @count. */
static uint32_t bisect_links(const struct node_link *links, uint32_t count, enum index_key key,
			     int64_t value)
{
	if (key == KEY_TIME)
		return (uint32_t)BISECT(at, count, links[at].reach < value);
	return (uint32_t)BISECT(at, count,
				(key == KEY_ORDINAL ? links[at].events : links[at].frames) <=
					(uint64_t)value);
}

uint64_t index_locate(struct index *index, enum index_key key, int64_t value)
{
	struct tree *tree = index->tree;
	uint64_t number = SLICE_NONE;
	uint32_t level = NODE_LEVELS;

	pthread_mutex_lock(&tree->lock);
	while (number == SLICE_NONE && level--) {
		const uint32_t count = spine_count(&tree->spine, level);
		const uint32_t at = bisect_links(tree->spine.links[level], count, key, value);

		if (at < count)
			number = (tree->spine.slices >> level * NODE_FANOUT_BITS) - count + at;
	}
	pthread_mutex_unlock(&tree->lock);
	for (; number != SLICE_NONE && level; level--) {
		const struct node *node = index_node(index, level, number);

		number = number * NODE_FANOUT +
			 bisect_links(node->children, NODE_FANOUT - 1, key, value);
		index_release_node(index, node);
	}
	return number;
}

struct walk {
	struct index *index;
	bool backward;
	walk_visitor *visitor;
	void *context;
	struct summary summary; /* lent to each visit; only its tasks and calls are its own */
};

static void lend_summary(struct summary *lent, const struct summary *own)
{
	const struct summary room = *lent;

	*lent = *own;
	lent->tasks = room.tasks;
	lent->closed = room.closed;
	lent->opened = room.opened;
	lent->tasks.count = 0;
}

static uint64_t walk_node(struct walk *walk, uint32_t level, uint64_t number)
{
	const struct node *node = index_node(walk->index, level, number);
	const struct visit visit = { node, &walk->summary, number << level * NODE_FANOUT_BITS,
				     UINT64_C(1) << level * NODE_FANOUT_BITS, !level };

	lend_summary(&walk->summary, &node->summary);

	const enum walk_step step = walk->visitor(walk->context, &visit);
	uint64_t stop = step == WALK_STOP ? visit.slice : SLICE_NONE;

	index_release_node(walk->index, node);
	for (uint32_t i = 0; step == WALK_INTO && level && i < NODE_FANOUT && stop == SLICE_NONE;
	     i++)
		stop = walk_node(walk, level - 1,
				 number * NODE_FANOUT + (walk->backward ? NODE_FANOUT - 1 - i : i));
	return stop;
}

uint64_t index_walk(struct index *index, uint64_t from, uint64_t to, bool backward,
		    walk_visitor *visitor, void *context)
{
	struct walk walk = {
		.index = index, .backward = backward, .visitor = visitor, .context = context
	};
	uint64_t stop = SLICE_NONE;

	while (from < to && stop == SLICE_NONE) {
		const uint64_t edge = backward ? to : from;
		uint32_t level = 0;
		uint64_t span = 1;

		for (; edge % (span * NODE_FANOUT) == 0 && span * NODE_FANOUT <= to - from; level++)
			span *= NODE_FANOUT;
		stop = walk_node(&walk, level, edge / span - backward);
		if (backward)
			to -= span;
		else
			from += span;
	}
	walk.summary.cpus.items = NULL;
	summary_free(&walk.summary);
	return stop;
}

struct holding {
	struct index *index;
	struct node_run *run;
};

static enum walk_step hold_node(void *context, const struct visit *visit)
{
	const struct holding *holding = context;
	const uint32_t bits = (uint32_t)__builtin_ctzll(visit->slices);

	*ARRAY_ADD(&holding->run->nodes) =
		index_node(holding->index, bits / NODE_FANOUT_BITS, visit->slice >> bits);
	return WALK_OVER;
}

void index_hold_run(struct index *index, uint64_t from, uint64_t to, struct node_run *run)
{
	/* The old ones are released last, since most are wanted again and may exceed the cache. */
	struct node_run old = { .nodes = run->nodes };

	memset(&run->nodes, 0, sizeof(run->nodes));
	index_walk(index, from, to, false, hold_node, &(struct holding){ index, run });
	index_release_run(index, &old);
}

void index_release_run(struct index *index, struct node_run *run)
{
	for (size_t i = 0; i < run->nodes.count; i++)
		index_release_node(index, run->nodes.items[i]);
	node_run_free(run);
}
