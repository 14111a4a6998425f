/* Moves through a stream's packets, a window of bytes at a time, and marks what is missing. */
#include "loaders/ctf/cursor.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "loaders/ctf/print.h"
#include "loaders/ctf/resync.h"

#define BATCH_BYTES (1 << 20)

/* One call of read(). */
struct filling {
	struct batch *batch;
	const struct block *window; /* the last one that was added to the batch */
	size_t bytes;
};

static const struct ctf_extent *extent_of(const struct ctf_cursor *cursor)
{
	return &cursor->stream->extents.items[cursor->spot.extent];
}

struct ctf_spot ctf_spot_at(const struct ctf_stream *stream, uint32_t extent, uint64_t offset)
{
	const uint64_t begin = stream->extents.items[extent].begin;

	return (struct ctf_spot){
		.extent = extent, .offset = offset, .clock = begin, .begin = begin
	};
}

void ctf_spot_enter(struct ctf_spot *spot, const struct ctf_stream *stream,
		    const struct ctf_packet *packet)
{
	const bool is_first = !spot->extent && packet->offset == stream->extents.items->start;

	spot->is_inside = true;
	spot->is_reported = false;
	spot->position = packet->head_bits;
	spot->losses = ctf_count_losses(&spot->tally, packet, is_first);
	if (packet->begin_bits)
		spot->clock = spot->begin =
			ctf_advance_clock(spot->begin, packet->begin, packet->begin_bits);
}

static void drop_piece(struct ctf_cursor *cursor)
{
	block_unref(cursor->piece);
	cursor->piece = NULL;
}

static void note_progress(struct ctf_cursor *cursor)
{
	const struct ctf_extent *const extent = extent_of(cursor);
	const struct ctf_spot *const spot = &cursor->spot;
	const uint64_t offset = spot->offset + (spot->is_inside ? spot->position / 8 : 0);

	cursor->base.progress =
		extent->bytes_before + CLAMP(offset, extent->start, extent->end) - extent->start;
}

void ctf_cursor_move(struct ctf_cursor *cursor, struct ctf_spot spot)
{
	drop_piece(cursor);
	cursor->spot = spot;
	note_progress(cursor);
}

struct stream_cursor *ctf_cursor_open(struct trace *base, uint32_t number, size_t read_size)
{
	struct ctf_cursor *cursor = xcalloc(1, sizeof(*cursor));
	const struct ctf_stream *const stream = &ctf_trace_of(base)->streams.items[number];

	cursor->base.trace = cursor->tasks.trace = base;
	cursor->trace = ctf_trace_of(base);
	cursor->stream = stream;
	cursor->spot = ctf_first_spot(stream);
	cursor->window.read_size = MAX(read_size, CTF_HEAD_READ_SIZE);
	cursor->tasks.stream = number;
	cursor->tasks.machine = stream->machine;
	cursor->tasks.thread_name = stream->thread_name;
	cursor->tasks.path = stream->extents.items->file.data->path;
	return &cursor->base;
}

void ctf_cursor_close(struct stream_cursor *base)
{
	struct ctf_cursor *const cursor = CONTAINER_OF(base, struct ctf_cursor, base);

	drop_piece(cursor);
	ctf_window_close(&cursor->window);
	free(cursor);
}

/* The block has @room more bytes at its end. */
static struct block *make_piece(const uint8_t *head, uint64_t head_bits, const char *context,
				size_t context_length, size_t room)
{
	const size_t head_size = (size_t)((head_bits + 7) / 8);
	struct block *block =
		block_new(sizeof(struct ctf_piece) + head_size + context_length + room);
	uint8_t *const copy = block->data + sizeof(struct ctf_piece);

	memcpy(copy, head, head_size);
	if (context_length)
		memcpy(copy + head_size, context, context_length);
	*(struct ctf_piece *)block->data = (struct ctf_piece){
		.context = { (const char *)copy + head_size, (uint32_t)context_length },
		.head = copy,
		.head_bits = head_bits,
	};
	return block;
}

