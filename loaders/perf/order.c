/*
 * A recording is nearly in order, but how nearly only the whole of it can tell: records come
 * hundreds of rounds late, and some files have no rounds. So a first reading notes the range of
 * times in each run of records. The second feeds a sorter, and empties it whenever most of what it
 * holds is earlier than all that is yet to come. A usual file is then sorted in a few hundred
 * kilobytes, and any other spills to disk. Another thread converts what is in order meanwhile.
 */
#include "loaders/perf/order.h"

#include "lib/i18n.h"
#include "lib/sorter.h"
#include "loaders/perf/convert.h"

#define LEAST_RUN_RECORDS 512
#define BYTES_PER_RUN_RECORD (4 << 20) /* a larger file has longer runs, not more of them */
#define LEAST_HELD_RUNS 8
#define FIRST_READING_PERCENT 20
#define CONVERTED_AT_ONCE_BYTES (512 << 10)
#define TIME_LIMIT (UINT64_C(1) << 62)

struct run_times {
	uint64_t least, greatest;
};

/* In a list of records, this comes before each. */
struct listed_record {
	int64_t time;
	size_t size;
};

struct conversion_job {
	struct job job;
	const struct perf_file *file;
	struct converter *converter;
	struct text records;
};

struct ordering {
	struct perf_file *file;
	struct job *job;
	ARRAY(struct run_times)
	runs; /* after the first reading, `least` is of all later runs too */
	uint64_t run_records;
	/* The second reading has these. */
	struct sorter *sorter;
	struct text sorted; /* the records for the next conversion */
	struct conversion_job conversion;
	size_t first_held, first_unsettled; /* runs */
	struct error *error;
};

static bool is_wanted(uint32_t type)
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
static bool read_time(const struct perf_file *file, struct perf_record *record, uint64_t *time)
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
		if (!perf_read_sample(file, attribute, record, &sample))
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

/* The next record that matters. One without a time keeps the @time of the one before. */
static bool next_timed(struct record_reader *reader, struct perf_record *record, uint64_t *time)
{
	static const uint8_t damage[RECORD_HEADER_BYTES];

	while (perf_record_next(reader, record)) {
		if (!is_wanted(record->type))
			continue;
		if (record->type != RECORD_DAMAGE && !read_time(reader->file, record, time)) {
			if (!reader->is_quiet)
				catalog_damage(reader->file->trace.catalog,
					       reader->part.input->path, record->offset,
					       _("a record fits none of the recorded events"));
			*record = (struct perf_record){ .bytes = damage, .size = sizeof(damage) };
		}
		/* Those with no time are totals of losses that were told already. */
		if (record->type != RECORD_LOST_SAMPLES || *time)
			return true;
	}
	return false;
}

static struct sorter *new_sorter(struct job *job)
{
	return sorter_new(&(struct sorter_options){ .memory = PREPARE_SORT_BYTES / 2, .job = job });
}

static void convert_records(struct job *job)
{
	const struct conversion_job *conversion = CONTAINER_OF(job, struct conversion_job, job);
	struct converter *const converter = conversion->converter;
	const bool big_endian = conversion->file->big_endian;
	const uint8_t *at = (const uint8_t *)conversion->records.data;
	struct listed_record listed;

	for (size_t left = conversion->records.length; left; left -= sizeof(listed) + listed.size) {
		memcpy(&listed, at, sizeof(listed));

		struct perf_record record = perf_record_at(at + sizeof(listed), big_endian);

		record.size = (uint32_t)listed.size;
		perf_convert(converter, &record, listed.time);
		at += sizeof(listed) + listed.size;
	}
}

/* Waits for the conversion under way, and offers the next. */
static void hand_over(struct ordering *ordering)
{
	struct conversion_job *conversion = &ordering->conversion;

	job_finish(&conversion->job);

	const struct text spare = conversion->records;

	conversion->records = ordering->sorted;
	ordering->sorted = spare;
	ordering->sorted.length = 0;
	job_offer(&conversion->job);
}

