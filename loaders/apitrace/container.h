/*
 * Random access to the decompressed data of an apitrace file. A "position" counts those bytes and
 * an "offset" the file's. Readers note restart points as they pass them; data that lies far from
 * any (nearly all of a brotli file) is copied into the store, in pieces that decode on their own.
 */
#pragma once

#include "loaders/apitrace/codec.h"
#include "loaders/loader.h"

#define CONTAINER_CACHED_PIECES 8

/* Decompressed bytes. */
struct piece {
	struct block *block;
	uint64_t position;
	uint64_t progress; /* the offset that decoding had reached after them */
};

/* A restart point, with its checkpoint if it needs one; or a copied piece and its progress. */
struct landmark {
	uint64_t position, offset;
	struct store_key key;
};

struct landmarks {
	ARRAY(struct landmark) list; /* by position */
};

/* Thread-safe. */
struct container {
	const struct codec *codec;
	struct input *input;
	struct store *const *store; /* where the store is, once there is one */
	/* The rest is private. */
	pthread_mutex_t lock;
	struct landmarks restarts, copies;
	struct ending ending; /* noted only after copies, where finding it again would be slow */
	uint64_t ending_position;
	atomic_bool loaded; /* the landmarks came from an index, and are complete */
	struct piece cache[CONTAINER_CACHED_PIECES];
	size_t next_to_replace;
};

/* Picks the codec by the file's first bytes. */
void container_init(struct container *container, struct input *input, struct store *const *store);
void container_free(struct container *container);

void container_save(struct container *container, struct text *out);
bool container_load(struct container *container, struct reader *saved);

/*
 * Reads decompressed bytes. It starts as { .container = ... }, at position 0, and must not be moved
 * once used: after a long stretch in order, a thread decodes the next piece while this one is read.
 */
struct plain_reader {
	struct container *container;
	struct piece piece;
	size_t used, size;    /* of the piece; 0 if there is none */
	struct ending ending; /* set when plain_fill() fails */
	/* The rest is private. */
	struct unpacker *unpacker;
	uint64_t stretch;	  /* the bytes that it has yielded with none left out */
	struct piece next;	  /* being decoded */
	bool is_next_far;	  /* from a restart point */
	struct background *ahead; /* has the unpacker while it decodes `next`; or NULL */
};

void plain_close(struct plain_reader *reader);

static inline uint64_t plain_position(const struct plain_reader *reader)
{
	return reader->piece.position + reader->used;
}

/* Moves to any position. Nothing is decoded until bytes are wanted. */
void plain_seek(struct plain_reader *reader, uint64_t position);

/* Makes the piece hold the next byte. Returns false if the data ends before it. */
bool plain_fill(struct plain_reader *reader);

/* Returns how many of the @size bytes there were. */
size_t plain_read(struct plain_reader *reader, void *into, size_t size);

/* Says what is wrong with the file at @ending, which is not clean. */
struct error *container_explain(const struct container *container, struct ending ending);
