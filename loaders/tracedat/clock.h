/* From the timestamps in the pages to the times that are shown. */
#pragma once

#include "lib/memory.h"
#include "lib/reader.h"

/* One comparison of a guest's clock with its host's. */
struct clock_sample {
	uint64_t time, scaling, fraction_bits;
	int64_t offset;
};

struct clock_samples {
	struct clock_sample *items; /* by time */
	size_t count;
};

struct clock {
	bool is_scaled; /* more than an offset applies */
	bool is_guest, interpolates, has_date;
	uint32_t multiplier, shift; /* cycles to nanoseconds; 0 for none */
	uint32_t tick;		    /* the nanoseconds in one step of a coarse clock; or 0 */
	int64_t date, offset;
	ARRAY(struct clock_samples) cpus;
};

/* Takes the TIME_SHIFT option. Returns false, and keeps none of it, if it is cut. */
bool clock_read_time_shift(struct clock *clock, struct reader *option);

void clock_free(struct clock *clock);

static inline bool clock_needs_correction(const struct clock *clock)
{
	return clock->is_scaled || clock->date + clock->offset;
}

/* The slow half of clock_correct(). */
uint64_t clock_scale(const struct clock *clock, uint16_t cpu, uint64_t timestamp);

static inline int64_t clock_correct(const struct clock *clock, uint16_t cpu, uint64_t timestamp)
{
	if (UNLIKELY(clock->is_scaled))
		timestamp = clock_scale(clock, cpu, timestamp);
	return (int64_t)timestamp + clock->date + clock->offset;
}
