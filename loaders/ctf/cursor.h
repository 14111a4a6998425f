/* Reading a stream forward. */
#pragma once

#include "loaders/ctf/call_names.h"
#include "loaders/ctf/tasks.h"
#include "loaders/ctf/trace.h"

/* A resume point: all that decides which events come next. */
struct ctf_spot {
	uint32_t extent;
	uint64_t offset;  /* of the packet */
	bool is_inside;	  /* its head has been read and counted */
	bool is_reported; /* and so has damage in it */
	uint64_t position;
	uint64_t clock;
	uint64_t begin; /* the clock at the start of the last packet */
	struct ctf_tally tally;
	struct ctf_losses losses; /* counted, but not yet made events */
	bool has_thread;
	int64_t thread;		/* that the last event named: a loss ends its calls */
	uint32_t pid_namespace; /* of that thread */
};

struct ctf_cursor {
	struct stream_cursor base;
	struct ctf_trace *trace;
	const struct ctf_stream *stream;
	struct ctf_spot spot;
	struct ctf_window window;
	struct ctf_packet packet; /* at the spot, while there is a piece */
	struct block *piece;
	uint16_t cpu;
	bool has_warned[2];
	bool has_warned_of_clock;
	struct ctf_tasks tasks;
	struct ctf_call_names call_names;
};

/* The spot just before the packet at @offset of an extent, knowing nothing of earlier ones. */
struct ctf_spot ctf_spot_at(const struct ctf_stream *stream, uint32_t extent, uint64_t offset);

static inline struct ctf_spot ctf_first_spot(const struct ctf_stream *stream)
{
	return ctf_spot_at(stream, 0, stream->extents.items->start);
}

/* Counts @packet, which lies at @spot, and moves inside it. */
void ctf_spot_enter(struct ctf_spot *spot, const struct ctf_stream *stream,
		    const struct ctf_packet *packet);

/* Any spot with an extent of the cursor's stream is safe. */
void ctf_cursor_move(struct ctf_cursor *cursor, struct ctf_spot spot);

/* The loader's operations. */
struct stream_cursor *ctf_cursor_open(struct trace *trace, uint32_t stream, size_t read_size);
void ctf_cursor_close(struct stream_cursor *cursor);
void ctf_read(struct stream_cursor *cursor, struct batch *batch);
void ctf_save(const struct stream_cursor *cursor, struct text *out);
void ctf_restore(struct stream_cursor *cursor, struct reader *saved);
bool ctf_seek(struct stream_cursor *cursor, int64_t time);
struct block *ctf_detach(struct trace *trace, struct event *event);
bool ctf_first_task(struct trace *trace, uint16_t cpu, uint32_t *task, uint32_t *comm);

/*
 * Decodes events of the cursor's packet from its spot into @batch, until that is full, the packet's
 * content ends, or one fails; then returns false, with the fault in @walker. The piece's base and
 * the walker's limit must cover the spot.
 */
bool ctf_decode(struct ctf_cursor *cursor, struct ctf_walker *walker, struct batch *batch);

/*
 * Steps @walker over one event of @stream and moves @clock on to its time, without making an event
 * of it. Returns false if there is none there.
 */
bool ctf_skip_event(struct ctf_trace *trace, const struct ctf_stream_class *stream,
		    const struct ctf_piece *piece, struct ctf_walker *walker, uint64_t *clock);

/* Warns that the clock of the cursor's stream was seen to go back. */
void ctf_warn_of_clock(struct ctf_cursor *cursor);
