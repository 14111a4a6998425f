/*
 * A recording is nearly in order, but how nearly only the whole of it can tell: records come
 * hundreds of rounds late, and some files have no rounds. So a first reading notes the range of
 * times in each run of its bytes. The second holds records back, and lets go whenever most of them
 * are earlier than all that is yet to come. A usual file is then sorted in a few hundred kilobytes,
 * and any other spills into the external sorter.
 *
 * Two threads take turns in the second reading: each sorts some records, converts them and stores
 * their rows, a step behind the other. So records stay in the cache of one core.
 */
#include "loaders/perf/order.h"

#include <pthread.h>

#include "lib/bisect.h"
#include "lib/sorter.h"
#include "loaders/perf/convert.h"
#include "loaders/perf/runs.h"
#include "loaders/perf/timed_reader.h"

#define LEAST_HELD_RUNS 8
#define UNSPILLED_AT_ONCE_BYTES (512 << 10)
#define MOST_HELD_BYTES (PREPARE_SORT_BYTES / 4)

struct ordering {
	struct perf_file *file;
	struct job *job;
	struct run_table runs;
	struct converter *converter;
	struct job helper;
	pthread_mutex_t lock; /* over all below */
	struct timed_reader reader;
	size_t parts_begun;
	uint64_t bytes_begun;
	bool has_ended;
	struct record_list held;
	struct sorter *spilled;	 /* held records that come before those of the list; or NULL */
	struct sorter *draining; /* the one before, while it is let go of; or NULL */
	uint64_t horizon;	 /* the latest time that is let go of */
	size_t first_held, first_unsettled; /* runs */
	struct error *error;
};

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

static void begin_part(struct ordering *ordering)
{
	const struct perf_file *file = ordering->file;

	perf_record_reader_free(&ordering->reader.records);
	ordering->has_ended =
		ordering->parts_begun == file->parts.count || ordering->job->cancelled;
	if (ordering->has_ended)
		return;

	const struct perf_part *part = &file->parts.items[ordering->parts_begun++];

	ordering->reader =
		timed_reader_of(file, part, ordering->bytes_begun, ordering->runs.run_bits);
	ordering->reader.records.is_quiet = false;
	ordering->bytes_begun += part->end - part->start;
}

/* Holds the records up to the first of another run, or up to the end. */
static void read_run(struct ordering *ordering)
{
	struct timed_reader *reader = &ordering->reader;
	const uint64_t run = reader->run;
	struct perf_record record;

	while (!ordering->has_ended) {
		if (UNLIKELY(ordering->job->cancelled || !timed_reader_next(reader, &record))) {
			begin_part(ordering);
			continue;
		}
		hold(ordering, reader->time, span_of(record.bytes, record.size));
		if (reader->run != run)
			break;
	}
	ordering->job->percent =
		(uint32_t)(FIRST_READING_PERCENT +
			   reader->run * (99 - FIRST_READING_PERCENT) / ordering->runs.count);
}

/* Returns whether enough of the held records can be let go, and then sets the horizon. */
static bool is_worthwhile(struct ordering *ordering)
{
	const struct run_times *runs = ordering->runs.times;
	const size_t next = (size_t)ordering->reader.run, held = next - ordering->first_held;

	if (ordering->has_ended) {
		ordering->horizon = UINT64_MAX;
		return true;
	}
	while (ordering->first_unsettled < next &&
	       runs[ordering->first_unsettled].greatest <= runs[next].least)
		ordering->first_unsettled++;
	if (held < LEAST_HELD_RUNS || 2 * (ordering->first_unsettled - ordering->first_held) < held)
		return false;
	ordering->horizon = runs[next].least;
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
		if (ordering->has_ended)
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

struct error *perf_prepare(struct trace *trace, struct job *job)
{
	struct perf_file *file = perf_file_of(trace);
	struct ordering ordering = {
		.file = file,
		.job = job,
		.runs = perf_read_runs(file, job),
		.converter = perf_converter_new(file),
		.helper.run = take_turns,
	};

	prepared_start(&file->rows);
	pthread_mutex_init(&ordering.lock, NULL);
	begin_part(&ordering);
	if (pool_width() > 1)
		job_offer(&ordering.helper);
	take_turns(&ordering.helper);
	job_cancel(&ordering.helper);
	pthread_mutex_destroy(&ordering.lock);
	perf_converter_free(ordering.converter);
	record_list_free(&ordering.held);
	prepared_finish(&file->rows, trace);
	free(ordering.runs.times);
	return ordering.error;
}
