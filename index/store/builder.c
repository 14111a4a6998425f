#include "index/store/builder.h"

#include "index/store/packing.h"
#include "index/store/root.h"

struct store_key builder_put_record(struct builder *builder, size_t tables_at)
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
	builder->spine.links[level][place].key = builder_put_record(builder, tables_at);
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

static size_t repeated_bytes(struct builder *builder, const struct node *node)
{
	const struct task_place *places = node->tasks.items;
	size_t bytes = node->bytes->size;

	for (size_t i = 0; i < node->tasks.count; i++) {
		const size_t end =
			i + 1 < node->tasks.count ? places[i + 1].offset : node->extents_at;

		ARRAY_RESERVE(&builder->has_had_row, (size_t)places[i].task + 1);
		if (!builder->has_had_row.items[places[i].task])
			bytes -= end - places[i].offset;
		builder->has_had_row.items[places[i].task] = true;
	}
	return bytes;
}

/* Returns how many levels of the spine changed. */
static uint32_t add_node(struct builder *builder, const struct node_draft *node, size_t *repeated)
{
	const size_t tables_at = node_encode(node, &builder->bytes);
	uint32_t level = 0;

	builder->end.events += node->summary.events;
	builder->end.frames += node->summary.frames;
	builder->end.reach = MAX(builder->end.reach, node->summary.end_time);
	write_node(builder, 0, tables_at);
	*repeated = repeated_bytes(builder, &builder->nodes[0][spine_count(&builder->spine, 0)]);
	for (; spine_count(&builder->spine, level) == NODE_FANOUT - 1; level++)
		write_parent(builder, level);
	builder->spine.slices++;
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

void builder_notify(const struct builder *builder)
{
	const struct build *build = builder->build;

	if (build->options.notify)
		build->options.notify(build->options.context);
}

static void give_stream_ids(const struct tree *tree, struct extent_list *list)
{
	for (size_t i = 0; i < list->extents.count; i++)
		list->extents.items[i].stream = tree_stream_id(tree, list->extents.items[i].stream);
}

size_t builder_add_slice(struct builder *builder, struct slice *slice, struct node_draft *node)
{
	struct build *build = builder->build;
	size_t repeated;

	checkpointer_note(&builder->checkpointer, slice, &node->summary);
	give_stream_ids(build->tree, &node->extents);
	if (!slice->first)
		builder->start = slice->events.items[0].time;
	if (builder->is_offering)
		builder->is_offering = build->offer(build, builder->spine.slices, slice);
	announce(builder, add_node(builder, node, &repeated),
		 read_ahead_progress(builder->pass.merger.ahead));
	if (builder->spine.slices == 1)
		builder_notify(builder);
	return repeated;
}

void builder_write_checkpoint(struct builder *builder, const struct merge_place *place)
{
	if (!builder->is_trustworthy)
		return;
	checkpointer_write(&builder->checkpointer, builder->build->tree, &builder->pass.tracker,
			   place);
	root_write(builder->build, false);
}

bool builder_load_nodes(struct builder *builder)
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

void builder_free_nodes(struct builder *builder)
{
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		for (uint32_t i = 0; i < spine_count(&builder->spine, level); i++)
			node_free(&builder->nodes[level][i]);
	}
	node_run_free(&builder->past);
	free(builder->has_had_row.items);
}
