/*
 * Where a trace may lack events. A gap is marked only at its end, and reaches back to the last
 * event of its CPU or, if it has none, of its task. Other CPUs' events lie within it.
 */
#pragma once

#include "index/select/scan.h"

struct gap {
	uint64_t start, end; /* ordinals, both within it */
};

struct gap_list {
	struct gap *items;
	size_t count, capacity;
};

/* Zero is one that is not filled yet. */
struct gaps {
	bool is_filled;
	/* By source: rising, and apart. When they become too many, neighbours are joined. */
	struct gap_list of[LIMIT_TRACES];
};

/*
 * Fills @gaps for the trace of the complete @index, whose summary is @whole, unless it is filled.
 * That reads the trace up to its last gap. Returns false if @job is cancelled.
 */
bool gaps_find(struct gaps *gaps, struct index *index, const struct summary *whole,
	       struct job *job);

/* Whether the trace @source may lack events between those at the ordinals @first and @last. */
bool gaps_lie_between(const struct gaps *gaps, uint8_t source, uint64_t first, uint64_t last);

void gaps_free(struct gaps *gaps);
