/* Reading a stream forward, and finding a time in it. These are operations of struct loader. */
#pragma once

#include "loaders/tracedat/chunks.h"
#include "loaders/tracedat/meaning.h"

enum cursor_flag {
	CURSOR_IN_PAGE = 1 << 0,  /* `page.position` counts, and a loss before the page is told */
	CURSOR_HAS_TIME = 1 << 1, /* `page.time` counts */
	CURSOR_IN_GAP = 1 << 2,	  /* nothing could be read since the last damage */
};

struct tracedat_cursor {
	struct stream_cursor base;
	struct interpreter interpreter;
	size_t read_size;
	/* The resume point, with what the interpreter remembers. */
	uint64_t offset; /* of the chunk in the file */
	uint64_t at;	 /* of the page, or of the line, in the chunk */
	uint32_t flags;
	struct ring_page page; /* its `data` is NULL until the page is open */

	struct chunk chunk; /* its block is NULL until it is read */
};

struct stream_cursor *tracedat_cursor_open(struct trace *trace, uint32_t stream, size_t read_size);
void tracedat_cursor_close(struct stream_cursor *base);
void tracedat_read(struct stream_cursor *base, struct batch *batch);
void tracedat_save(const struct stream_cursor *base, struct text *out);
void tracedat_restore(struct stream_cursor *base, struct reader *saved);
bool tracedat_seek(struct stream_cursor *base, int64_t time);
bool tracedat_first_task(struct trace *trace, uint16_t cpu, uint32_t *task, uint32_t *comm);

/* The rest is for the files that implement these. */

enum cursor_step {
	CURSOR_READY, /* `at` lies within the chunk's block */
	CURSOR_DAMAGED,
	CURSOR_END,
};

/* Reads the chunk that the cursor is in, or the next. Reports damage, and steps over it. */
enum cursor_step cursor_load(struct tracedat_cursor *cursor);

/* Moves to the start of the chunk at @offset. */
void cursor_move(struct tracedat_cursor *cursor, uint64_t offset);

/* Adds an EVENT_LOST, flagged @flags, to @batch. */
struct event *cursor_add_gap(struct tracedat_cursor *cursor, struct batch *batch, int64_t time,
			     uint8_t flags);

/* tracedat_read() for the text of a latency tracer. */
void cursor_read_lines(struct tracedat_cursor *cursor, struct batch *batch);

/* The time at which the first stream with pages starts, or 0. */
int64_t tracedat_start_time(struct tracedat *file);
