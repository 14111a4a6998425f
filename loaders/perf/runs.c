/*
 * Only the records before it tell where a record starts. But a reader that is set down anywhere
 * soon falls into step with them, so a helper reads the second half of a part. Its times count if
 * the first half ends in the very record that it began with.
 */
#include "loaders/perf/runs.h"

#include "loaders/perf/timed_reader.h"

#define LEAST_RUN_BITS 16
#define MOST_RUNS 65536 /* a larger file has longer runs, not more of them */
#define LEAST_BYTES_TO_HALVE (1 << 20)
#define RECORDS_TO_FALL_INTO_STEP 64

struct half {
	struct job job;
	struct timed_reader reader;
	struct run_table table;
	struct job *owner;
	bool shows_progress;
};

static struct run_times *empty_runs(size_t count)
{
	struct run_times *times = xcalloc(count, sizeof(*times));

	for (size_t run = 0; run < count; run++)
		times[run].least = UINT64_MAX;
	return times;
}

static void widen(struct run_times *times, struct run_times by)
{
	times->least = MIN(times->least, by.least);
	times->greatest = MAX(times->greatest, by.greatest);
}

/* Goes on through the first record at or after @until, and returns its offset, or OFFSET_NONE. */
static uint64_t read_half(struct half *half, uint64_t until)
{
	struct timed_reader *reader = &half->reader;
	struct perf_record record;

	for (uint64_t run = 0; timed_reader_next(reader, &record); run = reader->run) {
		widen(&half->table.times[reader->run],
		      (struct run_times){ reader->time, reader->time });
		if (UNLIKELY(record.offset >= until))
			return record.offset;
		if (LIKELY(run == reader->run))
			continue;
		if (half->owner->cancelled || half->job.cancelled)
			break;
		if (half->shows_progress)
			half->owner->percent =
				(uint32_t)(reader->run * FIRST_READING_PERCENT / half->table.count);
	}
	return OFFSET_NONE;
}

static void read_to_end(struct job *job)
{
	read_half(CONTAINER_OF(job, struct half, job), UINT64_MAX);
}

/* Moves @reader on to a record near the middle, and returns its offset, or OFFSET_NONE. */
static uint64_t fall_into_step(struct timed_reader *reader)
{
	struct perf_part *part = &reader->records.part;
	struct perf_record record;

	if (pool_width() == 1 || part->end - part->start < LEAST_BYTES_TO_HALVE)
		return OFFSET_NONE;
	part->start += (part->end - part->start) / 16 * 8;
	for (size_t i = 0; i < RECORDS_TO_FALL_INTO_STEP; i++) {
		if (!timed_reader_next(reader, &record) || reader->records.zstd)
			return OFFSET_NONE;
	}
	return record.type == RECORD_SAMPLE ? record.offset : OFFSET_NONE;
}

static void read_part(struct timed_reader reader, struct run_table table, struct job *owner)
{
	struct half first = {
		.reader = reader, .table = table, .owner = owner, .shows_progress = true
	};
	struct half second = {
		.job.run = read_to_end, .reader = reader, .table = table, .owner = owner
	};
	const uint64_t middle = fall_into_step(&second.reader), time = second.reader.time;
	bool is_read = false;

	if (middle != OFFSET_NONE) {
		second.table.times = empty_runs(table.count);
		job_offer(&second.job);
		is_read = read_half(&first, middle) == middle && first.reader.time == time &&
			  !first.reader.records.zstd;
		if (is_read)
			job_finish(&second.job);
		job_cancel(&second.job);
		for (size_t run = 0; is_read && run < table.count; run++)
			widen(&table.times[run], second.table.times[run]);
		free(second.table.times);
	}
	if (!is_read && !owner->cancelled)
		read_to_end(&first.job);
	perf_record_reader_free(&first.reader.records);
	perf_record_reader_free(&second.reader.records);
}

struct run_table perf_read_runs(const struct perf_file *file, struct job *job)
{
	const struct perf_part *const parts = file->parts.items;
	struct run_table table = { .run_bits = LEAST_RUN_BITS };
	uint64_t bytes = 0, before = 0;

	for (size_t i = 0; i < file->parts.count; i++)
		bytes += parts[i].end - parts[i].start;
	while (bytes >> table.run_bits >= MOST_RUNS)
		table.run_bits++;
	table.count = (size_t)(bytes >> table.run_bits) + 1;
	table.times = empty_runs(table.count);
	for (size_t i = 0; i < file->parts.count && !job->cancelled; i++) {
		read_part(timed_reader_of(file, &parts[i], before, table.run_bits), table, job);
		before += parts[i].end - parts[i].start;
	}
	for (size_t run = table.count - 1; run--;)
		table.times[run].least = MIN(table.times[run].least, table.times[run + 1].least);
	return table;
}
