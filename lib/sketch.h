/*
 * The distribution of any number of values, for percentiles and histograms. Values fall into bins,
 * 128 to each power of two, and a bin keeps a count and its value of greatest magnitude. So a
 * percentile is a value that occurred, within 0.8% of the exact one, and the result does not depend
 * on the order in which values were added or sketches merged.
 */
#pragma once

#include "lib/reader.h"
#include "lib/text.h"

struct sketch_bin {
	double value;
	uint64_t count; /* 0 in a free slot */
};

/* Zero is an empty one. */
struct sketch {
	union {
		struct sketch_bin only;	 /* while `capacity` is 0 */
		struct sketch_bin *bins; /* a hash table */
	};
	uint32_t used, capacity;
};

/* Counts the finite @value @count times. */
void sketch_add(struct sketch *sketch, double value, uint64_t count);

/* @magnitude as a double, rounded towards zero so that it stays within its power of two. */
static inline double sketch_value_of(uint64_t magnitude)
{
	return (double)(magnitude >> 53 ? magnitude & ~UINT64_C(0x7ff) : magnitude);
}

/* The memory that it has allocated. */
static inline size_t sketch_bytes(const struct sketch *sketch)
{
	return sketch->capacity * sizeof(struct sketch_bin);
}

void sketch_merge(struct sketch *sketch, const struct sketch *other);

/* Appends its bins. sketch_load() adds those to a sketch, and so merges. */
void sketch_save(const struct sketch *sketch, struct text *out);
void sketch_load(struct sketch *sketch, struct reader *saved);

/* Stores its `used` bins in @bins, by rising value. */
void sketch_list(const struct sketch *sketch, struct sketch_bin *bins);

/* The value of nearest rank among the @count (not 0) listed @bins. @percent is 1 to 100. */
double sketch_percentile(const struct sketch_bin *bins, size_t count, uint32_t percent);

/*
 * The bucket of a histogram by powers of two that @value is in, with all of its bin. Bucket 0 is
 * from 0 to 1, bucket 1 from 1 to 2, bucket 2 from 2 to 4, bucket -1 from -1 to 0, and so on.
 */
int32_t sketch_bucket(double value);

/* The least value of @bucket, which is also where the one before ends. */
double sketch_bucket_start(int32_t bucket);

/* Leaves it empty. */
void sketch_free(struct sketch *sketch);