/* The copy keeps its place in the packet, on which the alignment of its fields depends. */
struct block *ctf_detach(struct trace *trace, struct event *event)
{
	(void)trace;
	if (event->kind == EVENT_LOST)
		return NULL;

	const struct ctf_piece *old = ctf_piece_of(event);
	struct block *block = make_piece(old->head, old->head_bits, old->context.text,
					 old->context.length, event->size);
	uint8_t *copy =
		memcpy(block->data + block->size - event->size, event->payload, event->size);

	((struct ctf_piece *)block->data)->base =
		(uintptr_t)copy - ((uintptr_t)event->payload - old->base);
	event->payload = copy;
	event->extra = (uintptr_t)block->data + (event->extra & 7);
	return block;
}

/* Reads the head of the packet at the spot. Returns what is wrong with it, or NULL. */
static const char *load_packet(struct ctf_cursor *cursor)
{
	struct ctf_packet *const packet = &cursor->packet;
	const char *const problem =
		ctf_read_packet(&cursor->window, cursor->stream->class->metadata,
				extent_of(cursor)->file.data, cursor->spot.offset, packet);

	if (problem)
		return problem;

	const struct ctf_stream_plan *const plan = packet->class->plan;
	const struct ctf_piece head = { .head = ctf_window_at(&cursor->window, packet->offset),
					.head_bits = packet->head_bits };
	struct text context = { 0 };
	struct ctf_walker walker;

	if (plan->steps) {
		ctf_enter_context(&walker, &plan->layout, &head);
		ctf_run_steps(plan->steps, &walker, &context);
	}
	cursor->piece = make_piece(head.head, head.head_bits, context.data, context.length, 0);
	cursor->cpu = packet->cpu;
	text_free(&context);
	return NULL;
}

/* Points the piece and @walker at the window. False if it does not hold the spot. */
static bool aim(struct ctf_cursor *cursor, struct ctf_walker *walker)
{
	const uint64_t byte = cursor->spot.position / 8, offset = cursor->spot.offset + byte;
	const size_t size = ctf_window_has(&cursor->window, extent_of(cursor)->file.data, offset);
	struct ctf_piece *piece = (struct ctf_piece *)cursor->piece->data;

	if (!size)
		return false;
	walker->base = (uintptr_t)ctf_window_at(&cursor->window, offset) - (uintptr_t)byte;
	walker->limit = MIN((byte + size) * 8, cursor->packet.content_bits);
	if (piece->base == walker->base)
		return true;
	/* Earlier events may still use the piece as it is. */
	if (piece->base) {
		struct block *copy = make_piece(piece->head, piece->head_bits, piece->context.text,
						piece->context.length, 0);

		drop_piece(cursor);
		cursor->piece = copy;
		piece = (struct ctf_piece *)copy->data;
	}
	piece->base = walker->base;
	return true;
}

static struct event *add_loss(struct ctf_cursor *cursor, struct batch *batch)
{
	const struct ctf_stream *const stream = cursor->stream;
	struct event *const event = &batch->events[batch->count++];

	*event = EVENT_BLANK;
	event->kind = EVENT_LOST;
	event->name = cursor->trace->lost_name;
	event->time = ctf_time(stream->class->plan->clock, cursor->spot.clock);
	event->cpu = stream->cpu;
	if (cursor->spot.has_thread)
		event->task = ctf_thread(&cursor->tasks, cursor->spot.thread,
					 cursor->spot.pid_namespace, stream->cpu, 0);
	else if (stream->cpu != CPU_NONE && ctf_has_switches(stream->class->metadata))
		event->task = TASK_OF_CPU;
	else
		event->task = ctf_standin(&cursor->tasks, stream->cpu);
	return event;
}

