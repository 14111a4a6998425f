/*
 * A node of the index's tree. Node `i` of level 0 is slice `i`; node `i` of level L + 1 covers
 * NODE_FANOUT nodes of level L from `i * NODE_FANOUT` on.
 */
#pragma once

#include "index/decode/summary.h"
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

/* A slice's node as the first pass makes it. */
struct node_draft {
	struct summary summary;
	struct extent_list extents;
};

/* Where a task's part is in a node's bytes. */
struct task_place {
	uint32_t task, offset;
};

/* What a task's part begins with, and so is cheap to read. */
struct task_glance {
	uint64_t calls;
	uint16_t least;
	bool has_events;
};

/*
 * A node as it is read back. With thousands of tasks their parts are nearly all of it, and most
 * questions are about one of them, so those and the extents stay bytes until they are asked for.
 */
struct node {
	struct summary summary; /* without tasks, and so without calls */
	struct node_link children[NODE_FANOUT];
	ARRAY(struct task_place) tasks; /* by rising id; never empty */
	size_t extents_at;
	struct block *bytes;
	const struct trace_set *set;
};

/* Each pair appends and reads one record's varints. Bad bytes set the reader's `failed`. */
void store_key_encode(struct store_key key, struct text *out);
struct store_key store_key_decode(struct reader *in);
void node_link_encode(const struct node_link *link, struct text *out);
struct node_link node_link_decode(struct reader *in);

/* Appends a slice's plain record (see packing.h), and returns where its tables start. */
size_t node_encode(const struct node_draft *draft, struct text *out);
/* Its first two parts, for any level: the head, with NULL @children at level 0, and a task's row.
 */
void node_encode_head(const struct summary *summary, const struct node_link *children,
		      struct text *out);
void node_encode_task(const struct summary *summary, const struct task_summary *task,
		      struct text *out);
void node_draft_free(struct node_draft *draft);

/* Takes over the plain @bytes. Returns false if they are no node of @set; free @node either way. */
bool node_open(struct node *node, uint32_t level, const struct trace_set *set, struct block *bytes);
void node_free(struct node *node);
size_t node_bytes(const struct node *node);

/* A key can afford only one slice that takes more. */
#define COSTLY_WORK 50000

/*
 * What decoding a slice costs, in events of an ordinary one. Many tasks at once make each event
 * dearer, since their streams and stacks no longer fit the processor's caches, and each
 * stream costs a read.
 */
static inline uint64_t node_work(const struct node *node)
{
	return node->summary.events + node->summary.events * node->tasks.count / 256 +
	       MIN(node->tasks.count, node->set->stream_count) * 100;
}

/*
 * The bytes have passed their checksum by now, so only a forged index can make these fail. They
 * then leave out what makes no sense.
 */

/* NULL if nothing happened to @task. */
const struct task_place *node_find_task(const struct node *node, uint32_t task);
/* Adds the task at one of the node's places to those of @into. */
void node_add_place(const struct node *node, struct task_place place, struct summary *into);
/* Makes @task the only one of @into, and returns it; NULL if nothing happened to it. */
const struct task_summary *node_read_task(const struct node *node, uint32_t task,
					  struct summary *into);
/* The same for one of the node's own places. */
const struct task_summary *node_read_place(const struct node *node, struct task_place place,
					   struct summary *into);
struct task_glance node_glance(const struct node *node, struct task_place place);
/* Replaces the tasks of @into with all of the node's. */
void node_read_tasks(const struct node *node, struct summary *into);
/* Replaces @list with the extents of a node of level 0. */
void node_read_extents(const struct node *node, struct extent_list *list);
