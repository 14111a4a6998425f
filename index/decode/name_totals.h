/* Totals per name: of calls by function, and of other events by their own name. */
#pragma once

#include "index/decode/calls.h"

/* Bucket 0 holds durations below 2^HISTOGRAM_FIRST_BIT; each further one is twice as wide. */
#define HISTOGRAM_BUCKETS 28
#define HISTOGRAM_FIRST_BIT 6

struct name_totals {
	uint32_t name;
	uint64_t calls, events; /* with a duration, and without */
	int64_t total;		/* leaves out calls inside a call of the same function */
	int64_t self, sum, min, max;
	/* A row with these has nothing else but `total` and `self`, as weights. Never stored. */
	uint64_t samples;
	uint32_t *histogram; /* the report's; NULL while all calls are in one bucket */
};

/* Zero is an empty report. */
struct report {
	ARRAY(struct name_totals) rows;
	struct arena histograms;
};

static inline uint64_t totals_count(const struct name_totals *totals)
{
	return totals->calls + totals->events;
}

static inline uint32_t histogram_bucket(int64_t duration)
{
	const uint32_t bits =
		63 - (uint32_t)__builtin_clzll((uint64_t)duration >> (HISTOGRAM_FIRST_BIT - 1) | 1);

	return MIN(bits, HISTOGRAM_BUCKETS - 1);
}

/* How many of the calls lie in @bucket, up to UINT32_MAX. */
static inline uint32_t totals_in_bucket(const struct name_totals *totals, uint32_t bucket)
{
	if (totals->histogram)
		return totals->histogram[bucket];
	return bucket == histogram_bucket(totals->min) ? (uint32_t)MIN(totals->calls, UINT32_MAX)
						       : 0;
}

static inline int64_t totals_mean(const struct name_totals *totals)
{
	return totals->calls ? totals->sum / (int64_t)totals->calls : 0;
}

/* For the index. Decoding fills the zeroed @report, and returns false if the bytes are no report.
 */
void report_encode(const struct report *report, struct text *out);
bool report_decode(struct report *report, const struct catalog *catalog, struct reader *in);
void report_free(struct report *report);

/* Gathers a report from what its walker is fed. */
struct reporter {
	struct call_walker walker;
	struct report report;
	ARRAY(uint32_t) rows; /* by name: 1 + its row, or 0 */
};

/* Starts with an empty report. Feed its `walker`, then read its `report`. */
void reporter_init(struct reporter *reporter, const struct trace_set *set);

void reporter_free(struct reporter *reporter);
