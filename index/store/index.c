#include "index/store/index.h"

#include "index/store/decoder.h"
#include "index/decode/name_totals.h"
#include "index/store/tree.h"
#include "lib/bisect.h"
#include "lib/i18n.h"
#include "lib/lru.h"
#include "lib/number.h"
#include "lib/thread.h"

/* Nodes and slices share it. */
#define CACHE_BYTES (38 << 20)
#define FIRST_SLICES_KEPT 6
#define FIRST_BYTES_KEPT (11 << 20)
#define SLICE_KEY(number) (UINT64_C(1) << 63 | (number))

struct index {
	struct trace_set *set;
	struct tree *_Atomic tree;
	struct tree *damaged_tree; /* the loaders may still read their own records from it */
	pthread_mutex_t repair_lock;

	struct build build;
	pthread_t builder;
	bool has_builder;
	uint64_t offered_bytes; /* the builder's own */

	struct lru cache;
	pthread_mutex_t decoder_lock;
	struct decoder decoder;
	/* The slice that was evicted last. New memory costs more than filling it does. */
	struct cached_slice *_Atomic spare;
};

struct cached_node {
	struct lru_entry entry;
	struct node node;
};

struct cached_slice {
	struct lru_entry entry;
	struct slice slice;
	struct index *index;
};

static void free_cached_slice(struct cached_slice *cached)
{
	if (cached)
		slice_free(&cached->slice);
	free(cached);
}

static void destroy_slice(struct lru_entry *entry)
{
	struct cached_slice *cached = CONTAINER_OF(entry, struct cached_slice, entry);

	slice_clear(&cached->slice);
	free_cached_slice(atomic_exchange(&cached->index->spare, cached));
}

/* An empty slice, which may have room already. */
static struct slice take_spare(struct index *index)
{
	struct cached_slice *spare = atomic_exchange(&index->spare, NULL);
	const struct slice slice = spare ? spare->slice : (struct slice){ 0 };

	free(spare);
	return slice;
}

/* Takes @slice over and leaves it empty. The result is held. */
static const struct slice *cache_slice(struct index *index, uint64_t number, struct slice *slice)
{
	struct cached_slice *cached = xmalloc(sizeof(*cached));

	*cached = (struct cached_slice){ .entry = { .key = SLICE_KEY(number),
						    .bytes = sizeof(*cached) + slice_bytes(slice),
						    .destroy = destroy_slice },
					 .slice = *slice,
					 .index = index };
	*slice = (struct slice){ 0 };
	return &CONTAINER_OF(lru_add(&index->cache, &cached->entry), struct cached_slice, entry)
			->slice;
}

static void keep_first_slices(struct build *build, uint64_t number, struct slice *slice)
{
	struct index *index = CONTAINER_OF(build, struct index, build);

	index->offered_bytes += slice_bytes(slice);
	if (number < FIRST_SLICES_KEPT && index->offered_bytes <= FIRST_BYTES_KEPT)
		index_release_slice(index, cache_slice(index, number, slice));
}

static void *run_builder(void *build)
{
	build_run(build);
	return NULL;
}

struct index *index_open(struct trace_set *set, const struct index_options *options)
{
	struct index *index = xcalloc(1, sizeof(*index));
	char *name = tree_file_name(set);

	index->set = set;
	index->build = (struct build){
		.set = set,
		.identity = tree_identity(set),
		.first_problem = set->catalog->problem_count,
		.publish = true,
		.options = *options,
		.offer = options->shows_start ? keep_first_slices : NULL,
	};
	pthread_mutex_init(&index->repair_lock, NULL);
	pthread_mutex_init(&index->decoder_lock, NULL);
	lru_init(&index->cache, CACHE_BYTES);
	decoder_init_urgent(&index->decoder, index);
	index->tree = options->rebuild ? NULL : tree_load(set, name, index->build.identity);
	if (!index->tree && !options->only_cached) {
		index->tree = index->build.tree = tree_new(index_file_create(name), 0);
		for (uint32_t i = 0; i < set->count; i++)
			set->members[i].trace->store = &index->build.tree->file->store;
		index->builder = thread_start(run_builder, &index->build);
		index->has_builder = true;
	}
	free(name);
	if (index->tree)
		return index;
	index_close(index);
	return NULL;
}

void index_close(struct index *index)
{
	if (!index)
		return;
	index->build.abandoned = true;
	if (index->has_builder)
		pthread_join(index->builder, NULL);
	decoder_free(&index->decoder);
	lru_free(&index->cache);
	free_cached_slice(index->spare);
	for (uint32_t i = 0; i < index->set->count; i++)
		index->set->members[i].trace->store = NULL;
	tree_free(index->tree);
	tree_free(index->damaged_tree);
	pthread_mutex_destroy(&index->repair_lock);
	pthread_mutex_destroy(&index->decoder_lock);
	free(index);
}

/*
 * A record of @tree failed its check in the middle of a query. A new first pass yields the same
 * nodes, so the query can go on with those. The damaged file is already gone from the cache.
 */
