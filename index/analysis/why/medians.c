#include "index/analysis/why/medians.h"

#include "index/decode/name_totals.h"

/* Durations that agree in this many leading bits differ by less than 1%. */
#define BIN_BITS 8

/* The calls of one function that have nearly the same duration. */
struct duration_bin {
	uint64_t key, count;
	struct timed_call example;
};

struct median_search {
	struct call_search search;
	const struct medians *medians;
	ARRAY(struct duration_bin) bins;
	struct map bin_of; /* by key: 1 + its place */
};

static struct median bound_median(const struct name_totals *totals)
{
	uint64_t rank = (totals->calls + 1) / 2;
	uint32_t bucket = 0;

	for (; bucket + 1 < HISTOGRAM_BUCKETS && rank > totals_in_bucket(totals, bucket); bucket++)
		rank -= totals_in_bucket(totals, bucket);

	const int64_t next = INT64_C(1) << (HISTOGRAM_FIRST_BIT + bucket);

	return (struct median){
		.function = totals->name,
		.calls = totals->calls,
		.longest = totals->max,
		.low = MAX(bucket ? next / 2 : 0, totals->min),
		.high = bucket + 1 < HISTOGRAM_BUCKETS ? MIN(next - 1, totals->max) : totals->max,
		.rank = rank,
	};
}

void medians_load(struct medians *medians, struct index *index)
{
	struct report report = { 0 };

	index_report(index, &report);
	for (size_t i = 0; i < report.rows.count; i++) {
		const struct name_totals *totals = &report.rows.items[i];

		if (!totals->calls || totals->min < 0 || totals->max < 0)
			continue;
		*ARRAY_ADD(&medians->rows) = bound_median(totals);
		map_set(&medians->row_of, totals->name, medians->rows.count);
	}
	report_free(&report);
}

void medians_free(struct medians *medians)
{
	free(medians->rows.items);
	map_free(&medians->row_of);
}

static bool is_within_bounds(const struct call_search *search, uint32_t function, int64_t duration)
{
	const struct median *median = median_of(
		CONTAINER_OF(search, const struct median_search, search)->medians, function);

	return median && median->is_wanted && duration >= median->low && duration <= median->high;
}

/* Keys sort by function, then by duration. */
static uint64_t bin_key(const struct timed_call *call)
{
	const uint64_t duration = (uint64_t)call->duration;
	const uint64_t shift = 64 - (uint64_t)__builtin_clzll(duration >> BIN_BITS << 1 | 1) - 1;

	return (uint64_t)call->function << 32 | shift << BIN_BITS | duration >> shift;
}

/* A whole call, and of those the first to end, so that the order of the search does not matter. */
static bool is_better_example(const struct timed_call *call, const struct timed_call *other)
{
	if (call->is_cut != other->is_cut)
		return other->is_cut;
	if (call->end != other->end)
		return call->end < other->end;
	return call->start < other->start;
}

static void count_call(struct call_search *search, const struct timed_call *call)
{
	struct median_search *counting = CONTAINER_OF(search, struct median_search, search);
	const uint64_t key = bin_key(call), place = map_get(&counting->bin_of, key);

	if (!place) {
		*ARRAY_ADD(&counting->bins) = (struct duration_bin){ key, 1, *call };
		map_set(&counting->bin_of, key, counting->bins.count);
		return;
	}

	struct duration_bin *bin = &counting->bins.items[place - 1];

	bin->count++;
	if (is_better_example(call, &bin->example))
		bin->example = *call;
}

static int compare_bins(const void *a, const void *b)
{
	return COMPARE(((const struct duration_bin *)a)->key,
		       ((const struct duration_bin *)b)->key);
}

bool medians_refine(struct medians *medians, struct index *index, const struct whole_trace *whole,
		    struct job *job)
{
	struct median_search counting = {
		.search = { .least = INT64_MAX, .accepts = is_within_bounds, .take = count_call },
		.medians = medians,
	};
	bool any = false;
	uint64_t before = 0;

	for (size_t i = 0; i < medians->rows.count; i++) {
		const struct median *median = &medians->rows.items[i];

		if (!median->is_wanted)
			continue;
		any = true;
		counting.search.least = MIN(counting.search.least, median->low);
		name_filter_add(&counting.search.names, median->function);
	}

	const bool finished = !any || call_search_run(&counting.search, index, whole, job);

	sort_items(counting.bins.items, counting.bins.count, sizeof(struct duration_bin),
		   compare_bins);
	for (size_t i = 0; finished && i < counting.bins.count; i++) {
		const struct duration_bin *bin = &counting.bins.items[i];
		struct median *median = median_of(medians, bin->example.function);

		if (!i || bin[-1].example.function != bin->example.function)
			before = 0;
		if (median && before < median->rank) {
			median->typical = bin->example;
			median->has_typical = true;
		}
		before += bin->count;
	}
	free(counting.bins.items);
	map_free(&counting.bin_of);
	return finished;
}
