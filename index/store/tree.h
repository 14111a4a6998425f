/* The tree of nodes in one index file, as it grows. Private to the index. */
#pragma once

#include "index/store/file.h"
#include "index/store/index.h"
#include "lib/job.h"

/* The right edge of the tree: on each level, the nodes that have no parent yet. */
struct spine {
	uint64_t slices;
	struct node_link links[NODE_LEVELS][NODE_FANOUT];
};

struct tree {
	struct index_file *file;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t grown;
	struct spine spine;
	struct index_progress progress;
	struct store_key report;
	bool kept;
};

/* Takes @file over. */
struct tree *tree_new(struct index_file *file);
void tree_free(struct tree *tree);

/* How many nodes of @level the spine holds. */
static inline uint32_t spine_count(const struct spine *spine, uint32_t level)
{
	return spine->slices >> level * NODE_FANOUT_BITS & (NODE_FANOUT - 1);
}

/* The name of the index file of @set, to be freed, and the hash of all that decides its content. */
char *tree_file_name(const struct trace_set *set);
uint64_t tree_identity(const struct trace_set *set);

/*
 * Loads the published tree, with the catalog and the loaders' state; NULL if there is no valid one.
 */
struct tree *tree_load(struct trace_set *set, const char *name, uint64_t identity);

/*
 * Writes what tree_load() reads, and publishes it. Problems before @first_problem came from open().
 */
bool tree_publish(struct tree *tree, struct trace_set *set, uint64_t identity,
		  uint32_t first_problem);

struct build {
	struct trace_set *set;
	struct tree *tree;
	uint64_t identity;
	uint32_t first_problem;

	struct index_options options;
	/* If not NULL, it is offered each slice before that is announced, and may take it over. */
	void (*offer)(struct build *build, uint64_t number, struct slice *slice);
	struct job job;
};

/* The work of a build's job: runs the first pass and fills the tree. */
void build_run(struct job *job);
