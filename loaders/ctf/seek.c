/* Finding a place in a stream with no index: a time, or the first context switch. */
#include "lib/bisect.h"
#include "loaders/ctf/cursor.h"

/* An extent has no more marks than this, however many packets it has. */
#define MOST_MARKS 4096
#define LEAST_MARK_BYTES 16384

/* Decoding more than this to find a time is the index's job, which shows its progress. */
#define MOST_SKIPPED_BYTES (128 << 20)

#define GLANCE_EVENTS 256
#define GLANCE_READ_SIZE 32768

/* Events that are looked at and dropped. */
struct glance {
	struct event events[GLANCE_EVENTS];
	struct block_list blocks;
};

static uint32_t read_glance(struct stream_cursor *cursor, struct glance *glance)
{
	struct batch batch = { glance->events, 0, GLANCE_EVENTS, &glance->blocks, .wanted = NULL };

	ctf_read(cursor, &batch);
	block_list_free(&glance->blocks);
	glance->blocks = (struct block_list){ 0 };
	return batch.count;
}

static void mark_extent(const struct ctf_stream *stream, uint32_t index)
{
	struct ctf_extent *const extent = &stream->extents.items[index];
	const uint64_t spacing = MAX((extent->end - extent->start) / MOST_MARKS, LEAST_MARK_BYTES);
	struct ctf_scan scan = ctf_scan_extent(stream, index);

	for (uint64_t last = extent->start; ctf_scan_next(&scan);) {
		if (scan.packet.offset - last < spacing)
			continue;
		last = scan.packet.offset;
		*ARRAY_ADD(&extent->marks) =
			(struct ctf_mark){ last, ctf_packet_time(&scan.packet) };
	}
	extent->is_marked = true;
}

static uint64_t find_by_marks(struct ctf_trace *trace, const struct ctf_stream *stream,
			      uint32_t index, int64_t time)
{
	const struct ctf_extent *const extent = &stream->extents.items[index];

	pthread_mutex_lock(&trace->lock);
	if (!extent->is_marked)
		mark_extent(stream, index);
	pthread_mutex_unlock(&trace->lock);

	const struct ctf_mark *const marks = extent->marks.items;
	const size_t before = BISECT(at, extent->marks.count, marks[at].time < time);

	return before ? marks[before - 1].offset : extent->start;
}

/* A late packet among those that begin before @time, or the stream's first. */
static struct ctf_spot find_packet(struct ctf_trace *trace, const struct ctf_stream *stream,
				   int64_t time)
{
	const struct ctf_clock *const clock = stream->class->plan->clock;
	const size_t before = BISECT(at, stream->extents.count,
				     ctf_time(clock, stream->extents.items[at].begin) < time);

	if (!before)
		return ctf_first_spot(stream);

	const uint32_t index = (uint32_t)before - 1;
	const struct ctf_extent *const extent = &stream->extents.items[index];
	uint64_t offset = ctf_index_find(stream->class, &extent->file, time);

	if (offset < extent->start || offset >= extent->end)
		offset = find_by_marks(trace, stream, index, time);
	return ctf_spot_at(stream, index, offset);
}

struct seek_result {
	bool is_found;
	struct ctf_spot spot;
	uint64_t size;	    /* of its packet */
	int64_t first_time; /* of the packet at which the search began */
};

/*
 * Looks from @spot for the last packet with events that begins no later than @latest. The packet at
 * @spot itself will not do unless it is the stream's first: its losses follow from the one before.
 */
static struct seek_result find_landing(const struct ctf_stream *stream, struct ctf_spot spot,
				       int64_t latest)
{
	const bool is_start = !spot.extent && spot.offset == stream->extents.items->start;
	struct seek_result landing = { is_start, spot, 0, INT64_MIN };
	struct ctf_scan scan = ctf_scan_extent(stream, spot.extent);

	scan.offset = spot.offset;
	for (bool is_first = true;;) {
		const bool has_packet = ctf_scan_next(&scan);

		spot.tally.is_known &= !scan.skipped;
		if (!has_packet) {
			if (++spot.extent == stream->extents.count)
				return landing;
			scan = ctf_scan_extent(stream, spot.extent);
			continue;
		}
		if (is_first)
			landing.first_time = ctf_packet_time(&scan.packet);
		if (ctf_packet_time(&scan.packet) > latest)
			return landing;
		spot.offset = scan.packet.offset;
		spot.is_inside = false;
		if ((is_start || !is_first) && scan.packet.content_bits > scan.packet.head_bits)
			landing = (struct seek_result){ true, spot, scan.packet.content_bits / 8,
							landing.first_time };
		ctf_spot_enter(&spot, stream, &scan.packet);
		is_first = false;
	}
}

