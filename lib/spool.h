/*
 * A list of records of any size that only grows. The newest stay in memory, and the rest go to a
 * nameless file in the cache folder, or in $TMPDIR if that cannot be written. One thread may add,
 * or several may read.
 */
#pragma once

#include "lib/error.h"
#include "lib/memory.h"
#include "lib/reader.h"
#include "lib/text.h"

/* Zero is an empty one. */
struct spool {
	uint64_t count;
	/* The rest is private. */
	struct text tail; /* the bytes that follow those in the file */
	uint64_t written;
	bool has_file;
	int descriptor;
	_Atomic int failure;	 /* the first errno */
	ARRAY(uint64_t) offsets; /* of every record whose number is a multiple of 2^stride_bits */
	uint32_t stride_bits;
};

/* One reader's place in a spool. Zero is right to start with; free it with text_free(&buffer). */
struct spool_cursor {
	struct text buffer;
	uint64_t buffer_offset;
	uint64_t number, offset; /* of the record that comes next */
};

/* Appends one record. If the disk is full it is lost, and spool_failure() says so. */
void spool_add(struct spool *spool, const void *bytes, size_t size);

/*
 * Returns the record of this @number, counted from 0, valid until @cursor is next used. Reading in
 * order is cheapest. The reader has failed if there is no such record, or if it cannot be read.
 */
struct reader spool_read(struct spool *spool, struct spool_cursor *cursor, uint64_t number);

/* An error if a write or a read has failed, so that records are missing; else NULL. */
struct error *spool_failure(const struct spool *spool);

/* Leaves it empty. Its cursors must start anew. */
void spool_free(struct spool *spool);