static void add_damage(struct ctf_cursor *cursor, struct batch *batch, uint64_t offset,
		       const char *cause)
{
	catalog_damage(cursor->trace->base.catalog, extent_of(cursor)->file.data->path, offset,
		       "%s", cause);
	add_loss(cursor, batch)->flags = EVENT_DAMAGED;
}

/* Makes an event of the count at @count, which is one of the spot's losses. */
static void add_dropped(struct ctf_cursor *cursor, struct batch *batch, uint64_t *count)
{
	const bool are_events = count == &cursor->spot.losses.events;
	struct event *const event = add_loss(cursor, batch);

	event->extra = *count;
	event->amount = are_events ? (uint32_t)MIN(*count, UINT32_MAX) : 0;
	*count = 0;
	if (cursor->has_warned[are_events])
		return;
	cursor->has_warned[are_events] = true;
	catalog_warn(cursor->trace->base.catalog,
		     are_events ? _("%s: the tracer discarded events; 'tracenav info' counts them")
				: _("%s: the tracer lost packets; 'tracenav info' counts them"),
		     cursor->trace->base.path);
}

void ctf_warn_of_clock(struct ctf_cursor *cursor)
{
	if (cursor->has_warned_of_clock)
		return;
	cursor->has_warned_of_clock = true;
	catalog_warn(cursor->trace->base.catalog,
		     _("%s: the clock goes back, so the span and durations across that moment are "
		       "too short"),
		     cursor->tasks.path);
}

/*
 * Whether the packet at the spot is the last of a live stream, and not all there. If so, ends the
 * stream.
 */
static bool await_packet(struct ctf_cursor *cursor, bool is_cut)
{
	const struct ctf_extent *const extent = extent_of(cursor);
	struct ctf_spot *const spot = &cursor->spot;

	if (!is_cut || !cursor->trace->base.catalog->is_live ||
	    spot->extent + 1 < cursor->stream->extents.count ||
	    ctf_search_packet(cursor->stream->class->metadata, extent->file.data, spot->offset,
			      extent->end) < extent->end)
		return false;
	spot->offset = extent->end;
	spot->is_inside = false;
	drop_piece(cursor);
	return true;
}

/* The caller frees it. */
static char *explain(const struct ctf_cursor *cursor, const struct ctf_walker *walker)
{
	switch (walker->fault) {
	case CTF_FAULT_SHORT:
		if (walker->limit == cursor->packet.content_bits)
			return xstrdup(_("an event runs past the end of its packet"));
		return xstrdup(cursor->window.failure ? strerror(cursor->window.failure)
						      : _("the file ends inside a packet"));
	case CTF_FAULT_NO_OPTION:
		return xstrdup(_("an event's variant has no option for its tag"));
	case CTF_FAULT_LONG_VARINT:
		return xstrdup(_("an event has an integer of more than 64 bits"));
	case CTF_FAULT_EMPTY_FIELDS:
		return xasprintf(_("an event has more empty fields than the limit of %d"),
				 LIMIT_CTF_EMPTY_FIELDS);
	case CTF_FAULT_UNKNOWN_CLASS:
		return xasprintf(_("the event id %" PRIu64 " is not in the metadata"),
				 walker->roles[CTF_ROLE_EVENT_CLASS]);
	case CTF_FAULT_BAD_CLASS:
		return xstrdup(_("an event is of a class whose declaration is faulty"));
	case CTF_FAULT_EMPTY_EVENT:
		return xstrdup(_("an event takes no room, so the next cannot be found"));
	case CTF_FAULT_LATE_EVENT:
		return xstrdup(_("an event is later than the end of its packet"));
	default:
		return xasprintf(_("an event is larger than the limit of %d MiB"),
				 LIMIT_EVENT_BYTES >> 20);
	}
}

/*
 * Events have no length, so one that fails takes the rest of its packet with it. Where that would
 * be the whole file, the next events are searched for.
 */
