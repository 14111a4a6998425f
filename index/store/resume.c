#include "index/store/resume.h"

#include "lib/input_growth.h"

/*
 * Each extension leaves a root and the last nodes behind in the file. Starting anew, which drops
 * them, takes less time than was spent on writing this much.
 */
#define FREE_WASTE_BYTES (32 << 20)
#define TRACE_BYTES_PER_WASTED_BYTE 4

struct resumption {
	struct tree *tree;
	struct root *root;
	struct trace_set *set;
	bool have_grown;
	ARRAY(uint32_t) streams; /* what each of the root's is in the set now */
	struct build_checkpoint *checkpoint;
};

/* Returns false if the traces have changed in another way than by growing. */
static bool compare_traces(struct resumption *resumption)
{
	struct trace_set *set = resumption->set;

	resumption->have_grown = resumption->root->edition != tree_edition(set);
	return !resumption->have_grown ||
	       (trace_set_can_grow(set) &&
		inputs_have_grown(&set->catalog->inputs, resumption->root->sample));
}

/* Returns false if two have one name. */
static bool name_streams(const struct trace_set *set, struct map *by_name)
{
	for (uint32_t stream = 0; stream < set->stream_count; stream++)
		map_set(by_name, trace_set_identify_stream(set, stream, INT64_MIN).name,
			stream + 1);
	return by_name->count == set->stream_count;
}

/* Every stream must still be there, and in the same order, since that breaks ties. */
static bool find_streams(struct resumption *resumption)
{
	const uint32_t count = resumption->set->stream_count;
	struct reader table = resumption->root->streams;
	struct map by_name = { 0 };
	bool found = !resumption->have_grown || name_streams(resumption->set, &by_name);

	for (uint64_t least = 0; found && reader_left(&table);) {
		const uint64_t name = stream_row_decode(&table).name;
		const uint64_t stream =
			resumption->have_grown ? map_get(&by_name, name) - 1 : least;

		found = !table.failed && stream >= least && stream < count;
		*ARRAY_ADD(&resumption->streams) = (uint32_t)stream;
		least = stream + 1;
	}
	map_free(&by_name);
	return found && tree_number_streams(resumption->tree, count, resumption->root->streams,
					    resumption->streams.items);
}

static bool is_wasteful(const struct resumption *resumption)
{
	return resumption->have_grown &&
	       index_file_size(resumption->tree->file) >
		       resumption->checkpoint->node_bytes + FREE_WASTE_BYTES +
			       resumption->set->stream_bytes / TRACE_BYTES_PER_WASTED_BYTE;
}

static bool find_checkpoint(struct resumption *resumption)
{
	struct tree *tree = resumption->tree;

	for (; tree->checkpoints.count; tree->checkpoints.count--) {
		checkpoint_free(resumption->checkpoint);
		resumption->checkpoint =
			checkpoint_read(tree, resumption->set,
					tree->checkpoints.items[tree->checkpoints.count - 1].key);
		if (!resumption->checkpoint || is_wasteful(resumption))
			return false;
		if (checkpoint_holds(resumption->checkpoint, resumption->set,
				     resumption->have_grown))
			return true;
	}
	return false;
}

/* What is decoded again reports its own problems, and those at the old end may have gone. */
static bool keeps_problem(void *context, struct problem_place *place, bool damage)
{
	const struct resumption *resumption = context;

	/* Damage that the pass did not meet itself was found by a look ahead. */
	if (!place->stream)
		return !damage;
	if (place->stream > resumption->streams.count)
		return false;

	const uint32_t stream = resumption->streams.items[place->stream - 1];

	place->stream = stream + 1;
	return place->ordinal < feed_mark_start(resumption->checkpoint->marks[stream]);
}

static bool take_up(struct resumption *resumption)
{
	struct root *root = resumption->root;

	return !root->ids.failed && compare_traces(resumption) && find_streams(resumption) &&
	       root_load_states(root, resumption->tree, resumption->set, true) &&
	       find_checkpoint(resumption) &&
	       catalog_load_problems(resumption->set->catalog, &root->problems,
				     resumption->have_grown ? keeps_problem : NULL, resumption);
}

/*
 * Nodes hold the catalog's ids, and a loader gives out some when it opens a trace. With a new
 * thread those would differ, so the set is opened again on top of the saved ones.
 */
struct error *tree_resume(struct tree *tree, struct root *root, struct build *build)
{
	struct resumption resumption = { .tree = tree, .root = root, .set = build->set };

	if (!tree->checkpoints.count || !compare_traces(&resumption) ||
	    !index_file_claim(tree->file))
		return NULL;

	struct error *error = trace_set_reopen(build->set, &root->ids);

	build->first_problem = build->set->catalog->problem_count;
	if (!error && build->identity == tree_identity(build->set) && take_up(&resumption)) {
		build->resumed = resumption.checkpoint;
		tree->spine = build->resumed->spine;
		tree->progress = build->resumed->progress;
		tree->node_bytes = build->resumed->node_bytes;
		tree->reused_events = tree->progress.events;
	} else {
		checkpoint_free(resumption.checkpoint);
		error = error ? error : trace_set_reopen(build->set, NULL);
		build->first_problem = build->set->catalog->problem_count;
		build->identity = tree_identity(build->set);
		index_file_release(tree->file);
	}
	free(resumption.streams.items);
	return error;
}
