#include "loaders/perf/convert.h"

#include <pthread.h>

#include "lib/i18n.h"
#include "loaders/perf/sample.h"
#include "loaders/perf/symbols.h"
#include "loaders/perf/tracepoint.h"

#define MISC_EXEC 0x2000
#define MISC_START_UP_FORK 0x2000 /* the process was there already, and its maps are listed */
#define MISC_SWITCH_OUT 0x2000
#define MISC_PREEMPTED 0x4000
/* Of the rows that wait to be stored. One record can make thousands of rows. */
#define MOST_ROW_BYTES (4 << 20)

struct converter {
	struct perf_file *file;
	struct perf_threads threads;
	struct perf_symbols symbols;
	struct perf_tracepoints tracepoints;
	struct map counter_values; /* by id: 1 + what it last read */
	pthread_mutex_t converting, storing;
	/* Those of the thread that converts. Their bytes end with the row under way. */
	struct record_list *rows;
	size_t row_at;
	uint64_t time; /* of the record under way */
	bool told_of_throttling;
};

struct converter *perf_converter_new(struct perf_file *file)
{
	struct converter *converter = xcalloc(1, sizeof(*converter));

	converter->file = converter->threads.file = converter->symbols.file = file;
	converter->tracepoints.threads = &converter->threads;
	pthread_mutex_init(&converter->converting, NULL);
	pthread_mutex_init(&converter->storing, NULL);
	return converter;
}

void perf_converter_free(struct converter *converter)
{
	perf_threads_free(&converter->threads);
	perf_symbols_free(&converter->symbols);
	perf_tracepoints_free(&converter->tracepoints);
	map_free(&converter->counter_values);
	pthread_mutex_destroy(&converter->converting);
	pthread_mutex_destroy(&converter->storing);
	free(converter);
}

/* Starts a row, of no task in particular. The result lasts until more is appended. */
static struct perf_row *start_row(struct converter *converter, uint32_t type, uint16_t cpu,
				  struct span raw)
{
	struct text *bytes = &converter->rows->bytes;

	converter->row_at = bytes->length;

	struct perf_row *row =
		(struct perf_row *)text_reserve(bytes, sizeof(struct perf_row) + raw.length);

	*row = (struct perf_row){ .task = TASK_OF_CPU,
				  .tid = TID_NONE,
				  .cpu = cpu,
				  .type = (uint16_t)type,
				  .raw_size = (uint16_t)raw.length };
	memcpy(row + 1, raw.data, raw.length);
	bytes->length += sizeof(*row) + raw.length;
	return row;
}

/* Called with the lock `storing`, which it drops. */
static void store_rows(struct converter *converter, struct record_list *rows)
{
	struct perf_file *file = converter->file;

	for (size_t i = 0; i < rows->records.count; i++)
		prepared_add_timed(&file->rows, &file->trace, (int64_t)rows->records.items[i].time,
				   record_list_bytes(rows, &rows->records.items[i]));
	pthread_mutex_unlock(&converter->storing);
	record_list_clear(rows);
}

static void end_row(struct converter *converter)
{
	record_list_end(converter->rows, converter->time, converter->row_at);
	if (UNLIKELY(converter->rows->bytes.length > MOST_ROW_BYTES)) {
		pthread_mutex_lock(&converter->storing);
		store_rows(converter, converter->rows);
	}
}

static void set_task(struct converter *converter, struct perf_row *row, int32_t pid, int32_t tid)
{
	if (tid == TID_NONE)
		return;

	struct perf_thread *thread = perf_thread_of(&converter->threads, tid, row->cpu);

	if (!thread->pid && pid > 0) {
		thread->pid = pid;
		thread->task = 0;
	}
	row->task = perf_thread_task(&converter->threads, thread, tid, row->cpu);
	row->comm = thread->comm;
	row->tid = tid;
}

static void store_damage(struct converter *converter)
{
	start_row(converter, ROW_DAMAGE, CPU_NONE, span_of("", 0))->kind = EVENT_LOST;
	end_row(converter);
}

static void refuse_sample(struct converter *converter)
{
	catalog_damage(converter->file->trace.catalog, converter->file->trace.path, OFFSET_NONE,
		       _("a sample is too short for the fields of its event"));
	store_damage(converter);
}

/*
 * A dying thread has no tid any more, and in a container tids are the container's own. The raw data
 * has the one that other tracepoints know the thread by.
 */