/* Converts what the sorter holds up to @horizon, and leaves the rest in a new one. */
static void release(struct ordering *ordering, uint64_t horizon)
{
	struct sorter *full = ordering->sorter;
	struct sorter_record sorted;

	ordering->sorter = new_sorter(ordering->job);
	while (sorter_next(full, &sorted)) {
		const uint64_t time = load_u64(sorted.key.data, true);

		if (time > horizon) {
			sorter_add(ordering->sorter, sorted.key, sorted.payload);
			continue;
		}
		text_append(&ordering->sorted,
			    &(struct listed_record){ (int64_t)time, sorted.payload.length },
			    sizeof(struct listed_record));
		text_append(&ordering->sorted, sorted.payload.data, sorted.payload.length);
		if (ordering->sorted.length >= CONVERTED_AT_ONCE_BYTES)
			hand_over(ordering);
	}
	ordering->error = error_first(ordering->error, sorter_failure(full));
	sorter_free(full);
}

/* Called once the first @count runs are in the sorter. */
static void release_if_worthwhile(struct ordering *ordering, size_t count)
{
	const struct run_times *runs = ordering->runs.items;
	const size_t held = count - ordering->first_held;

	if (count >= ordering->runs.count)
		return;
	while (ordering->first_unsettled < count &&
	       runs[ordering->first_unsettled].greatest <= runs[count].least)
		ordering->first_unsettled++;
	if (held >= LEAST_HELD_RUNS &&
	    2 * (ordering->first_unsettled - ordering->first_held) >= held) {
		release(ordering, runs[count].least);
		ordering->first_held = ordering->first_unsettled;
	}
}

static void note_progress(struct ordering *ordering, uint64_t bytes)
{
	const double share = (double)bytes / (double)MAX(ordering->file->trace.stream_bytes, 1);

	ordering->job->percent =
		(uint32_t)(ordering->sorter
				   ? FIRST_READING_PERCENT + share * (99 - FIRST_READING_PERCENT)
				   : share * FIRST_READING_PERCENT);
}

/* Either reading, by whether there is a sorter. */
static void read_parts(struct ordering *ordering)
{
	const struct perf_file *file = ordering->file;
	struct run_times run = { UINT64_MAX, 0 };
	uint64_t in_run = 0, bytes_before = 0;
	size_t run_count = 0;

	for (size_t i = 0; i < file->parts.count; i++) {
		const struct perf_part *part = &file->parts.items[i];
		struct record_reader reader = { file, *part, .is_quiet = !ordering->sorter };
		struct perf_record record;
		uint64_t time = 0;

		while (!ordering->job->cancelled && next_timed(&reader, &record, &time)) {
			const uint64_t key = htobe64(time);

			run = (struct run_times){ MIN(run.least, time), MAX(run.greatest, time) };
			if (ordering->sorter)
				sorter_add(ordering->sorter, span_of(&key, sizeof(key)),
					   span_of(record.bytes, record.size));
			if (++in_run < ordering->run_records)
				continue;
			if (ordering->sorter)
				release_if_worthwhile(ordering, ++run_count);
			else
				*ARRAY_ADD(&ordering->runs) = run;
			note_progress(ordering, bytes_before + reader.part.start - part->start);
			run = (struct run_times){ UINT64_MAX, 0 };
			in_run = 0;
		}
		bytes_before += part->end - part->start;
		perf_record_reader_free(&reader);
	}
	if (!ordering->sorter)
		*ARRAY_ADD(&ordering->runs) = run;
}

struct error *perf_prepare(struct trace *trace, struct job *job)
{
	struct perf_file *file = perf_file_of(trace);
	struct ordering ordering = {
		.file = file,
		.job = job,
		.run_records = MAX(LEAST_RUN_RECORDS, trace->stream_bytes / BYTES_PER_RUN_RECORD),
	};

	read_parts(&ordering);
	for (size_t i = ordering.runs.count - 1; i--;)
		ordering.runs.items[i].least =
			MIN(ordering.runs.items[i].least, ordering.runs.items[i + 1].least);
	prepared_start(&file->rows);
	ordering.conversion = (struct conversion_job){
		{ .run = convert_records }, file, perf_converter_new(file), { 0 }
	};
	ordering.sorter = new_sorter(job);
	read_parts(&ordering);
	release(&ordering, UINT64_MAX);
	sorter_free(ordering.sorter);
	hand_over(&ordering);
	job_finish(&ordering.conversion.job);
	perf_converter_free(ordering.conversion.converter);
	text_free(&ordering.conversion.records);
	text_free(&ordering.sorted);
	prepared_finish(&file->rows, trace);
	free(ordering.runs.items);
	return ordering.error;
}