static struct seek_result land_before(struct ctf_trace *trace, const struct ctf_stream *stream,
				      int64_t time)
{
	for (int64_t bound = time;;) {
		const struct seek_result landing =
			find_landing(stream, find_packet(trace, stream, bound),
				     MIN(bound, MAX(time, INT64_MIN + 1) - 1));

		if (landing.is_found)
			return landing;
		bound = landing.first_time < bound ? landing.first_time : INT64_MIN;
	}
}

/* Moves on by whole glances that end before @time, but never past the last event. */
static void skip_events(struct ctf_cursor *cursor, int64_t time)
{
	struct glance glance = { 0 };
	struct ctf_spot landing = cursor->spot;

	for (bool is_before = true; is_before;) {
		const struct ctf_spot start = cursor->spot;
		const uint32_t count = read_glance(&cursor->base, &glance);

		is_before = count;
		if (count)
			landing = start;
		for (uint32_t i = 0; i < count; i++)
			is_before &= glance.events[i].time < time;
	}
	ctf_cursor_move(cursor, landing);
}

bool ctf_seek(struct stream_cursor *base, int64_t time)
{
	struct ctf_cursor *const cursor = CONTAINER_OF(base, struct ctf_cursor, base);
	const struct ctf_stream *const stream = cursor->stream;
	const struct ctf_extent *const last = &stream->extents.items[stream->extents.count - 1];
	struct seek_result landing = { .spot = ctf_first_spot(stream),
				       .size = last->bytes_before + last->end - last->start };

	if (!stream->class->plan->clock)
		return false;
	if (stream->has_begin_times)
		landing = land_before(cursor->trace, stream, time);
	if (landing.size > MOST_SKIPPED_BYTES)
		return false;
	ctf_cursor_move(cursor, landing.spot);
	skip_events(cursor, time);
	return true;
}

static bool is_switch(const struct event *event)
{
	return event->role == ROLE_SWITCH || event->role == ROLE_SWITCH_OUT ||
	       event->role == ROLE_SWITCH_IN;
}

/* Replaces @first if the stream has an earlier switch on @cpu near its start. */
static void find_switch(struct trace *trace, uint32_t stream, uint16_t cpu, struct event *first)
{
	struct stream_cursor *cursor = ctf_cursor_open(trace, stream, GLANCE_READ_SIZE);
	struct glance glance = { 0 };
	bool is_over = false;

	for (uint32_t seen = 0, count; !is_over && seen < LIMIT_CTF_LOOK_AHEAD; seen += count) {
		count = read_glance(cursor, &glance);
		is_over = !count;
		for (uint32_t i = 0; i < count && !is_over; i++) {
			const struct event *const event = &glance.events[i];

			is_over = is_switch(first) && event->time >= first->time;
			if (!is_over && is_switch(event) && event->cpu == cpu) {
				*first = *event;
				is_over = true;
			}
		}
	}
	ctf_cursor_close(cursor);
}

bool ctf_first_task(struct trace *base, uint16_t cpu, uint32_t *task, uint32_t *comm)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);
	const uint16_t band = base->catalog->cpu_band;
	const uint8_t machine = base->stream_machines ? (uint8_t)(cpu / band) : base->machine;
	struct event first = EVENT_BLANK;

	if (base->stream_machines)
		cpu %= band;
	for (uint32_t i = 0; i < trace->streams.count; i++) {
		const struct ctf_stream *const stream = &trace->streams.items[i];

		if ((stream->cpu == cpu || stream->cpu == CPU_NONE) && stream->machine == machine &&
		    ctf_has_switches(stream->class->metadata))
			find_switch(base, i, cpu, &first);
	}
	if (first.role != ROLE_SWITCH && first.role != ROLE_SWITCH_OUT)
		return false;
	*task = first.task;
	*comm = first.comm;
	return true;
}
