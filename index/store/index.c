#include "index/store/index.h"

#include "index/store/private.h"
#include "index/store/resume.h"
#include "lib/restart.h"

/* Nodes and slices share it. */
#define CACHE_BYTES (38 << 20)
#define FIRST_SLICES_KEPT 6
#define FIRST_BYTES_KEPT (11 << 20)
#define SLICE_KEY(number) (UINT64_C(1) << 63 | (number))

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

static bool keep_first_slices(struct build *build, uint64_t number, struct slice *slice)
{
	struct index *index = CONTAINER_OF(build, struct index, build);

	index->offered_bytes += slice_bytes(slice);
	if (number >= FIRST_SLICES_KEPT || index->offered_bytes > FIRST_BYTES_KEPT)
		return false;
	index_release_slice(index, cache_slice(index, number, slice));
	return true;
}

/* The file of the earlier index if that has a root; or NULL. */
static struct index_file *share_earlier_file(const struct build *build, struct store_key *root)
{
	const struct index *earlier = build->options.earlier;

	if (!earlier || earlier->build.identity != build->identity)
		return NULL;
	pthread_mutex_lock(&earlier->tree->lock);
	*root = earlier->tree->root;
	pthread_mutex_unlock(&earlier->tree->lock);
	return root->size ? index_file_share(earlier->tree->file) : NULL;
}

/* Gives @index a tree that is complete, or one to go on with, if there is any. */
static struct error *load_tree(struct index *index, const char *name)
{
	struct build *build = &index->build;
	struct store_key key;
	struct index_file *shared = share_earlier_file(build, &key);
	struct index_file *file = shared ? shared : index_file_open(name, build->identity, &key);

	if (!file)
		return NULL;

	struct tree *tree = tree_new(file);
	struct error *error = NULL;
	struct root root;
	bool is_of_use = root_read(&root, tree, index->set, key);

	if (is_of_use && root.is_complete && root.edition == tree_edition(index->set)) {
		is_of_use = root_load_whole(&root, tree, index->set);
	} else if (is_of_use) {
		error = build->options.only_cached ? NULL : tree_resume(tree, &root, build);
		is_of_use = build->resumed;
	}
	block_unref(root.bytes);
	if (is_of_use && shared)
		index->shared_slices = tree->progress.slices;
	if (is_of_use)
		index->tree = tree;
	else
		tree_free(tree);
	return error;
}

static void create_tree(struct index *index, const char *name)
{
	struct trace_set *set = index->set;

	index->tree = tree_new(index_file_create(name));
	index->tree->progress.preparing = set->needs_preparing;
	index_file_claim(index->tree->file);
	for (uint32_t i = 0; i < set->count; i++)
		set->members[i].trace->store = &index->tree->file->store;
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
		.job.run = build_run,
		.options = *options,
		.offer = options->shows_start ? keep_first_slices : NULL,
	};
	pthread_mutex_init(&index->decoder_lock, NULL);
	lru_init(&index->cache, CACHE_BYTES);
	decoder_init_urgent(&index->decoder, index);

	struct error *error = options->rebuild || restart_is_second_run(&(uint64_t){ 0 })
				      ? NULL
				      : load_tree(index, name);

	if (error && !options->failure)
		fatal(error->message);
	if (error)
		*options->failure = error;
	else if (!index->tree && !options->only_cached)
		create_tree(index, name);
	if (index->tree && !index->tree->progress.complete) {
		index->build.tree = index->tree;
		job_start(&index->build.job);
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
	job_cancel(&index->build.job);
	if (index->build.tree)
		build_release(&index->build);
	decoder_free(&index->decoder);
	lru_free(&index->cache);
	free_cached_slice(index->spare);
	for (uint32_t i = 0; i < index->set->count; i++)
		index->set->members[i].trace->store = NULL;
	tree_free(index->tree);
	pthread_mutex_destroy(&index->decoder_lock);
	free(index);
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
