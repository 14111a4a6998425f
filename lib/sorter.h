/*
 * Sorts any number of records in bounded memory. What does not fit is written as sorted runs to a
 * spool, and those are merged. Records are ordered by their keys, as memcmp() has it, a prefix
 * first. Equal keys keep the order in which they were added.
 */
#pragma once

#include <endian.h>

#include "lib/job.h"
#include "lib/span.h"
#include "lib/spool.h"

struct sorter;

struct sorter_options {
	size_t memory;	 /* for the records that are not written yet; below 1 GiB */
	uint64_t limit;	 /* only so many of the first records are wanted; 0 for all */
	struct job *job; /* only for cancelling; or NULL */
};

struct sorter_record {
	struct span key, payload;
};

/* Appends @value so that keys compare as the numbers do. Pass ~value for the largest first. */
static inline void sort_key_unsigned(struct text *key, uint64_t value)
{
	value = htobe64(value);
	text_append(key, &value, sizeof(value));
}

static inline void sort_key_signed(struct text *key, int64_t value)
{
	sort_key_unsigned(key, (uint64_t)value ^ UINT64_C(1) << 63);
}

/* For a number that is not a NaN. */
static inline void sort_key_real(struct text *key, double value)
{
	uint64_t bits;

	value = value == 0 ? 0 : value; /* not -0 */
	memcpy(&bits, &value, sizeof(bits));
	sort_key_unsigned(key, bits >> 63 ? ~bits : bits | UINT64_C(1) << 63);
}

/* The number for which sort_key_real() appended the big-endian @word. */
static inline double sort_key_to_real(uint64_t word)
{
	double value;

	word = word >> 63 ? word ^ UINT64_C(1) << 63 : ~word;
	memcpy(&value, &word, sizeof(value));
	return value;
}

/* Besides its `memory`, a sorter needs up to 10 MiB for buffers. For one thread at a time. */
struct sorter *sorter_new(const struct sorter_options *options);

/* Copies a record in. Not after sorter_next(). */
void sorter_add(struct sorter *sorter, struct span key, struct span payload);

/*
 * Gives the next record in order, valid until the next call. Returns false after the last, and also
 * if the job is cancelled or sorter_failure() has an error.
 */
bool sorter_next(struct sorter *sorter, struct sorter_record *record);

/* An error if records were lost because the disk is full; else NULL. */
struct error *sorter_failure(const struct sorter *sorter);

/* Takes NULL. */
void sorter_free(struct sorter *sorter);
