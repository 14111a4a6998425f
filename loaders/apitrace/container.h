/*
 * Random access to the decompressed data of an apitrace file. A "position" counts those bytes and
 * an "offset" the file's. Readers note restart points as they pass them; data that lies far from
 * any (nearly all of a brotli file) is copied into the store, in pieces that decode on their own.
 */
#pragma once

#include "loaders/apitrace/codec.h"
#include "loaders/loader.h"

#define CONTAINER_CACHED_PIECES 8
#define LARGEST_CACHED_PIECE (2 << 20)

/* Decompressed bytes. */
struct plain_piece {
	struct block *block;
	uint64_t position;
	uint64_t progress; /* the offset that decoding had reached after them */
};

static inline bool piece_holds(const struct plain_piece *piece, uint64_t position)
{
	return piece->block && position >= piece->position &&
	       position - piece->position < piece->block->size;
}

/* A restart point, with its checkpoint if it needs one; or a copied piece and its progress. */
struct landmark {
	uint64_t position, offset;
	struct store_key key;
};

struct landmark_list {
	ARRAY(struct landmark) list; /* by position */
};

/* Thread-safe. */
struct container {
	const struct codec *codec;
	struct input *input;
	struct store *const *store; /* where the store is, once there is one */
	/* The rest is private. */
	pthread_mutex_t lock;
	struct landmark_list restarts, copies;
	struct ending ending; /* noted only after copies, where finding it again would be slow */
	uint64_t ending_position;
	atomic_bool loaded; /* the landmarks came from an index, and are complete */
	struct plain_piece cache[CONTAINER_CACHED_PIECES];
	size_t next_to_replace;
};

/* Picks the codec by the file's first bytes. */
void container_init(struct container *container, struct input *input, struct store *const *store);
void container_free(struct container *container);

/* What a pass over the whole file has noted. A failed load leaves nothing noted. */
void container_save(struct container *container, struct text *out);
/* With @is_partial it goes on to learn more, and forgets where the data ended. */
bool container_load(struct container *container, struct reader *saved, bool is_partial);

/* The last restart point at or before @position; all zero for the start of the file. */
struct landmark container_find_restart(struct container *container, uint64_t position);

/* What the codec needs to start at @restart; NULL if the store has lost it. */
struct block *container_checkpoint(const struct container *container, struct landmark restart);

/* Remembers where @unpacker stands, if that is a restart point and a new one is due. */
void container_note_restart(struct container *container, struct unpacker *unpacker);

/* Copies @piece, which @unpacker has just yielded far from a restart point, into the store. */
void container_note_far_piece(struct container *container, const struct unpacker *unpacker,
			      const struct plain_piece *piece);

/* Keeps @piece for a while, for other readers. */
void container_cache(struct container *container, const struct plain_piece *piece);

/* These give the piece that holds @position, with a reference to its block, without decoding. */
bool container_find_cached(struct container *container, uint64_t position,
			   struct plain_piece *piece);
bool container_find_copy(struct container *container, uint64_t position, struct plain_piece *piece);

/* Whether the data is known to end at or before @position; if so, stores how. */
bool container_ends_before(struct container *container, uint64_t position, struct ending *ending);

/* Says what is wrong with the file at @ending, which is not clean. */
struct error *container_explain(const struct container *container, struct ending ending);
