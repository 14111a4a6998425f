#include "loaders/tracedat/cursor.h"

#include "lib/i18n.h"

static struct tracedat_cursor *cursor_of(const struct stream_cursor *base)
{
	return CONTAINER_OF(base, struct tracedat_cursor, base);
}

static const struct buffer *buffer_of(const struct tracedat_cursor *cursor)
{
	return stream_buffer(cursor->interpreter.file, cursor->interpreter.stream);
}

struct stream_cursor *tracedat_cursor_open(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct tracedat *file = tracedat_of(trace);
	struct tracedat_cursor *cursor = xcalloc(1, sizeof(*cursor));

	cursor->base.trace = trace;
	cursor->interpreter =
		(struct interpreter){ .file = file, .stream = &file->streams.items[stream] };
	cursor->read_size = read_size;
	cursor->offset = file->streams.items[stream].start;
	return &cursor->base;
}

void tracedat_cursor_close(struct stream_cursor *base)
{
	block_unref(cursor_of(base)->chunk.block);
	free(cursor_of(base));
}

void cursor_move(struct tracedat_cursor *cursor, uint64_t offset)
{
	const struct stream *stream = cursor->interpreter.stream;

	block_unref(cursor->chunk.block);
	cursor->chunk.block = NULL;
	cursor->offset = CLAMP(offset, stream->start, stream->end);
	cursor->at = 0;
	cursor->flags &= ~CURSOR_IN_PAGE;
	cursor->page.data = NULL;
	cursor->base.progress = cursor->offset - stream->start;
}

enum cursor_step cursor_load(struct tracedat_cursor *cursor)
{
	struct tracedat *file = cursor->interpreter.file;
	const struct stream *stream = cursor->interpreter.stream;
	struct chunk *chunk = &cursor->chunk;

	while (!chunk->block || cursor->at >= chunk->block->size) {
		if (chunk->block)
			cursor_move(cursor, chunk->next);
		if (chunk_is_end(file, stream, cursor->offset))
			return stream->is_cut && !(cursor->flags & CURSOR_IN_GAP) ? CURSOR_DAMAGED
										  : CURSOR_END;
		*chunk = chunk_read(file, stream, cursor->offset, cursor->read_size);
		if (chunk->block)
			continue;
		if (chunk->damage && !(cursor->flags & CURSOR_IN_GAP))
			tracedat_damage(file, cursor->offset, "%s", chunk->damage);
		cursor_move(cursor, chunk->next);
		return CURSOR_DAMAGED;
	}
	return CURSOR_READY;
}

struct event *cursor_add_gap(struct tracedat_cursor *cursor, struct batch *batch, int64_t time,
			     uint8_t flags)
{
	const struct tracedat *file = cursor->interpreter.file;
	const struct stream *stream = cursor->interpreter.stream;
	struct event *event = &batch->events[batch->count++];

	*event = EVENT_BLANK;
	event->time = time;
	event->extra = (uint64_t)(stream - file->streams.items);
	event->type = TYPE_GAP;
	event->name = catalog_add_string(file->trace.catalog, flags ? "damaged" : "lost");
	event->task = TASK_OF_CPU;
	event->cpu = stream->cpu;
	event->kind = EVENT_LOST;
	event->flags = flags;
	cursor->interpreter.last_syscall = cursor->interpreter.graph_pid = 0;
	return event;
}

static int64_t corrected(const struct tracedat_cursor *cursor, uint64_t timestamp)
{
	return clock_correct(&cursor->interpreter.file->clock, cursor->interpreter.stream->cpu,
			     timestamp);
}

/* One mark stands for all that is damaged in a row. At the start it must wait for a time. */
static void enter_gap(struct tracedat_cursor *cursor, struct batch *batch)
{
	if ((cursor->flags & (CURSOR_HAS_TIME | CURSOR_IN_GAP)) == CURSOR_HAS_TIME)
		cursor_add_gap(cursor, batch, corrected(cursor, cursor->page.time), EVENT_DAMAGED);
	cursor->flags |= CURSOR_IN_GAP;
}

