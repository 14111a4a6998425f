#include "index/analysis/measure.h"

#include <float.h>

static void add_integer(struct measure *measure, int64_t high, uint64_t low)
{
	measure->sum_high +=
		high + __builtin_add_overflow(measure->sum_low, low, &measure->sum_low);
}

/* Call it before the count is raised. */
static ALWAYS_INLINE void widen(struct measure *measure, const struct amount *min,
				const struct amount *max, uint64_t ordinal, uint64_t number)
{
	if (!measure->count || amount_compare(min, &measure->min) < 0)
		measure->min = *min;
	if (measure_is_new_max(measure, max, ordinal)) {
		measure->max = *max;
		measure->max_ordinal = ordinal;
		measure->max_number = number;
	}
}

void measure_add(struct measure *measure, const struct amount *value, uint64_t ordinal,
		 uint64_t number)
{
	widen(measure, value, value, ordinal, number);
	measure->count++;
	if (value->is_real) {
		measure->real_sum += value->real;
		measure->has_reals = true;
	} else {
		add_integer(measure, value->high, value->low);
	}
	sketch_add(&measure->sketch,
		   value->is_real || value->high ? value->real : sketch_value_of(value->low), 1);
}

/* With millions of groups most have one row, and then its value says all. */
void measure_save(const struct measure *measure, struct text *out)
{
	text_varint(out, measure->count);
	text_varint(out, measure->max_ordinal);
	text_signed_varint(out, (int64_t)(measure->max_number - measure->max_ordinal));
	amount_save(&measure->max, out);
	if (measure->count == 1)
		return;
	amount_save(&measure->min, out);
	text_signed_varint(out, measure->sum_high);
	text_varint(out, measure->sum_low);
	text_sized(out, &measure->real_sum, measure->has_reals ? sizeof(measure->real_sum) : 0);
	sketch_save(&measure->sketch, out);
}

void measure_load(struct measure *measure, struct reader *saved)
{
	const uint64_t count = reader_varint(saved), ordinal = reader_varint(saved);
	const uint64_t number = ordinal + (uint64_t)reader_signed_varint(saved);
	const struct amount max = amount_load(saved);

	if (count == 1) {
		measure_add(measure, &max, ordinal, number);
		return;
	}

	const struct amount min = amount_load(saved);
	const int64_t sum_high = reader_signed_varint(saved);
	long double real_sum;

	widen(measure, &min, &max, ordinal, number);
	measure->count += count;
	add_integer(measure, sum_high, reader_varint(saved));

	const struct reader reals = reader_sized(saved);

	if (reals.size == sizeof(real_sum)) {
		memcpy(&real_sum, reals.data, sizeof(real_sum));
		measure->real_sum += real_sum;
		measure->has_reals = true;
	}
	sketch_load(&measure->sketch, saved);
}

void measure_free(struct measure *measure)
{
	sketch_free(&measure->sketch);
	*measure = (struct measure){ 0 };
}

static struct amount percentile(const struct measure *measure, const struct measure_result *result,
				uint32_t percent)
{
	const double value = sketch_percentile(result->bins.items, result->bins.count, percent);

	if (value >= measure->max.real)
		return measure->max;
	if (value <= measure->min.real)
		return measure->min;
	if (measure->has_reals)
		return amount_of_real(value);
	return value < 0 ? amount_of_signed((int64_t)value) : amount_of_unsigned((uint64_t)value);
}

static void fill_buckets(struct measure_result *result)
{
	int32_t next = sketch_bucket(result->bins.items[0].value);

	result->buckets.count = 0;
	for (size_t i = 0; i < result->bins.count; i++) {
		for (const int32_t last = sketch_bucket(result->bins.items[i].value); next <= last;)
			*ARRAY_ADD(&result->buckets) = (struct measure_bucket){ next++, 0 };
		result->buckets.items[result->buckets.count - 1].count +=
			result->bins.items[i].count;
	}
}

void measure_conclude(const struct measure *measure, struct measure_result *result)
{
	struct amount *figures = result->figures;
	const struct amount integers = amount_of_halves(measure->sum_high, measure->sum_low);
	const long double sum = integers.real + measure->real_sum;

	ARRAY_RESERVE(&result->bins, measure->sketch.used);
	result->bins.count = measure->sketch.used;
	sketch_list(&measure->sketch, result->bins.items);
	figures[MEASURE_COUNT] = amount_of_unsigned(measure->count);
	figures[MEASURE_SUM] = measure->has_reals
				       ? amount_of_real((double)CLAMP(sum, -DBL_MAX, DBL_MAX))
				       : integers;
	figures[MEASURE_MIN] = measure->min;
	figures[MEASURE_MEAN] = amount_compare(&measure->min, &measure->max)
					? amount_of_real((double)(sum / measure->count))
					: measure->max;
	figures[MEASURE_P50] = percentile(measure, result, 50);
	figures[MEASURE_P90] = percentile(measure, result, 90);
	figures[MEASURE_P99] = percentile(measure, result, 99);
	figures[MEASURE_MAX] = measure->max;
	result->max_ordinal = measure->max_ordinal;
	result->max_number = measure->max_number;
	fill_buckets(result);
}

/* All figures of a single row are its value. */
static size_t distinct_figures(const struct measure_result *result)
{
	return result->figures[MEASURE_COUNT].low == 1 ? MEASURE_SUM + 1 : MEASURE_FIGURES;
}

void measure_result_save(const struct measure_result *result, bool has_values, struct text *out)
{
	text_varint(out, result->figures[MEASURE_COUNT].low);
	text_varint(out, result->max_ordinal);
	text_signed_varint(out, (int64_t)(result->max_number - result->max_ordinal));
	if (!has_values)
		return;
	for (size_t i = MEASURE_SUM; i < distinct_figures(result); i++)
		amount_save(&result->figures[i], out);
	text_signed_varint(out, result->buckets.items[0].bucket);
	for (size_t i = 0; i < result->buckets.count; i++)
		text_varint(out, result->buckets.items[i].count);
}

void measure_result_load(struct measure_result *result, bool has_values, struct reader *saved)
{
	result->figures[MEASURE_COUNT] = amount_of_unsigned(reader_varint(saved));
	result->max_ordinal = reader_varint(saved);
	result->max_number = result->max_ordinal + (uint64_t)reader_signed_varint(saved);
	result->buckets.count = 0;
	if (!has_values)
		return;
	for (size_t i = MEASURE_SUM; i < MEASURE_FIGURES; i++)
		result->figures[i] =
			i < distinct_figures(result) ? amount_load(saved) : result->figures[i - 1];
	for (int32_t bucket = (int32_t)reader_signed_varint(saved); reader_left(saved); bucket++)
		*ARRAY_ADD(&result->buckets) =
			(struct measure_bucket){ bucket, reader_varint(saved) };
}

void measure_result_free(struct measure_result *result)
{
	free(result->buckets.items);
	free(result->bins.items);
	*result = (struct measure_result){ 0 };
}
