/* Turns tracked slices into the nodes of a tree that grows, and tells its readers of them. */
#pragma once

#include "index/store/checkpoint.h"

struct builder {
	struct build *build;
	struct pass pass;
	bool is_trustworthy; /* it can be kept */
	bool is_offering; /* the build's offer() wants further slices, with their events finished */
	struct checkpointer checkpointer;
	struct spine spine;
	struct node nodes[NODE_LEVELS][NODE_FANOUT]; /* those of the spine */
	struct node_run past;			     /* the same in order; it serves the tracker */
	int64_t start;
	struct node_link end;
	struct text bytes;
	ARRAY(bool) has_had_row; /* by task */
};

/*
 * Stores the next slice's @node. Returns how many of its plain bytes a longer slice could save: all
 * but each task's first row. @slice may be left empty.
 */
size_t builder_add_slice(struct builder *builder, struct slice *slice, struct node_draft *node);

/* The tracker must stand at @place, and every slice before that must have been added. */
void builder_write_checkpoint(struct builder *builder, const struct merge_place *place);

/* Stores the builder's plain `bytes`, whose tables begin at @tables_at. See packing.h. */
struct store_key builder_put_record(struct builder *builder, size_t tables_at);

/* Tells the index's owner that there is a first slice, or that all are there. */
void builder_notify(const struct builder *builder);

/* Reads back the nodes of the spine, the earliest first. Returns false if one is damaged. */
bool builder_load_nodes(struct builder *builder);
void builder_free_nodes(struct builder *builder);
