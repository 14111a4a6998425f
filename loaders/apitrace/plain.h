/* Reading the decompressed data of an apitrace file. */
#pragma once

#include "lib/job.h"
#include "loaders/apitrace/container.h"

/*
 * It starts as { .container = ... }, at position 0, and must not be moved once used: after a long
 * stretch in order, another thread decodes the next piece while this one is read.
 */
struct plain_reader {
	struct container *container;
	struct plain_piece piece;
	size_t used, size;    /* of the piece; 0 if there is none */
	struct ending ending; /* set when plain_fill() fails */
	/* The rest is private. */
	struct unpacker *unpacker;
	uint64_t stretch;	 /* the bytes that it has yielded with none left out */
	struct plain_piece next; /* being decoded */
	bool is_next_far;	 /* from a restart point */
	struct job ahead;	 /* has the unpacker while it decodes `next`; or NULL */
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

/* Reads a number as grammar.h has them. Returns false if the data ends inside it. */
bool plain_read_number(struct plain_reader *reader, uint64_t *value);
