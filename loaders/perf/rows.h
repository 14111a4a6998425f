/*
 * An event as prepare() stores it, with its task, meaning and symbols worked out. A row is a struct
 * perf_row; then `raw_size` bytes; then, of a sample that is no tracepoint, a struct
 * perf_row_numbers; and then its frames, from the leaf outwards. An event's payload is its row.
 * The time is kept apart, so that events which are otherwise alike can share a row.
 */
#pragma once

#include "loaders/perf/perf.h"

/* A row's and an event's `type`: one of these, or ROW_FIRST_ATTRIBUTE plus an attribute's index. */
enum perf_row_type {
	ROW_LOST,
	ROW_DAMAGE,
	ROW_SWITCH_OUT, /* the raw bytes, if any, are a struct perf_row_peer */
	ROW_SWITCH_IN,
	ROW_FIRST_ATTRIBUTE,
};

/* Members are those of struct event. */
struct perf_row {
	uint32_t task, comm, function, other;
	int32_t tid; /* for the dump */
	uint16_t cpu, type, level, raw_size;
	uint8_t kind, role, state, context, domain;
} __attribute__((packed, may_alias));

struct perf_row_peer {
	int32_t pid, tid;
} __attribute__((packed, may_alias));

struct perf_row_numbers {
	uint64_t ip, period, address;
} __attribute__((packed, may_alias));

#define NO_SYMBOL UINT32_MAX

struct perf_frame {
	uint64_t address;  /* in a user's file, the offset */
	uint32_t function; /* with no symbol, "[FILE]" or "[unknown]" */
	uint32_t offset;   /* into the function, or NO_SYMBOL */
	uint32_t path;	   /* of what holds the code, or 0 */
} __attribute__((packed, may_alias));

/* The parts of a row. */
struct perf_row_view {
	const struct perf_row *row;
	const struct perf_attribute *attribute; /* NULL unless it is a sample */
	const uint8_t *raw;
	const struct event_format *format;	/* of `raw`, or NULL */
	const struct perf_row_numbers *numbers; /* or NULL */
	const struct perf_frame *frames;
	size_t frame_count;
};

static inline struct perf_row_view perf_row_view(const struct perf_file *file,
						 const struct event *event)
{
	struct perf_row_view view = { (const struct perf_row *)event->payload,
				      .raw = event->payload + sizeof(struct perf_row) };
	const uint8_t *rest = view.raw + view.row->raw_size;

	if (event->type < ROW_FIRST_ATTRIBUTE)
		return view;
	view.attribute = &file->attributes.items[event->type - ROW_FIRST_ATTRIBUTE];
	if (!view.attribute->class) {
		view.numbers = (const struct perf_row_numbers *)rest;
		rest += sizeof(*view.numbers);
	} else if (view.row->raw_size) {
		view.format = view.attribute->class->format;
	}
	view.frames = (const struct perf_frame *)rest;
	view.frame_count = (size_t)(event->payload + event->size - rest) / sizeof(*view.frames);
	return view;
}

/* The loader's operations on its one stream. */
struct stream_cursor *perf_cursor_open(struct trace *trace, uint32_t stream, size_t read_size);
void perf_cursor_close(struct stream_cursor *base);
void perf_read(struct stream_cursor *base, struct batch *batch);
void perf_save(const struct stream_cursor *base, struct text *out);
void perf_restore(struct stream_cursor *base, struct reader *saved);
