/* Reads the records that matter of one part, each with its time and the run that it lies in. */
#pragma once

#include "lib/i18n.h"
#include "loaders/perf/sample.h"

#define TIME_LIMIT (UINT64_C(1) << 62)

/* Runs are stretches of 2^`run_bits` bytes, counted through all parts of a file. */
struct timed_reader {
	struct record_reader records;
	uint64_t shift; /* from an offset in this part to one in all of them; it may wrap */
	uint32_t run_bits;
	/* Of the last record. One without a time keeps that of the one before. Runs never go back.
	 */
	uint64_t time, run;
};

static inline bool perf_record_matters(uint32_t type)
{
	const uint32_t wanted = 1 << RECORD_DAMAGE | 1 << RECORD_MMAP | 1 << RECORD_LOST |
				1 << RECORD_COMM | 1 << RECORD_EXIT | 1 << RECORD_THROTTLE |
				1 << RECORD_FORK | 1 << RECORD_SAMPLE | 1 << RECORD_MMAP2 |
				1 << RECORD_LOST_SAMPLES | 1 << RECORD_SWITCH |
				1 << RECORD_CPU_SWITCH;

	return type < 32 && wanted >> type & 1;
}

/*
 * Stores the record's time, if it has one, and cuts a sample down to what is used of it. Returns
 * false if the record does not fit its attribute.
 */
static ALWAYS_INLINE bool perf_read_time(const struct perf_file *file, struct perf_record *record,
					 uint64_t *time)
{
	const struct perf_attribute *attribute = perf_record_attribute(file, record);
	const uint32_t size = record->size - RECORD_HEADER_BYTES;
	struct perf_sample sample;
	uint64_t found = *time;

	if (!attribute)
		return false;

	const bool is_timed = attribute->sample_type & SAMPLE_TIME;

	if (record->type != RECORD_SAMPLE) {
		if (size < attribute->trailer_bytes)
			return false;
		if (is_timed && attribute->has_trailer)
			found = load_u64(record->bytes + record->size - attribute->time_from_end,
					 file->big_endian);
		*time = found < TIME_LIMIT ? found : 0;
		return true;
	}
	if (attribute->sample_type & SAMPLE_USER_STACK) {
		const struct perf_record whole = *record;

		if (!perf_read_sample(file, attribute, &whole, &sample))
			return false;
		record->size = sample.size;
	}
	if (is_timed) {
		if (size < attribute->time_at + 8)
			return false;
		found = load_u64(record->bytes + RECORD_HEADER_BYTES + attribute->time_at,
				 file->big_endian);
	}
	*time = found < TIME_LIMIT ? found : *time;
	return found < TIME_LIMIT;
}

/* Returns false after the last record. */
static ALWAYS_INLINE bool timed_reader_next(struct timed_reader *reader, struct perf_record *record)
{
	static const uint8_t damage[RECORD_HEADER_BYTES];
	const struct perf_file *file = reader->records.file;

	while (perf_record_next(&reader->records, record)) {
		if (!perf_record_matters(record->type))
			continue;
		reader->run =
			MAX(reader->run, (record->offset + reader->shift) >> reader->run_bits);
		if (record->type != RECORD_DAMAGE && !perf_read_time(file, record, &reader->time)) {
			if (!reader->records.is_quiet)
				catalog_damage(file->trace.catalog,
					       reader->records.part.input->path, record->offset,
					       _("a record fits none of the recorded events"));
			*record = (struct perf_record){ RECORD_DAMAGE, 0, damage, sizeof(damage),
							record->offset };
		}
		/* Those with no time are totals of losses that were told already. */
		if (record->type != RECORD_LOST_SAMPLES || reader->time)
			return true;
	}
	return false;
}

/* A reader of @part, which comes after @bytes_before in other parts. Free its `records`. */
static inline struct timed_reader timed_reader_of(const struct perf_file *file,
						  const struct perf_part *part,
						  uint64_t bytes_before, uint32_t run_bits)
{
	return (struct timed_reader){ .records = { file, *part, .is_quiet = true },
				      .shift = bytes_before - part->start,
				      .run_bits = run_bits };
}
