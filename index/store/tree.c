/*
 * The root record, all varints except for checksums:
 *
 *   the hash of the wording of messages, or 0 if the pass found no problems
 *   slices, events, frames, start, reach
 *   for each level, the links of the nodes that have no parent
 *   the key of the report
 *   the sized catalog, then each trace's sized state
 */
#include "index/store/tree.h"

#include <inttypes.h>
#include <locale.h>
#include <xxhash.h>

#include "index/decode/merge.h"

/* Raise it with any change to the records, or to how events are merged, cut or tracked. */
#define INDEX_VERSION 18

struct tree *tree_new(struct index_file *file)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));
	pthread_condattr_t attributes;

	tree->file = file;
	tree->progress.reach = INT64_MIN;
	pthread_mutex_init(&tree->lock, NULL);
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&tree->grown, &attributes);
	pthread_condattr_destroy(&attributes);
	return tree;
}

void tree_free(struct tree *tree)
{
	if (!tree)
		return;
	index_file_close(tree->file);
	pthread_mutex_destroy(&tree->lock);
	pthread_cond_destroy(&tree->grown);
	free(tree);
}

static uint64_t take_hash(struct text *text)
{
	const uint64_t hash = XXH3_64bits(text->data, text->length);

	text_free(text);
	return hash;
}

char *tree_file_name(const struct trace_set *set)
{
	struct text key = { 0 };

	for (uint32_t i = 0; i < set->count; i++) {
		const char *path = set->members[i].trace->path;
		char *real = realpath(path, NULL);

		text_printf(&key, "%s%c%" PRId64 "%c", real ? real : path, 0, set->members[i].shift,
			    0);
		free(real);
	}
	if (set->options.frame_end)
		text_string(&key, set->options.frame_end);
	return xasprintf("%016" PRIx64 ".index", take_hash(&key));
}

uint64_t tree_identity(const struct trace_set *set)
{
	struct text key = { 0 };

	text_printf(&key, "%s %d %" PRIu32 " %" PRIx64 " %s", PACKAGE_VERSION, INDEX_VERSION,
		    slice_base_events(), inputs_fingerprint(&set->catalog->inputs),
		    set->options.sysroot ? set->options.sysroot : "");
	if (set->options.frame_end)
		text_printf(&key, "%c%s", 0, set->options.frame_end);
	for (uint32_t i = 0; i < set->count; i++) {
		const struct trace *trace = set->members[i].trace;

		text_printf(&key, " %s %" PRIu32 " %" PRIu32 " %" PRId64, trace->loader->name,
			    trace->loader->version, trace->stream_count, set->members[i].shift);
	}
	return take_hash(&key);
}

/* Stored problems are finished messages, in one language and with one spelling of the paths. */
static uint64_t wording_hash(const struct trace_set *set)
{
	const char *language = getenv("LANGUAGE");
	struct text key = { 0 };

	text_printf(&key, "%s %s", setlocale(LC_MESSAGES, NULL), language ? language : "");
	for (uint32_t i = 0; i < set->count; i++)
		text_printf(&key, " %s", trace_name(set->members[i].trace));
	return take_hash(&key) | 1;
}

bool tree_publish(struct tree *tree, struct trace_set *set, uint64_t identity,
		  uint32_t first_problem)
{
	struct text root = { 0 }, part = { 0 };

	if (set->has_pipe)
		return false;
	text_varint(&root, set->catalog->problem_count > first_problem ? wording_hash(set) : 0);
	text_varint(&root, tree->spine.slices);
	text_varint(&root, tree->progress.events);
	text_varint(&root, tree->progress.frames);
	text_signed_varint(&root, tree->progress.start);
	text_signed_varint(&root, tree->progress.reach);
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		for (uint32_t i = 0; i < spine_count(&tree->spine, level); i++)
			node_link_encode(&tree->spine.links[level][i], &root);
	}
	store_key_encode(tree->report, &root);
	catalog_save(set->catalog, first_problem, &part);
	text_sized(&root, part.data, part.length);
	for (uint32_t i = 0; i < set->count; i++) {
		struct trace *trace = set->members[i].trace;

		part.length = 0;
		if (trace->loader->save_state)
			trace->loader->save_state(trace, &part);
		text_sized(&root, part.data, part.length);
	}

	struct store *store = &tree->file->store;
	const bool published =
		index_file_publish(tree->file, identity, store->put(store, root.data, root.length));

	text_free(&root);
	text_free(&part);
	return published;
}

/* Queries take it that every ordinal below the total lies in a slice. */
static bool spine_reaches_end(const struct tree *tree)
{
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		const uint32_t count = spine_count(&tree->spine, level);

		if (count)
			return tree->spine.links[level][count - 1].events == tree->progress.events;
	}
	return !tree->progress.events;
}

static bool load_root(struct tree *tree, struct trace_set *set, struct reader *root)
{
	const uint64_t wording = reader_varint(root);

	if (wording && wording != wording_hash(set))
		return false;
	tree->progress.slices = tree->spine.slices = reader_varint(root);
	tree->progress.events = reader_varint(root);
	tree->progress.frames = reader_varint(root);
	tree->progress.start = reader_signed_varint(root);
	tree->progress.reach = reader_signed_varint(root);
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		for (uint32_t i = 0; i < spine_count(&tree->spine, level); i++)
			tree->spine.links[level][i] = node_link_decode(root);
	}
	tree->report = store_key_decode(root);

	struct reader part = reader_sized(root);

	if (root->failed || tree->spine.slices >> 48 || !spine_reaches_end(tree) ||
	    !catalog_load(set->catalog, &part))
		return false;
	for (uint32_t i = 0; i < set->count; i++) {
		struct trace *trace = set->members[i].trace;

		part = reader_sized(root);
		trace->store = &tree->file->store;
		if (root->failed ||
		    (trace->loader->load_state && !trace->loader->load_state(trace, &part)))
			return false;
	}
	return true;
}

struct tree *tree_load(struct trace_set *set, const char *name, uint64_t identity)
{
	struct store_key key;
	struct index_file *file = index_file_open(name, identity, &key);

	if (!file)
		return NULL;

	struct tree *tree = tree_new(file);
	struct block *block = file->store.get(&file->store, key);
	struct reader root = reader_of(block ? block->data : NULL, block ? block->size : 0, false);

	tree->kept = tree->progress.complete = true;
	tree->progress.percent = 100;
	if (!load_root(tree, set, &root)) {
		tree_free(tree);
		tree = NULL;
	}
	block_unref(block);
	return tree;
}