/* Where byte @position of the page is in the file; for a compressed page, where its chunk is. */
static uint64_t file_offset(const struct tracedat_cursor *cursor, uint64_t position)
{
	return cursor->offset + (buffer_of(cursor)->is_compressed ? 0 : cursor->at + position);
}

static void leave_page(struct tracedat_cursor *cursor)
{
	cursor->at += buffer_of(cursor)->page_size;
	cursor->flags &= ~CURSOR_IN_PAGE;
	cursor->page.data = NULL;
}

/* A loss has the time of the event after it, so that the merge keeps the two together. */
static void add_loss(struct tracedat_cursor *cursor, struct batch *batch)
{
	struct ring_page ahead = cursor->page;
	struct ring_record record;

	if (ring_page_next(&ahead, &record) != RING_EVENT)
		ahead.time = cursor->page.time;
	cursor_add_gap(cursor, batch, corrected(cursor, ahead.time), 0)->amount =
		(uint32_t)MIN(ahead.lost_count, UINT32_MAX);
}

/* Tries the page at the cursor, and adds at most one event. */
static void enter_page(struct tracedat_cursor *cursor, struct batch *batch)
{
	struct tracedat *file = cursor->interpreter.file;
	const struct block *block = cursor->chunk.block;
	const size_t available = block->size - cursor->at, page_size = buffer_of(cursor)->page_size;
	struct ring_page page;

	if (!ring_page_open(&page, &file->kernel, block->data + cursor->at, available, page_size)) {
		if (!(cursor->flags & CURSOR_IN_GAP) &&
		    !(available < page_size && cursor->interpreter.stream->is_cut))
			tracedat_damage(file, file_offset(cursor, 0),
					_("a page of events is damaged"));
		enter_gap(cursor, batch);
		leave_page(cursor);
	} else if (cursor->flags & CURSOR_IN_PAGE) {
		ring_page_resume(&page, cursor->page.position, cursor->page.time);
		cursor->page = page;
	} else if (cursor->flags == CURSOR_IN_GAP) {
		cursor_add_gap(cursor, batch, corrected(cursor, page.time), EVENT_DAMAGED);
		cursor->flags = 0;
	} else {
		cursor->page = page;
		cursor->flags = CURSOR_IN_PAGE | CURSOR_HAS_TIME;
		if (page.lost)
			add_loss(cursor, batch);
	}
}

static void spoil_event(struct tracedat_cursor *cursor, struct batch *batch,
			struct ring_record record)
{
	struct tracedat *file = cursor->interpreter.file;
	const struct event_format *format =
		kernel_format(&file->kernel, kernel_event_id(&file->kernel, record.payload));

	tracedat_damage(file, file_offset(cursor, (uint64_t)(record.payload - cursor->page.data)),
			record.size < format->least_size
				? _("a %s event is shorter than its format")
				: _("a field of a %s event lies outside it"),
			format->name);
	cursor_add_gap(cursor, batch, corrected(cursor, cursor->page.time), EVENT_DAMAGED);
}

static void read_page(struct tracedat_cursor *cursor, struct batch *batch)
{
	struct page_stop stop = { .step = RING_END };
	const uint32_t before = batch->count;

	interpret_page(&cursor->interpreter, &cursor->page, batch, &stop);
	if (batch->count > before)
		block_list_add(batch->blocks, cursor->chunk.block);
	if (batch->count == batch->capacity)
		return;
	if (stop.step == RING_EVENT) {
		spoil_event(cursor, batch, stop.spoilt);
		return;
	}
	if (stop.step == RING_DAMAGED) {
		if (!cursor->page.cut || !cursor->interpreter.stream->is_cut)
			tracedat_damage(cursor->interpreter.file,
					file_offset(cursor, cursor->page.position),
					_("the rest of a page of events is damaged"));
		enter_gap(cursor, batch);
	}
	leave_page(cursor);
}

