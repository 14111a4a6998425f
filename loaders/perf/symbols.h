/* Names the addresses of samples, from the maps of their time and the files that were mapped. */
#pragma once

#include "loaders/perf/maps.h"
#include "loaders/perf/rows.h"
#include "loaders/perf/sample.h"

/* Set `file`; zero is right for the rest. */
struct perf_symbols {
	struct perf_file *file;
	struct process_maps maps;
	/* Private. */
	ARRAY(struct perf_binary *) binaries;
	struct map binary_numbers; /* by the hash of a path and a build id: 1 + the index */
	struct map names;	   /* by the pointer to a symbol's raw name: 1 + its id */
	bool knows_kernel, missed_binary;
};

/* Takes in a RECORD_MMAP or RECORD_MMAP2. */
void perf_symbols_map(struct perf_symbols *symbols, const struct perf_record *record);

/*
 * Appends a struct perf_frame for each address of the call chain of @sample, or for its ip if it
 * has none. @misc is its record's.
 */
void perf_symbols_add_frames(struct perf_symbols *symbols, const struct perf_sample *sample,
			     uint16_t misc, struct text *out);

void perf_symbols_free(struct perf_symbols *symbols);
