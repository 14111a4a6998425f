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

struct checkpoint_link {
	struct store_key key;
	uint64_t events; /* before it */
};

struct tree {
	struct index_file *file;
	uint32_t *stream_ids, *streams; /* by stream and by id; NULL if those are the same */
	uint64_t reused_events;		/* that an earlier run had indexed */
	/* The builder's. */
	ARRAY(struct checkpoint_link) checkpoints; /* the oldest first */
	uint64_t node_bytes;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t grown;
	struct spine spine;
	struct index_progress progress;
	struct store_key report;
	struct store_key root; /* the latest; of size 0 if there is none */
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

/* Writes and reads a spine, with how far it reaches. Bad bytes set the reader's `failed`. */
void spine_encode(const struct spine *spine, const struct index_progress *progress,
		  struct text *out);
void spine_decode(struct spine *spine, struct index_progress *progress, struct reader *in);

/*
 * The name of the index file of @set, to be freed, and the hash of all that decides its content but
 * the files themselves.
 */
char *tree_file_name(const struct trace_set *set);
uint64_t tree_identity(const struct trace_set *set);

/*
 * A stream that appears in a growing trace may push others to higher numbers, so the tree's records
 * know each by an id that stays. The root lists them in the order that the set then had.
 */
struct stream_row {
	uint64_t id, name;
};

struct stream_row stream_row_decode(struct reader *in);

/*
 * Gives each of the set's @count streams its id. @streams tells which of them each of the @rows is;
 * with NULL they are the first ones. Returns false if the rows make no sense.
 */
bool tree_number_streams(struct tree *tree, uint32_t count, struct reader rows,
			 const uint32_t *streams);

static inline uint32_t tree_stream_id(const struct tree *tree, uint32_t stream)
{
	return tree->stream_ids ? tree->stream_ids[stream] : stream;
}

static inline uint32_t tree_stream_of(const struct tree *tree, uint32_t id)
{
	return tree->streams ? tree->streams[id] : id;
}

struct build {
	struct trace_set *set;
	struct tree *tree;
	uint64_t identity;
	uint32_t first_problem;		  /* those before it came from open() */
	struct build_checkpoint *resumed; /* where the tree ends and the pass starts; or NULL */
	bool is_released;
	struct text sample; /* of the files, once it has been taken */

	struct index_options options;
	/*
	 * If not NULL, it is offered each slice before that is announced, and may take it over,
	 * until it returns false.
	 */
	bool (*offer)(struct build *build, uint64_t number, struct slice *slice);
	struct job job;
};

/* The work of a build's job: runs the first pass and fills the tree, whose file is claimed. */
void build_run(struct job *job);

/* Gives up that claim, and what only the pass needs. It may be called again. */
void build_release(struct build *build);