static void abandon_packet(struct ctf_cursor *cursor, const struct ctf_walker *walker,
			   struct batch *batch)
{
	struct ctf_spot *const spot = &cursor->spot;
	const struct ctf_packet *const packet = &cursor->packet;
	const bool is_padding = !ctf_packet_has(packet, CTF_ROLE_CONTENT_SIZE) &&
				packet->content_bits - spot->position < 8;

	/* A packet that does not give its size ends with the file. */
	if (await_packet(cursor, walker->fault == CTF_FAULT_SHORT &&
					 !ctf_packet_has(packet, CTF_ROLE_CONTENT_SIZE) &&
					 !ctf_packet_has(packet, CTF_ROLE_PACKET_SIZE)))
		return;
	if (!is_padding) {
		char *cause = explain(cursor, walker);

		add_damage(cursor, batch, spot->offset + spot->position / 8, cause);
		spot->is_reported = true;
		free(cause);
	}
	spot->position =
		!is_padding && ctf_can_resync(cursor) ? ctf_resync(cursor) : packet->content_bits;
}

static void pin(struct ctf_cursor *cursor, struct filling *filling)
{
	if (filling->window != cursor->window.block) {
		filling->window = cursor->window.block;
		filling->bytes += cursor->window.block->size;
		block_list_add(filling->batch->blocks, cursor->window.block);
	}
	filling->bytes += cursor->piece->size;
	block_list_add(filling->batch->blocks, cursor->piece);
}

static void read_events(struct ctf_cursor *cursor, struct filling *filling)
{
	struct batch *const batch = filling->batch;
	const uint32_t before = batch->count;
	struct ctf_walker walker;

	walker.limit = 0;
	walker.fault = CTF_FAULT_SHORT;

	const bool is_done = aim(cursor, &walker) && ctf_decode(cursor, &walker, batch);

	if (batch->count > before)
		pin(cursor, filling);
	if (is_done)
		return;
	if (walker.fault == CTF_FAULT_SHORT && walker.limit < cursor->packet.content_bits) {
		/* A batch that is as large as it should be leaves the next read to the next one. */
		if (batch->count > before)
			return;
		if (ctf_window_extend(&cursor->window, extent_of(cursor)->file.data,
				      cursor->spot.offset + cursor->spot.position / 8))
			return;
		if (cursor->window.block->size == LIMIT_EVENT_BYTES)
			walker.fault = CTF_FAULT_HUGE_EVENT;
	}
	abandon_packet(cursor, &walker, batch);
}

static void leave_packet(struct ctf_cursor *cursor, struct batch *batch)
{
	const struct ctf_extent *const extent = extent_of(cursor);
	struct ctf_spot *const spot = &cursor->spot;

	spot->offset = ctf_after_packet(cursor->stream->class->metadata, extent->file.data,
					&cursor->packet, extent->end);
	if (cursor->packet.is_cut && !spot->is_reported)
		add_damage(cursor, batch, spot->offset,
			   spot->offset < extent->file.data->size
				   ? _("a packet is shorter than its header says")
				   : _("the file ends inside a packet"));
	spot->is_inside = false;
	drop_piece(cursor);
}

/* A boot banner can pass for an event or two, whose times would spoil all that follow. */
static void skip_leading_text(struct ctf_cursor *cursor, struct batch *batch)
{
	if (cursor->packet.head_bits || !ctf_can_resync(cursor) || !ctf_is_at_text(cursor))
		return;

	const uint64_t position = ctf_resync(cursor);

	if (position == cursor->packet.content_bits)
		return;
	cursor->spot.position = position;
	add_damage(cursor, batch, cursor->spot.offset, _("text comes before the first event"));
}

