/*
 * Compresses the index's large records. With thousands of tasks or names a record is a long table
 * whose rows resemble each other, so it is stored by columns, as differences, through zstd.
 *
 * A plain record is the byte RECORD_PLAIN, a head of any bytes, and then tables up to its end. A
 * table is a count of rows, and a row is an id and sized bytes, which pack best if they are
 * varints.
 */
#pragma once

#include "lib/block.h"
#include "lib/text.h"

#define RECORD_PLAIN 0

/* Packs the plain @record in place if it is large. Its tables start at the byte @tables_at. */
void record_pack(struct text *record, size_t tables_at);

/* Takes @stored over, which may be NULL, and returns the plain record; NULL if it is none. */
struct block *record_unpack(struct block *stored);