static void repair(struct index *index, struct tree *tree)
{
	if (!tree->loaded)
		fatal(_("the index cannot be read back; is the disk that holds the cache "
			"failing?"));
	pthread_mutex_lock(&index->repair_lock);
	if (index->tree == tree) {
		struct build build = { .set = index->set,
				       .tree = tree_new(index_file_create(NULL), 1) };

		index_file_discard(tree->file);
		build_run(&build);
		if (build.tree->progress.slices != tree->progress.slices ||
		    build.tree->progress.events != tree->progress.events)
			fatal(_("the index was damaged and the trace has changed; open it again"));
		index->damaged_tree = tree;
		index->tree = build.tree;
	}
	pthread_mutex_unlock(&index->repair_lock);
}

const struct trace_set *index_set(const struct index *index)
{
	return index->set;
}

void index_notify(struct index *index)
{
	if (index->build.options.notify)
		index->build.options.notify(index->build.options.context);
}

struct index_progress index_wait(struct index *index, uint64_t slices, uint32_t milliseconds)
{
	struct tree *tree = index->tree;
	const int64_t end = milliseconds ? monotonic_now() + (int64_t)milliseconds * 1000000 : 0;
	const struct timespec deadline = { end / NANOSECONDS_PER_SECOND,
					   end % NANOSECONDS_PER_SECOND };

	pthread_mutex_lock(&tree->lock);
	while (milliseconds && !tree->progress.complete && tree->progress.slices <= slices) {
		if (pthread_cond_timedwait(&tree->grown, &tree->lock, &deadline))
			break;
	}

	const struct index_progress progress = tree->progress;

	pthread_mutex_unlock(&tree->lock);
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
	struct tree *tree = index->tree;

	return index_file_size(tree->file);
}

void index_report(struct index *index, struct report *report)
{
	for (;;) {
		struct tree *tree = index->tree;
		struct block *block = tree->file->store.get(&tree->file->store, tree->report);
		struct reader in =
			reader_of(block ? block->data : NULL, block ? block->size : 0, false);
		const bool sound = report_decode(report, index->set->catalog, &in);

		block_unref(block);
		if (sound)
			return;
		report_free(report);
		repair(index, tree);
	}
}

static void destroy_node(struct lru_entry *entry)
{
	struct cached_node *cached = CONTAINER_OF(entry, struct cached_node, entry);

	node_free(&cached->node);
	free(cached);
}

static const struct node *load_node(struct index *index, struct tree *tree, uint32_t level,
				    uint64_t number);

/* Finds the node's link, in the spine or in its parent. */
static bool find_link(struct index *index, struct tree *tree, uint32_t level, uint64_t number,
		      struct node_link *link)
{
	pthread_mutex_lock(&tree->lock);

	const uint64_t count =
		level < NODE_LEVELS ? tree->spine.slices >> level * NODE_FANOUT_BITS : 0;
	const bool in_spine = number < count && number / NODE_FANOUT == count / NODE_FANOUT;

	if (in_spine)
		*link = tree->spine.links[level][number % NODE_FANOUT];
	pthread_mutex_unlock(&tree->lock);
	if (in_spine || number >= count)
		return in_spine;

	const struct node *parent = load_node(index, tree, level + 1, number / NODE_FANOUT);

	if (!parent)
		return false;
	*link = parent->children[number % NODE_FANOUT];
	index_release_node(index, parent);
	return true;
}

/* NULL if the file is damaged. */
static const struct node *load_node(struct index *index, struct tree *tree, uint32_t level,
				    uint64_t number)
{
	const uint64_t key = number << 5 | level << 1 | tree->generation;
	struct lru_entry *entry = lru_find(&index->cache, key);
	struct node_link link;

	if (entry)
		return &CONTAINER_OF(entry, struct cached_node, entry)->node;
	if (!find_link(index, tree, level, number, &link))
		return NULL;

	struct block *block = tree->file->store.get(&tree->file->store, link.key);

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

const struct node *index_node(struct index *index, uint32_t level, uint64_t number)
{
	for (;;) {
		struct tree *tree = index->tree;
		const struct node *node = load_node(index, tree, level, number);

		if (node)
			return node;
		repair(index, tree);
	}
}

void index_release_node(struct index *index, const struct node *node)
{
	lru_release(&index->cache, &CONTAINER_OF(node, struct cached_node, node)->entry);
}

const struct slice *index_slice_at_hand(struct index *index, uint64_t number)
{
	struct lru_entry *entry = lru_find(&index->cache, SLICE_KEY(number));

	return entry ? &CONTAINER_OF(entry, struct cached_slice, entry)->slice : NULL;
}

const struct slice *index_slice(struct index *index, uint64_t number)
{
	const struct slice *slice = index_slice_at_hand(index, number);

	if (slice)
		return slice;

	struct slice decoded = take_spare(index);

	pthread_mutex_lock(&index->decoder_lock);
	decoder_read(&index->decoder, number, &decoded);
	pthread_mutex_unlock(&index->decoder_lock);
	return cache_slice(index, number, &decoded);
}

void index_release_slice(struct index *index, const struct slice *slice)
{
	if (slice)
		lru_release(&index->cache, &CONTAINER_OF(slice, struct cached_slice, slice)->entry);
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

static enum walk_step append_summary(void *summary, const struct visit *visit)
{
	summary_append(summary, visit_whole(visit));
	return WALK_OVER;
}

void index_summarize(struct index *index, uint64_t from, uint64_t to, struct summary *summary)
{
	index_walk(index, from, to, false, append_summary, summary);
}