static void set_tracepoint_task(struct converter *converter, struct perf_row *row,
				const struct perf_sample *sample, const struct event_format *format)
{
	const int32_t tid =
		format->pid ? (int32_t)field_number(format->pid, (const uint8_t *)sample->raw.data)
			    : sample->tid;

	set_task(converter, row, tid == sample->tid ? sample->pid : 0, tid);
	if (!row->comm && sample->tid > 0)
		row->comm = perf_thread_of(&converter->threads, sample->tid, row->cpu)->comm;
}

static void store_sample(struct converter *converter, const struct perf_sample *sample,
			 uint16_t misc)
{
	const struct perf_attribute *attribute = sample->attribute;
	const struct event_class *class = attribute->class;
	const size_t number = (size_t)(attribute - converter->file->attributes.items);
	struct perf_row *row = start_row(converter, ROW_FIRST_ATTRIBUTE + (uint32_t)number,
					 sample->cpu, class ? sample->raw : span_of("", 0));

	if (class && class->format && row->raw_size) {
		/* Reading the row's copy would stall, since that is still being stored. */
		const uint8_t *raw = (const uint8_t *)sample->raw.data;

		if (!format_accepts(class->format, raw, row->raw_size)) {
			refuse_sample(converter);
			return;
		}
		set_tracepoint_task(converter, row, sample, class->format);
		perf_interpret_tracepoint(&converter->tracepoints, class, raw, row);
	} else {
		set_task(converter, row, sample->pid, sample->tid);
	}
	if (!class)
		text_append(
			&converter->rows->bytes,
			&(struct perf_row_numbers){ sample->ip, sample->period, sample->address },
			sizeof(struct perf_row_numbers));
	if (!class || sample->chain_length)
		perf_symbols_add_frames(&converter->symbols, sample, misc, &converter->rows->bytes);
	end_row(converter);
}

/* A sample that reads a group's counters is a sample of each that has grown, by that much. */
static void store_counters(struct converter *converter, const struct perf_sample *sample,
			   uint16_t misc)
{
	const bool big_endian = converter->file->big_endian;

	for (uint32_t i = 0; i < sample->counter_count; i++) {
		const uint8_t *counter = sample->counters + (size_t)i * sample->counter_bytes;
		const uint64_t value = MIN(load_u64(counter, big_endian), INT64_MAX);
		const uint64_t id = load_u64(counter + sample->counter_id_at, big_endian);
		const uint64_t before = MAX(map_get(&converter->counter_values, id), 1) - 1;
		struct perf_sample member = *sample;

		if (!(member.attribute = perf_attribute_of(converter->file, id)))
			continue;
		map_set(&converter->counter_values, id, value + 1);
		member.period = value - before;
		if (member.attribute != sample->attribute)
			member.raw = span_of("", 0);
		if (value > before)
			store_sample(converter, &member, misc);
	}
}

static void store_loss(struct converter *converter, const struct perf_sample *trailer,
		       uint64_t count)
{
	struct perf_row *row = start_row(converter, ROW_LOST, trailer->cpu, span_of("", 0));

	set_task(converter, row, trailer->pid, trailer->tid);
	/* What was lost is a CPU's, and may be of any task. */
	if (row->cpu != CPU_NONE)
		row->task = TASK_OF_CPU;
	row->kind = EVENT_LOST;
	row->other = (uint32_t)MIN(count, UINT32_MAX);
	end_row(converter);
}

/* Of a CPU's two records for one switch, that of the task which leaves tells it all. */
static void store_switch(struct converter *converter, const struct perf_record *record,
			 const struct perf_sample *trailer)
{
	struct reader body = perf_record_body(converter->file, record);
	const bool is_out = record->misc & MISC_SWITCH_OUT;
	const bool has_peer = record->type == RECORD_CPU_SWITCH;
	struct perf_row_peer peer;

	peer.pid = (int32_t)reader_u32(&body);
	peer.tid = (int32_t)reader_u32(&body);

	struct perf_row *row = start_row(converter, is_out ? ROW_SWITCH_OUT : ROW_SWITCH_IN,
					 trailer->cpu, span_of(&peer, has_peer ? sizeof(peer) : 0));

	set_task(converter, row, trailer->pid, trailer->tid);
	if (is_out)
		row->state = record->misc & MISC_PREEMPTED ? STATE_RUNNABLE
			     : trailer->tid == TID_NONE	   ? STATE_DEAD
							   : STATE_SLEEPING;
	if (converter->file->has_sched_switch) {
		/* The tracepoint tells more, and a switch must count once. */
		row->role = has_peer || is_out ? ROLE_NONE : ROLE_SWITCH_IN;
	} else if (has_peer && is_out && peer.tid != TID_NONE) {
		struct perf_thread *next = perf_thread_of(&converter->threads, peer.tid, row->cpu);

		row->role = ROLE_SWITCH;
		row->other = perf_thread_task(&converter->threads, next, peer.tid, row->cpu);
		row->function = next->comm;
	} else {
		row->role = is_out ? ROLE_SWITCH_OUT : has_peer ? ROLE_NONE : ROLE_SWITCH_IN;
	}
	end_row(converter);
}

