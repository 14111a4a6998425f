/* Picks events out of a slice's streams as they are decoded, before any merging or tracking. */
#pragma once

#include "loaders/loader.h"

#define SIEVE_GAVE_UP SIZE_MAX
/* With more, a second cursor for each stream would take too much memory. */
#define MOST_STREAMS_TO_SIFT 64

/* Embed it in what sift() needs. */
struct sieve {
	/* The `wanted` of the next batch. It may be NULL, and sift() may change it. */
	const struct wanted_names *names;
	const struct needle *needle; /* that of every batch, or NULL */
	bool decides_soon;	     /* while `names` is NULL, batches should be short */
	bool needs_order;	     /* or else the events of each stream stay together */
	/* Optional. Comes before the events of each stream. */
	void (*start_stream)(struct sieve *sieve, uint32_t stream);
	/*
	 * Takes the stream's next @count @events, which are not tracked. Copies those that matter
	 * to @kept, and returns how many; SIEVE_GAVE_UP if only the whole slice can tell.
	 */
	size_t (*sift)(struct sieve *sieve, const struct event *events, size_t count,
		       struct event *kept);
};
