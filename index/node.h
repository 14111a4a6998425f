/*
 * A node of the index's tree. Node `i` of level 0 is slice `i`; node `i` of level L + 1 covers
 * NODE_FANOUT nodes of level L from `i * NODE_FANOUT` on.
 */
#pragma once

#include "index/summary.h"
#include "loaders/trace_set.h"

#define NODE_FANOUT_BITS 4
#define NODE_FANOUT (1 << NODE_FANOUT_BITS)
#define NODE_LEVELS 15
#define SLICE_MOST_EVENTS (1 << 17)

/* Where a node is, and how far the trace has come at its end: enough to bisect by. */
struct node_link {
	struct store_key key;
	uint64_t events, frames;
	int64_t reach; /* the greatest time so far, so that it never falls */
};

struct node {
	struct summary summary;
	struct extent_list extents;		/* at level 0 */
	struct node_link children[NODE_FANOUT]; /* above it */
};

void store_key_encode(struct store_key key, struct text *out);
struct store_key store_key_decode(struct reader *in);
void node_link_encode(const struct node_link *link, struct text *out);
struct node_link node_link_decode(struct reader *in);

void node_encode(const struct node *node, uint32_t level, struct text *out);

/* Fills the zeroed @node. Returns false if the bytes are not a node of @set; free it either way. */
bool node_decode(struct node *node, uint32_t level, const struct trace_set *set, struct reader *in);

void node_free(struct node *node);
size_t node_bytes(const struct node *node);