/* Also after a move to a spot inside a packet. */
static void enter_packet(struct ctf_cursor *cursor, struct batch *batch)
{
	const struct ctf_extent *const extent = extent_of(cursor);
	struct ctf_spot *const spot = &cursor->spot;
	const char *const problem = load_packet(cursor);

	if (await_packet(cursor, cursor->packet.is_cut))
		return;
	if (problem) {
		add_damage(cursor, batch, spot->offset, problem);
		spot->offset = ctf_search_packet(cursor->stream->class->metadata, extent->file.data,
						 spot->offset, extent->end);
		spot->is_inside = spot->tally.is_known = false;
	} else if (!spot->is_inside) {
		const uint64_t last_begin = spot->begin;

		ctf_spot_enter(spot, cursor->stream, &cursor->packet);
		if (spot->begin < last_begin)
			ctf_warn_of_clock(cursor);
		skip_leading_text(cursor, batch);
	}
}

/* Adds at most what fits, and perhaps nothing. Returns false at the end of the stream. */
static bool advance(struct ctf_cursor *cursor, struct filling *filling)
{
	struct ctf_spot *const spot = &cursor->spot;

	if (spot->offset >= extent_of(cursor)->end) {
		if (spot->extent + 1 == cursor->stream->extents.count)
			return false;
		spot->extent++;
		spot->offset = extent_of(cursor)->start;
	} else if (!cursor->piece) {
		enter_packet(cursor, filling->batch);
	} else if (spot->losses.packets) {
		add_dropped(cursor, filling->batch, &spot->losses.packets);
	} else if (spot->position < cursor->packet.content_bits &&
		   (!spot->losses.events || cursor->packet.class->plan->discards_last)) {
		read_events(cursor, filling);
	} else if (spot->losses.events) {
		add_dropped(cursor, filling->batch, &spot->losses.events);
	} else {
		leave_packet(cursor, filling->batch);
	}
	return true;
}

void ctf_read(struct stream_cursor *base, struct batch *batch)
{
	struct ctf_cursor *const cursor = CONTAINER_OF(base, struct ctf_cursor, base);
	struct filling filling = { .batch = batch };

	while (batch->count < batch->capacity && advance(cursor, &filling) &&
	       (filling.bytes < BATCH_BYTES || filling.window == cursor->window.block))
		continue;
	note_progress(cursor);
}

void ctf_save(const struct stream_cursor *base, struct text *out)
{
	const struct ctf_spot *const spot = &((const struct ctf_cursor *)base)->spot;
	const uint64_t numbers[] = {
		(uint64_t)spot->extent << 4 | (uint64_t)spot->is_inside << 3 |
			(uint64_t)spot->is_reported << 2 | (uint64_t)spot->tally.is_known << 1 |
			spot->has_thread,
		spot->offset,
		spot->position,
		spot->begin,
		spot->clock - spot->begin,
		spot->tally.discarded,
		spot->tally.sequence,
		spot->losses.events,
		spot->losses.packets,
		spot->has_thread ? (uint64_t)spot->thread : 0,
		spot->pid_namespace,
	};

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		text_varint(out, numbers[i]);
}

void ctf_restore(struct stream_cursor *base, struct reader *saved)
{
	struct ctf_cursor *const cursor = CONTAINER_OF(base, struct ctf_cursor, base);
	const uint64_t first = reader_varint(saved);
	struct ctf_spot spot = {
		.extent = (uint32_t)MIN(first >> 4, cursor->stream->extents.count - 1),
		.is_inside = first & 8,
		.is_reported = first & 4,
		.tally.is_known = first & 2,
		.has_thread = first & 1,
	};

	spot.offset = reader_varint(saved);
	spot.position = reader_varint(saved);
	spot.begin = reader_varint(saved);
	spot.clock = spot.begin + reader_varint(saved);
	spot.tally.discarded = reader_varint(saved);
	spot.tally.sequence = reader_varint(saved);
	spot.losses.events = reader_varint(saved);
	spot.losses.packets = reader_varint(saved);
	spot.thread = (int64_t)reader_varint(saved);
	spot.pid_namespace = (uint32_t)reader_varint(saved);
	ctf_cursor_move(cursor, spot);
}
