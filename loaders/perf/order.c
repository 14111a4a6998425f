/*
 * A recording is nearly in order, but how nearly only the whole of it can tell: records come
 * hundreds of rounds late, and some files have no rounds. So a first reading notes the range of
 * times in each run of records. The second holds records back, and lets go whenever most of them
 * are earlier than all that is yet to come. A usual file is then sorted in a few hundred kilobytes,
 * and any other spills into the external sorter.
 *
 * Two threads take turns in the second reading: each sorts some records, converts them and stores
 * their rows, a step behind the other. So records stay in the cache of one core.
 */
#include "loaders/perf/order.h"

#include <pthread.h>

#include "lib/bisect.h"
#include "lib/i18n.h"
#include "lib/sorter.h"
#include "loaders/perf/convert.h"
#include "loaders/perf/sample.h"

#define LEAST_RUN_RECORDS 512
#define BYTES_PER_RUN_RECORD (4 << 20) /* a larger file has longer runs, not more of them */
#define LEAST_HELD_RUNS 8
#define FIRST_READING_PERCENT 20
#define UNSPILLED_AT_ONCE_BYTES (512 << 10)
#define MOST_HELD_BYTES (PREPARE_SORT_BYTES / 4)
#define TIME_LIMIT (UINT64_C(1) << 62)

struct run_times {
	uint64_t least, greatest;
};

/* A place in the parts of a file. */
struct part_walk {
	size_t parts_begun, runs;
	struct record_reader reader;
	uint64_t time;
	uint64_t bytes, bytes_after; /* of all parts, and of those not begun */
	bool has_ended;
};

struct ordering {
	struct perf_file *file;
	struct job *job;
	ARRAY(struct run_times)
	runs; /* after the first reading, `least` is of all later runs too */
	uint64_t run_records;
	struct part_walk reading;
	/* The second reading has these. */
	struct converter *converter;
	struct job helper;
	pthread_mutex_t lock; /* over `reading` and all below */
	struct record_list held;
	struct sorter *spilled;	 /* held records that come before those of the list; or NULL */
	struct sorter *draining; /* the one before, while it is let go of; or NULL */
	uint64_t horizon;	 /* the latest time that is let go of */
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

static void spill(struct ordering *ordering)
{
	struct record_list *held = &ordering->held;

	if (!ordering->spilled)
		ordering->spilled = sorter_new(&(struct sorter_options){
			.memory = PREPARE_SORT_BYTES / 2, .job = ordering->job });
	for (size_t i = 0; i < held->records.count; i++) {
		const uint64_t key = htobe64(held->records.items[i].time);

		sorter_add(ordering->spilled, span_of(&key, sizeof(key)),
			   record_list_bytes(held, &held->records.items[i]));
	}
	record_list_clear(held);
}

static inline void hold(struct ordering *ordering, uint64_t time, struct span record)
{
	record_list_add(&ordering->held, time, record);
	if (UNLIKELY(record_list_size(&ordering->held) > MOST_HELD_BYTES))
		spill(ordering);
}

/* Returns false after the last. */
static bool begin_part(struct ordering *ordering)
{
	struct part_walk *reading = &ordering->reading;
	const struct perf_file *file = ordering->file;

	perf_record_reader_free(&reading->reader);
	reading->reader = (struct record_reader){ file, .is_quiet = !ordering->converter };
	reading->has_ended = reading->parts_begun == file->parts.count || ordering->job->cancelled;
	if (reading->has_ended)
		return false;
	reading->reader.part = file->parts.items[reading->parts_begun++];
	reading->bytes_after -= reading->reader.part.end - reading->reader.part.start;
	reading->time = 0;
	return true;
}

static void begin_reading(struct ordering *ordering)
{
	const struct perf_file *file = ordering->file;

	ordering->reading = (struct part_walk){ 0 };
	for (size_t i = 0; i < file->parts.count; i++)
		ordering->reading.bytes += file->parts.items[i].end - file->parts.items[i].start;
	ordering->reading.bytes_after = ordering->reading.bytes;
	begin_part(ordering);
}

static void note_progress(struct ordering *ordering)
{
	const struct part_walk *reading = &ordering->reading;
	const uint64_t left =
		reading->bytes_after + reading->reader.part.end - reading->reader.part.start;
	const double share = 1 - (double)left / (double)MAX(reading->bytes, 1);

	ordering->job->percent =
		(uint32_t)(ordering->converter
				   ? FIRST_READING_PERCENT + share * (99 - FIRST_READING_PERCENT)
				   : share * FIRST_READING_PERCENT);
}

/* In the second reading it holds the records. The last run may be empty. */
static struct run_times read_run(struct ordering *ordering)
{
	struct part_walk *reading = &ordering->reading;
	const bool holds = ordering->converter;
	struct run_times run = { UINT64_MAX, 0 };
	struct perf_record record;

