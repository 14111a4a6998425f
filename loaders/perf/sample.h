/* Takes apart a sample, or the trailer of another record, by the layout of its attribute. */
#pragma once

#include "loaders/perf/attributes.h"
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

/*
 * The attribute of a record of the kernel's. NULL if it is too short, or has an unknown id. The
 * first attribute tells where the id lies for all.
 */
static ALWAYS_INLINE const struct perf_attribute *
perf_record_attribute(const struct perf_file *file, const struct perf_record *record)
{
	const struct perf_attribute *first = file->attributes.items;
	const uint64_t fields = first->sample_type;
	const bool is_sample = record->type == RECORD_SAMPLE;
	const uint32_t size = record->size - RECORD_HEADER_BYTES;
	uint32_t at;

	if (file->attributes.count == 1 || !(fields & (SAMPLE_IDENTIFIER | SAMPLE_ID)) ||
	    (!is_sample && !first->has_trailer))
		return first;
	if (fields & SAMPLE_IDENTIFIER)
		at = is_sample ? 0 : size - 8;
	else if (is_sample)
		at = first->time_at + (fields & SAMPLE_TIME ? 8 : 0) +
		     (fields & SAMPLE_ADDRESS ? 8 : 0);
	else
		at = size - first->time_from_end + (fields & SAMPLE_TIME ? 8 : 0);
	if (size < 8 || at > size - 8)
		return NULL;

	const uint64_t id = load_u64(record->bytes + RECORD_HEADER_BYTES + at, file->big_endian);

	return id ? perf_attribute_of(file, id) : first;
}

/* Fills @sample from a RECORD_SAMPLE of @attribute. Returns false if it is too short. */
bool perf_read_sample(const struct perf_file *file, const struct perf_attribute *attribute,
		      const struct perf_record *record, struct perf_sample *sample);

/* Fills in the task and CPU of another record, which must have room for its trailer. */
void perf_read_trailer(const struct perf_file *file, const struct perf_attribute *attribute,
		       const struct perf_record *record, struct perf_sample *sample);
