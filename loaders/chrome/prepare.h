/*
 * From the file to a stream of entries, exits and instants in time order. The steps are:
 *
 *   parse.c   reads the file on all cores, and hands its events in order to
 *   gather.c  which notes threads and names, and puts B and E events in one sorter and the rest in
 *             another;
 *   pair.c    gives each B its E, and moves it to the second sorter, so that every slice's end is
 *             known at its start;
 *   nest.c    orders events of one time, nests the slices, and writes the result.
 */
#pragma once

#include "loaders/chrome/record.h"
#include "loaders/chrome/threads.h"
#include "loaders/chrome/trace.h"

/* Reading the file is this much of the work, for the progress bar. */
#define PERCENT_FOR_PARSING 65

struct preparation {
	struct chrome_trace *chrome;
	struct job *job;
	struct chrome_threads threads;
	struct sorter *halves; /* B and E events */
	struct sorter *wholes; /* all others */
	uint64_t half_count, whole_count;
	uint64_t steps_done;	/* records taken out of the two sorters */
	uint64_t last_cookie;	/* spans are numbered from 1 */
	uint32_t unnamed;	/* the name of an event that has none */
	bool parents_come_last; /* the producer writes X events as they end */
	struct text scratch;
};

/* The steps. Each returns early if the job is cancelled. */
void chrome_parse(struct preparation *preparation);
void chrome_pair(struct preparation *preparation);
void chrome_nest(struct preparation *preparation);

/* Adds @record to `wholes`. */
static inline void preparation_add_whole(struct preparation *preparation,
					 const struct chrome_record *record)
{
	chrome_record_sort(record, preparation->wholes, &preparation->scratch);
	preparation->whole_count++;
}

/* sorter_next(), which also moves the progress bar. */
static inline bool preparation_next(struct preparation *preparation, struct sorter *sorter,
				    struct sorter_record *sorted)
{
	if (UNLIKELY(++preparation->steps_done % 4096 == 0))
		preparation->job->percent =
			PERCENT_FOR_PARSING +
			(uint32_t)(preparation->steps_done * (100 - PERCENT_FOR_PARSING) /
				   (preparation->half_count + preparation->whole_count + 2));
	return sorter_next(sorter, sorted);
}

/* Adds a fact for describe(), unless there are too many. The @value is raw. */
void chrome_add_fact(struct chrome_trace *chrome, const char *key, struct span value);
/* The same for a @count, unless it is 0. */
void chrome_add_count(struct chrome_trace *chrome, const char *key, uint64_t count);
