/*
 * A record is a 32-bit type, 16 bits of flags, its 16-bit size, a body, and a tail of a 32-bit pid,
 * a 32-bit tid and a 64-bit time.
 */
#include "loaders/uftrace/perf.h"

#include "lib/i18n.h"
#include "loaders/uftrace/salvage.h"

#define HEADER_BYTES 8
#define TAIL_BYTES 16
#define LARGEST_RECORD 8192 /* a mapping with its path, should a recorder ask for those */
#define COMM_BYTES 16

enum perf_type {
	PERF_LOST = 2,
	PERF_COMM = 3,
	PERF_EXIT = 4,
	PERF_FORK = 7,
	PERF_SWITCH = 14,
	PERF_TYPE_END = 128,
};

enum perf_flag {
	PERF_SWITCH_OUT = 0x2000,
	PERF_PREEMPTED = 0x4000,
};

struct schedule_record {
	uint32_t type, tid;
	uint16_t flags, size;
	int64_t time;
	const uint8_t *body;
	size_t body_size;
};

static bool body_fits(const struct schedule_record *record)
{
	switch (record->type) {
	case PERF_SWITCH:
		return !record->body_size;
	case PERF_EXIT:
	case PERF_FORK:
		return record->body_size == 24;
	case PERF_COMM:
		return record->body_size > 8 && record->body_size <= 8 + COMM_BYTES;
	case PERF_LOST:
		return record->body_size == 16;
	default:
		return record->type && record->type < PERF_TYPE_END;
	}
}

static bool parse_record(struct uftrace_cursor *cursor, struct schedule_record *record)
{
	const bool big_endian = recording_of(cursor->base.trace)->info.big_endian;
	const uint8_t *at;

	if (window_fetch(&cursor->window, cursor->offset, HEADER_BYTES, &at) < HEADER_BYTES)
		return false;
	record->type = load_u32(at, big_endian);
	record->flags = load_u16(at + 4, big_endian);
	record->size = load_u16(at + 6, big_endian);
	record->body_size = (size_t)record->size - HEADER_BYTES - TAIL_BYTES;
	if (record->size < HEADER_BYTES + TAIL_BYTES || record->size > LARGEST_RECORD ||
	    record->size % 8 || !body_fits(record) ||
	    window_fetch(&cursor->window, cursor->offset, record->size, &at) < record->size)
		return false;
	record->body = at + HEADER_BYTES;
	record->tid = load_u32(at + record->size - 12, big_endian);
	record->time = (int64_t)load_u64(at + record->size - 8, big_endian);
	if (record->type == PERF_EXIT || record->type == PERF_FORK) {
		record->tid = load_u32(record->body + 8, big_endian);
		record->time = (int64_t)load_u64(record->body + 16, big_endian);
	} else if (record->type == PERF_COMM) {
		record->tid = load_u32(record->body + 4, big_endian);
	}
	return record->time > 0 &&
	       (!cursor->time || (record->time >= cursor->time - NANOSECONDS_PER_SECOND &&
				  record->time - cursor->time < LONGEST_SILENCE));
}

static void skip_damage(struct uftrace_cursor *cursor, struct batch *batch)
{
	struct schedule_record record;
	const bool at_end = cursor->window.end - cursor->offset < HEADER_BYTES + TAIL_BYTES + 24;

	if (at_end && cursor->base.trace->catalog->is_live) {
		cursor->offset = cursor->window.end;
		return;
	}
	uftrace_stream_damage(cursor, batch, uftrace_stream_standin(cursor),
			      at_end ? _("the last record is cut short or overwritten")
				     : _("records are overwritten"));
	do
		cursor->offset += 8;
	while (cursor->offset < cursor->window.end &&
	       !(parse_record(cursor, &record) && record.type == PERF_SWITCH));
}