static void follow_name(struct converter *converter, const struct perf_record *record)
{
	struct reader body = perf_record_body(converter->file, record);
	const int32_t pid = (int32_t)reader_u32(&body), tid = (int32_t)reader_u32(&body);

	perf_thread_lives(&converter->threads, pid, tid,
			  catalog_add_string(converter->file->trace.catalog, reader_string(&body)));
	if (record->misc & MISC_EXEC && pid > 0)
		process_maps_clear(&converter->symbols.maps, pid);
}

static void follow_fork_or_exit(struct converter *converter, const struct perf_record *record)
{
	struct reader body = perf_record_body(converter->file, record);
	const int32_t pid = (int32_t)reader_u32(&body), parent_pid = (int32_t)reader_u32(&body);
	const int32_t tid = (int32_t)reader_u32(&body), parent_tid = (int32_t)reader_u32(&body);

	if (body.failed || pid <= 0)
		return;
	if (record->type == RECORD_EXIT) {
		if (perf_thread_exits(&converter->threads, tid))
			process_maps_exit(&converter->symbols.maps, pid);
		return;
	}
	perf_thread_lives(&converter->threads, pid, tid,
			  parent_tid > 0
				  ? perf_thread_of(&converter->threads, parent_tid, CPU_NONE)->comm
				  : 0);
	if (pid != parent_pid && pid == tid && !(record->misc & MISC_START_UP_FORK))
		process_maps_fork(&converter->symbols.maps, pid, parent_pid);
}

static void convert_other(struct converter *converter, const struct perf_record *record,
			  const struct perf_sample *trailer)
{
	struct reader body = perf_record_body(converter->file, record);

	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		perf_symbols_map(&converter->symbols, record);
		break;
	case RECORD_COMM:
		follow_name(converter, record);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		follow_fork_or_exit(converter, record);
		break;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		reader_bytes(&body, record->type == RECORD_LOST ? 8 : 0);
		store_loss(converter, trailer, reader_u64(&body));
		break;
	case RECORD_THROTTLE:
		if (!converter->told_of_throttling)
			catalog_warn(
				converter->file->trace.catalog,
				_("%s: the kernel paused the sampling at times, since its rate "
				  "was too high; weights are too low there"),
				converter->file->trace.path);
		converter->told_of_throttling = true;
		break;
	default:
		store_switch(converter, record, trailer);
	}
}

static void convert_record(struct converter *converter, const struct perf_record *record)
{
	const struct perf_file *file = converter->file;
	const struct perf_attribute *attribute =
		record->type == RECORD_DAMAGE ? NULL : perf_record_attribute(file, record);
	struct perf_sample sample;

	if (!attribute) {
		store_damage(converter);
	} else if (record->type != RECORD_SAMPLE) {
		perf_read_trailer(file, attribute, record, &sample);
		convert_other(converter, record, &sample);
	} else if (!perf_read_sample(file, attribute, record, &sample)) {
		refuse_sample(converter);
	} else if (sample.counter_count) {
		store_counters(converter, &sample, record->misc);
	} else {
		store_sample(converter, &sample, record->misc);
	}
}

void perf_converter_take_turn(struct converter *converter)
{
	pthread_mutex_lock(&converter->converting);
}

void perf_convert(struct converter *converter, struct record_list *sorted, struct record_list *rows)
{
	/* Fields are read in whole words. */
	memset(text_reserve(&sorted->bytes, sizeof(uint64_t)), 0, sizeof(uint64_t));
	converter->rows = rows;
	for (size_t i = 0; i < sorted->records.count; i++) {
		const struct listed_record *listed = &sorted->records.items[i];
		struct perf_record record =
			perf_record_at((const uint8_t *)sorted->bytes.data + listed->at,
				       converter->file->big_endian);

		record.size = listed->size;
		converter->time = listed->time;
		convert_record(converter, &record);
	}
	pthread_mutex_lock(&converter->storing);
	pthread_mutex_unlock(&converter->converting);
	store_rows(converter, rows);
}
