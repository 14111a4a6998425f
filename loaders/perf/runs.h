/* The first reading of a recording: which times lie in each run of its bytes. */
#pragma once

#include "loaders/perf/perf.h"

#define FIRST_READING_PERCENT 20

struct run_times {
	uint64_t least;	   /* of this run and all later ones; UINT64_MAX if they are empty */
	uint64_t greatest; /* of this one alone */
};

struct run_table {
	uint32_t run_bits; /* see struct timed_reader */
	size_t count;
	struct run_times *times; /* the caller frees them */
};

/* Sets the `percent` of @job, and leaves the table unfinished if that is cancelled. */
struct run_table perf_read_runs(const struct perf_file *file, struct job *job);