	for (uint64_t left = ordering->run_records; left;) {
		if (UNLIKELY(ordering->job->cancelled ||
			     !next_timed(&reading->reader, &record, &reading->time))) {
			if (begin_part(ordering))
				continue;
			break;
		}
		run = (struct run_times){ MIN(run.least, reading->time),
					  MAX(run.greatest, reading->time) };
		if (holds)
			hold(ordering, reading->time, span_of(record.bytes, record.size));
		left--;
	}
	reading->runs++;
	note_progress(ordering);
	return run;
}

/* Returns whether enough of the held records can be let go, and then sets the horizon. */
static bool is_worthwhile(struct ordering *ordering)
{
	const struct run_times *runs = ordering->runs.items;
	const size_t count = ordering->reading.runs, held = count - ordering->first_held;

	if (ordering->reading.has_ended) {
		ordering->horizon = UINT64_MAX;
		return true;
	}
	if (count >= ordering->runs.count)
		return false;
	while (ordering->first_unsettled < count &&
	       runs[ordering->first_unsettled].greatest <= runs[count].least)
		ordering->first_unsettled++;
	if (held < LEAST_HELD_RUNS || 2 * (ordering->first_unsettled - ordering->first_held) < held)
		return false;
	ordering->horizon = runs[count].least;
	ordering->first_held = ordering->first_unsettled;
	return true;
}

static void take_draining(struct ordering *ordering, struct record_list *sorted)
{
	struct sorter_record record;

	while (sorter_next(ordering->draining, &record)) {
		const uint64_t time = load_u64(record.key.data, true);

		if (time > ordering->horizon)
			hold(ordering, time, record.payload);
		else
			record_list_add(sorted, time, record.payload);
		if (sorted->bytes.length >= UNSPILLED_AT_ONCE_BYTES)
			return;
	}
	ordering->error = error_first(ordering->error, sorter_failure(ordering->draining));
	sorter_free(ordering->draining);
	ordering->draining = NULL;
}

static void take_held(struct ordering *ordering, struct record_list *sorted)
{
	record_list_sort(&ordering->held);

	const struct listed_record *listed = ordering->held.records.items;
	const size_t count = ordering->held.records.count;
	const size_t ripe = BISECT(at, count, listed[at].time <= ordering->horizon);
	const struct record_list spare = *sorted;

	*sorted = ordering->held;
	sorted->records.count = ripe;
	ordering->held = spare;
	for (size_t i = ripe; i < count; i++)
		record_list_add(&ordering->held, listed[i].time,
				record_list_bytes(sorted, &listed[i]));
}

/* Puts the next records, in order, into the empty @sorted. Returns false if none is left. */
static bool take_sorted(struct ordering *ordering, struct record_list *sorted)
{
	if (!ordering->draining) {
		if (ordering->reading.has_ended)
			return false;
		do
			read_run(ordering);
		while (!is_worthwhile(ordering));
		if (!ordering->spilled) {
			take_held(ordering, sorted);
			return true;
		}
		spill(ordering);
		ordering->draining = ordering->spilled;
		ordering->spilled = NULL;
	}
	take_draining(ordering, sorted);
	return true;
}

static void take_turns(struct job *job)
{
	struct ordering *ordering = CONTAINER_OF(job, struct ordering, helper);
	struct record_list sorted = { 0 }, rows = { 0 };

	pthread_mutex_lock(&ordering->lock);
	while (take_sorted(ordering, &sorted)) {
		perf_converter_take_turn(ordering->converter);
		pthread_mutex_unlock(&ordering->lock);
		perf_convert(ordering->converter, &sorted, &rows);
		record_list_clear(&sorted);
		pthread_mutex_lock(&ordering->lock);
	}
	pthread_mutex_unlock(&ordering->lock);
	record_list_free(&sorted);
	record_list_free(&rows);
}

static void read_times(struct ordering *ordering)
{
	begin_reading(ordering);
	do {
		const struct run_times run = read_run(ordering);

		*ARRAY_ADD(&ordering->runs) = run;
	} while (!ordering->reading.has_ended);
	for (size_t i = ordering->runs.count - 1; i--;)
		ordering->runs.items[i].least =
			MIN(ordering->runs.items[i].least, ordering->runs.items[i + 1].least);
}

struct error *perf_prepare(struct trace *trace, struct job *job)
{
	struct perf_file *file = perf_file_of(trace);
	struct ordering ordering = {
		.file = file,
		.job = job,
		.run_records = MAX(LEAST_RUN_RECORDS, trace->stream_bytes / BYTES_PER_RUN_RECORD),
		.helper.run = take_turns,
	};

	read_times(&ordering);
	prepared_start(&file->rows);
	ordering.converter = perf_converter_new(file);
	pthread_mutex_init(&ordering.lock, NULL);
	begin_reading(&ordering);
	if (pool_width() > 1)
		job_offer(&ordering.helper);
	take_turns(&ordering.helper);
	job_cancel(&ordering.helper);
	pthread_mutex_destroy(&ordering.lock);
	perf_converter_free(ordering.converter);
	record_list_free(&ordering.held);
	prepared_finish(&file->rows, trace);
	free(ordering.runs.items);
	return ordering.error;
}
