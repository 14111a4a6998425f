/* Takes apart a sample, or the trailer of another record, by the layout of its attribute. */
#pragma once

#include "loaders/perf/records.h"

#define TID_NONE (-1) /* not recorded, or of a thread that has exited */

/* The bits of an attribute's `read_format`. */
enum perf_read_bit {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
};

/* The pointers are into the record. What the layout lacks is zero, unless it says otherwise. */
struct perf_sample {
	const struct perf_attribute *attribute;
	int32_t pid, tid; /* or TID_NONE */
	uint16_t cpu;	  /* or CPU_NONE */
	uint64_t ip, address, period;
	const uint8_t *counters; /* each is a value, and at `counter_id_at` bytes its id */
	uint32_t counter_count, counter_bytes, counter_id_at;
	const uint8_t *chain;
	uint32_t chain_length;
	struct span raw;
	uint32_t size; /* of the record as far as it is understood */
};

/* The attribute of a record of the kernel's. NULL if it is too short, or has an unknown id. */
const struct perf_attribute *perf_record_attribute(const struct perf_file *file,
						   const struct perf_record *record);

/* Fills @sample from a RECORD_SAMPLE of @attribute. Returns false if it is too short. */
bool perf_read_sample(const struct perf_file *file, const struct perf_attribute *attribute,
		      const struct perf_record *record, struct perf_sample *sample);

/* Fills in the task and CPU of another record, which must have room for its trailer. */
void perf_read_trailer(const struct perf_file *file, const struct perf_attribute *attribute,
		       const struct perf_record *record, struct perf_sample *sample);