static struct event *add_switch(struct recording *recording, struct batch *batch,
				const struct schedule_record *record, uint32_t task)
{
	const bool leaving = record->flags & PERF_SWITCH_OUT;
	const bool preempted = record->flags & PERF_PREEMPTED;
	const enum uftrace_type out_type = preempted ? TYPE_PREEMPTED : TYPE_SWITCH_OUT;
	struct event *event = batch_add(batch, recording, leaving ? out_type : TYPE_SWITCH_IN, task,
					record->time);

	event->domain = DOMAIN_SCHEDULE;
	event->flags = EVENT_WAIT | EVENT_SAME_TEXT;
	event->kind = leaving ? EVENT_ENTER : EVENT_EXIT;
	event->role = leaving ? ROLE_SWITCH_OUT : ROLE_SWITCH_IN;
	if (leaving) {
		event->state = preempted ? STATE_RUNNABLE : STATE_SLEEPING;
		event->function = recording->wait_names[preempted];
	}
	return event;
}

static struct event *add_task_event(struct recording *recording, struct batch *batch,
				    const struct schedule_record *record, uint32_t task)
{
	const bool exited = record->type == PERF_EXIT;
	struct event *event = batch_add(batch, recording, exited ? TYPE_TASK_EXIT : TYPE_TASK_NEW,
					task, record->time);

	event->payload = record->body;
	event->size = (uint32_t)record->body_size;
	event->flags = EVENT_SAME_TEXT;
	if (exited) {
		event->role = ROLE_SWITCH_OUT;
		event->state = STATE_DEAD;
	} else {
		event->role = ROLE_FORK;
		event->other = task;
	}
	return event;
}

static struct event *add_rename(struct recording *recording, struct batch *batch,
				const struct schedule_record *record, uint32_t task)
{
	struct event *event = batch_add(batch, recording, TYPE_TASK_NAME, task, record->time);

	event->payload = record->body + 8;
	event->size = (uint32_t)strnlen((const char *)event->payload, record->body_size - 8);
	event->comm = catalog_add_name(recording->trace.catalog, event->payload, event->size);
	return event;
}

static void decode_record(struct uftrace_cursor *cursor, struct batch *batch,
			  const struct schedule_record *record)
{
	struct recording *recording = recording_of(cursor->base.trace);
	struct event *event;
	uint32_t task;

	if (!recording_task(recording, record->tid, &task) && record->type != PERF_LOST) {
		/* The recorder makes a thread's file only when it first empties its buffer. */
		if (!recording->folder.is_unfinished || !record->tid || record->tid > INT32_MAX)
			return;
		task = uftrace_thread_task(recording, (int32_t)record->tid);
	}
	if (record->type == PERF_LOST) {
		const uint64_t count = load_u64(record->body + 8, recording->info.big_endian);

		event = batch_add(batch, recording, TYPE_LOST, uftrace_stream_standin(cursor),
				  record->time);
		event->amount = (uint32_t)MIN(count, UINT32_MAX);
	} else if (record->type == PERF_SWITCH) {
		event = add_switch(recording, batch, record, task);
	} else if (record->type == PERF_EXIT || record->type == PERF_FORK) {
		event = add_task_event(recording, batch, record, task);
	} else if (record->type == PERF_COMM) {
		event = add_rename(recording, batch, record, task);
	} else {
		return;
	}
	/* A new task is recorded on its parent's CPU, where it does not run. */
	event->cpu = record->type == PERF_FORK ? CPU_NONE : (uint16_t)cursor->stream->number;
	if (event->payload)
		block_list_add(batch->blocks, cursor->window.block);
}

static void read_perf(struct uftrace_cursor *cursor, struct batch *batch)
{
	while (batch_wants_more(batch) && cursor->offset < cursor->window.end) {
		struct schedule_record record;

		if (!parse_record(cursor, &record)) {
			skip_damage(cursor, batch);
			continue;
		}
		decode_record(cursor, batch, &record);
		cursor->offset += record.size;
		cursor->time = record.time;
	}
}

const struct stream_kind uftrace_perf_streams = { "perf-cpu", read_perf };

void uftrace_perf_task_fields(const struct recording *recording, const struct event *event,
			      struct field_sink *sink)
{
	sink_unsigned(sink, "ppid", load_u32(event->payload + 4, recording->info.big_endian));
	sink_unsigned(sink, "ptid", load_u32(event->payload + 12, recording->info.big_endian));
}
