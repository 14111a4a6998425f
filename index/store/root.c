/*
 * The root record, all varints except for checksums:
 *
 *   the hash of the wording of messages, or 0 if the pass found no problems
 *   the edition, and 1 if the tree is complete
 *   the spine: slices, events, frames, start, reach, and for each level the links of the nodes
 *     that have no parent
 *   the key of the report
 *   a count of checkpoints; for each its key and the events before it
 *   sized: the streams' ids and names, the catalog, its problems, each trace's sized state, and a
 *     sample of the files. With no checkpoints the first and the last are empty
 */
#include "index/store/root.h"

#include <locale.h>
#include <xxhash.h>

#include "lib/input_growth.h"

uint64_t tree_edition(const struct trace_set *set)
{
	const uint64_t words[] = { inputs_fingerprint(&set->catalog->inputs), set->stream_count,
				   set->catalog->is_live };

	return XXH3_64bits(words, sizeof(words));
}

/* Stored problems are finished messages, in one language and with one spelling of the paths. */
static uint64_t wording_hash(const struct trace_set *set)
{
	const char *language = getenv("LANGUAGE");
	struct text key = { 0 };

	text_printf(&key, "%s %s", setlocale(LC_MESSAGES, NULL), language ? language : "");
	for (uint32_t i = 0; i < set->count; i++)
		text_printf(&key, " %s", trace_name(set->members[i].trace));

	const uint64_t hash = XXH3_64bits(key.data, key.length);

	text_free(&key);
	return hash | 1;
}

/* Appends @part, sized, and frees it. */
static void put_part(struct text *part, struct text *out)
{
	text_sized(out, part->data, part->length);
	text_free(part);
}

static void put_streams(const struct tree *tree, const struct trace_set *set, struct text *out)
{
	const bool can_grow = trace_set_can_grow(set);
	struct text part = { 0 };

	for (uint32_t stream = 0; tree->checkpoints.count && stream < set->stream_count; stream++) {
		text_varint(&part, tree_stream_id(tree, stream));
		text_varint(&part,
			    can_grow ? trace_set_identify_stream(set, stream, INT64_MIN).name : 0);
	}
	put_part(&part, out);
}

static void put_states(const struct trace_set *set, bool is_partial, struct text *out)
{
	struct text states = { 0 };

	for (uint32_t i = 0; i < set->count; i++) {
		struct trace *trace = set->members[i].trace;
		struct text state = { 0 };

		trace->state_is_partial = is_partial;
		if (trace->loader->save_state)
			trace->loader->save_state(trace, &state);
		put_part(&state, &states);
	}
	put_part(&states, out);
}

static void encode_root(struct build *build, bool is_complete, struct text *out)
{
	const struct trace_set *set = build->set;
	struct catalog *catalog = set->catalog;
	const struct tree *tree = build->tree;
	struct text ids = { 0 }, problems = { 0 };

	/* Other threads may be adding problems, and those that are saved need their wording. */
	catalog_save_problems(catalog, build->first_problem, &problems);
	text_varint(out, catalog->problem_count > build->first_problem ? wording_hash(set) : 0);
	text_varint(out, tree_edition(set));
	text_varint(out, is_complete);
	spine_encode(&tree->spine, &tree->progress, out);
	store_key_encode(tree->report, out);
	text_varint(out, tree->checkpoints.count);
	for (size_t i = 0; i < tree->checkpoints.count; i++) {
		store_key_encode(tree->checkpoints.items[i].key, out);
		text_varint(out, tree->checkpoints.items[i].events);
	}
	put_streams(tree, set, out);
	catalog_save(catalog, &ids);
	put_part(&ids, out);
	put_part(&problems, out);
	put_states(set, !is_complete, out);
	if (tree->checkpoints.count && !build->sample.length && trace_set_can_grow(set))
		inputs_sample(&catalog->inputs, &build->sample);
	text_sized(out, build->sample.data, build->sample.length);
}

bool root_write(struct build *build, bool is_complete)
{
	struct inputs *inputs = &build->set->catalog->inputs;
	struct tree *tree = build->tree;
	struct text root = { 0 };

	if (inputs_failed(inputs))
		return false;
	encode_root(build, is_complete, &root);

	const struct store_key key =
		tree->file->store.put(&tree->file->store, root.data, root.length);

	text_free(&root);
	if (inputs_changed(inputs))
		return false;
	pthread_mutex_lock(&tree->lock);
	tree->root = key;
	pthread_mutex_unlock(&tree->lock);
	return !build->set->has_pipe && (is_complete || !index_file_has_rival(tree->file)) &&
	       index_file_publish(tree->file, build->identity, key);
}

bool root_read(struct root *root, struct tree *tree, const struct trace_set *set,
	       struct store_key key)
{
	*root = (struct root){ .bytes = tree->file->store.get(&tree->file->store, key) };
	if (!root->bytes)
		return false;

	struct reader in = reader_of(root->bytes->data, root->bytes->size, false);
	const uint64_t wording = reader_varint(&in);

	tree->root = key;
	root->edition = reader_varint(&in);
	root->is_complete = reader_varint(&in);
	spine_decode(&tree->spine, &tree->progress, &in);
	tree->report = store_key_decode(&in);
	for (uint64_t count = reader_varint(&in); count && !in.failed; count--) {
		struct checkpoint_link *link = ARRAY_ADD(&tree->checkpoints);

		link->key = store_key_decode(&in);
		link->events = reader_varint(&in);
	}
	root->streams = reader_sized(&in);
	root->ids = reader_sized(&in);
	root->problems = reader_sized(&in);
	root->states = reader_sized(&in);
	root->sample = reader_sized(&in);
	return !in.failed && (!wording || wording == wording_hash(set));
}

bool root_load_states(struct root *root, struct tree *tree, struct trace_set *set, bool is_partial)
{
	for (uint32_t i = 0; i < set->count; i++) {
		struct trace *trace = set->members[i].trace;
		struct reader state = reader_sized(&root->states);

		trace->store = &tree->file->store;
		trace->state_is_partial = is_partial;
		if (root->states.failed ||
		    (trace->loader->load_state && !trace->loader->load_state(trace, &state)))
			return false;
	}
	return true;
}

bool root_load_whole(struct root *root, struct tree *tree, struct trace_set *set)
{
	tree->progress.complete = true;
	tree->progress.percent = 100;
	tree->kept = index_file_is_published(tree->file);
	return tree_number_streams(tree, set->stream_count, root->streams, NULL) &&
	       catalog_load(set->catalog, &root->ids) &&
	       catalog_load_problems(set->catalog, &root->problems, NULL, NULL) &&
	       root_load_states(root, tree, set, false);
}
