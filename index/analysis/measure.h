/* The figures of a group of rows. Measures merge, in any order, to the same result. */
#pragma once

#include "index/analysis/amount.h"
#include "lib/memory.h"
#include "lib/sketch.h"

/* In the order of their columns. */
enum measure_figure {
	MEASURE_COUNT,
	MEASURE_SUM,
	MEASURE_MIN,
	MEASURE_MEAN,
	MEASURE_P50,
	MEASURE_P90,
	MEASURE_P99,
	MEASURE_MAX,
	MEASURE_FIGURES,
};

/* Zero is that of no rows. */
struct measure {
	uint64_t count;
	uint64_t sum_low; /* of the integers */
	int64_t sum_high;
	long double real_sum;
	struct amount min, max;
	uint64_t max_ordinal, max_number; /* of the first of the largest rows */
	bool has_reals;
	struct sketch sketch;
};

/* A bar of a histogram: see sketch_bucket(). */
struct measure_bucket {
	int32_t bucket;
	uint64_t count;
};

/* What a measure comes to. Zero is right to start with. */
struct measure_result {
	struct amount figures[MEASURE_FIGURES];
	uint64_t max_ordinal, max_number;
	ARRAY(struct measure_bucket) buckets; /* rising, from the first to the last that has rows */
	ARRAY(struct sketch_bin) bins;	      /* private */
};

/* Whether a row with this @value and @ordinal would become the first of the largest. */
static inline bool measure_is_new_max(const struct measure *measure, const struct amount *value,
				      uint64_t ordinal)
{
	const int order = measure->count ? amount_compare(value, &measure->max) : 1;

	return order > 0 || (!order && ordinal < measure->max_ordinal);
}

/* Adds a row with this @value, whose first event has that @ordinal and @number. */
void measure_add(struct measure *measure, const struct amount *value, uint64_t ordinal,
		 uint64_t number);

/* Appends @measure, which has rows. measure_load() merges that into another. */
void measure_save(const struct measure *measure, struct text *out);
void measure_load(struct measure *measure, struct reader *saved);

/* Leaves it zero. */
void measure_free(struct measure *measure);

/* Replaces @result. @measure has rows. */
void measure_conclude(const struct measure *measure, struct measure_result *result);

/* Without @has_values only the count and the place of the first row are kept. */
void measure_result_save(const struct measure_result *result, bool has_values, struct text *out);
void measure_result_load(struct measure_result *result, bool has_values, struct reader *saved);
void measure_result_free(struct measure_result *result);