void tracedat_read(struct stream_cursor *base, struct batch *batch)
{
	struct tracedat_cursor *cursor = cursor_of(base);
	const size_t pinned = batch->blocks->bytes;

	if (buffer_of(cursor)->is_text) {
		cursor_read_lines(cursor, batch);
		return;
	}
	while (batch->count < batch->capacity) {
		if (cursor->page.data) {
			read_page(cursor, batch);
			continue;
		}

		const bool needs_chunk =
			!cursor->chunk.block || cursor->at >= cursor->chunk.block->size;

		if (needs_chunk && batch->count &&
		    batch->blocks->bytes - pinned >= MIN(cursor->read_size, BATCH_BYTES))
			break;

		const enum cursor_step step = cursor_load(cursor);

		if (step == CURSOR_END)
			break;
		if (step == CURSOR_DAMAGED)
			enter_gap(cursor, batch);
		else
			enter_page(cursor, batch);
	}
}

void tracedat_save(const struct stream_cursor *base, struct text *out)
{
	const struct tracedat_cursor *cursor = cursor_of(base);
	const bool is_compressed = buffer_of(cursor)->is_compressed;

	text_varint(out, cursor->flags);
	text_varint(out, cursor->offset - cursor->interpreter.stream->start +
				 (is_compressed ? 0 : cursor->at));
	text_varint(out, is_compressed ? cursor->at : 0);
	text_varint(out, cursor->page.position);
	text_varint(out, cursor->page.time);
	text_varint(out, cursor->interpreter.last_syscall);
	text_varint(out, cursor->interpreter.graph_pid);
	text_varint(out, cursor->interpreter.graph_depth);
	text_varint(out, cursor->interpreter.graph_cut);
}

void tracedat_restore(struct stream_cursor *base, struct reader *saved)
{
	struct tracedat_cursor *cursor = cursor_of(base);
	const uint64_t flags = reader_varint(saved);
	const uint64_t offset = cursor->interpreter.stream->start + reader_varint(saved);
	const uint64_t at = reader_varint(saved);
	const struct block *block = cursor->chunk.block;

	/* Neighbouring slices often resume in the chunk that is already there. */
	if (block && buffer_of(cursor)->is_compressed && offset == cursor->offset) {
		cursor->at = at;
	} else if (block && !buffer_of(cursor)->is_compressed &&
		   offset - cursor->offset < block->size) {
		cursor->at = offset - cursor->offset;
	} else {
		cursor_move(cursor, offset);
		cursor->at = at;
	}
	cursor->flags = flags & (CURSOR_IN_PAGE | CURSOR_HAS_TIME | CURSOR_IN_GAP);
	cursor->page.data = NULL;
	cursor->page.position = (uint32_t)reader_varint(saved);
	cursor->page.time = reader_varint(saved);
	cursor->interpreter.last_syscall = reader_varint(saved);
	cursor->interpreter.graph_pid = (uint32_t)reader_varint(saved);
	cursor->interpreter.graph_depth = (uint16_t)reader_varint(saved);
	cursor->interpreter.graph_cut = (uint16_t)reader_varint(saved);
}

bool tracedat_first_task(struct trace *trace, uint16_t cpu, uint32_t *task, uint32_t *comm)
{
	struct tracedat *file = tracedat_of(trace);
	struct block_list blocks = { 0 };
	struct event events[4], first = { .time = INT64_MAX, .task = TASK_OF_CPU };

	for (uint32_t i = 0; i < trace->stream_count; i++) {
		const struct stream *stream = &file->streams.items[i];
		struct batch batch = { events, 0, COUNT_OF(events), &blocks, .wanted = NULL };

		if (stream->cpu != cpu || stream_buffer(file, stream)->is_text)
			continue;

		struct stream_cursor *cursor = tracedat_cursor_open(trace, i, 1 << 14);

		tracedat_read(cursor, &batch);
		for (uint32_t at = 0; at < batch.count; at++) {
			if (events[at].kind != EVENT_LOST && events[at].time < first.time)
				first = events[at];
		}
		tracedat_cursor_close(cursor);
		block_list_clear(&blocks);
	}
	block_list_free(&blocks);
	if (first.task == TASK_OF_CPU)
		return false;
	*task = first.task;
	*comm = first.comm;
	return true;
}
