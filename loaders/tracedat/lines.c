/* The latency tracers leave only text. Each line is an event. */
#include "loaders/tracedat/cursor.h"

/* A longer line goes on in the next event. */
#define LINE_BYTES 65536

/* Appends the next line, with its newline, to @line; or what there is of it. */
static enum cursor_step take_line(struct tracedat_cursor *cursor, struct text *line)
{
	const size_t start = line->length;

	while (line->length - start < LINE_BYTES) {
		const enum cursor_step step = cursor_load(cursor);

		if (step != CURSOR_READY)
			return step;

		const uint8_t *rest = cursor->chunk.block->data + cursor->at;
		const size_t most = MIN(cursor->chunk.block->size - cursor->at,
					LINE_BYTES - (line->length - start));
		const uint8_t *newline = memchr(rest, '\n', most);
		const size_t length = newline ? (size_t)(newline - rest) + 1 : most;

		text_append(line, rest, length);
		cursor->at += length;
		cursor->flags &= ~CURSOR_IN_GAP;
		if (newline)
			break;
	}
	return CURSOR_READY;
}

static struct event line_template(struct tracedat_cursor *cursor)
{
	struct tracedat *file = cursor->interpreter.file;
	struct catalog *catalog = file->trace.catalog;
	const struct task_key key = { .kind = TASK_STANDIN,
				      .number = -2,
				      .machine = file->trace.source + 1 };
	struct event event = EVENT_BLANK;

	event.time = tracedat_start_time(file);
	event.extra = (uint64_t)(cursor->interpreter.stream - file->streams.items);
	event.type = TYPE_LINE;
	event.name = catalog_add_string(catalog, "latency");
	event.task = catalog_add_task(catalog, key, event.name);
	return event;
}

/* Lines can cross chunks, so they are copied. The events have only their sizes so far. */
static void attach_lines(struct batch *batch, const struct text *lines)
{
	struct block *block = block_new(lines->length);
	const uint8_t *at = memcpy(block->data, lines->data, lines->length);

	for (struct event *event = batch->events; event < batch->events + batch->count; event++) {
		event->payload = at;
		at += event->size;
		event->size -= event->size && event->payload[event->size - 1] == '\n';
		event->size -= event->size && event->payload[event->size - 1] == '\r';
	}
	block_list_add(batch->blocks, block);
	block_unref(block);
}

void cursor_read_lines(struct tracedat_cursor *cursor, struct batch *batch)
{
	const struct event template = line_template(cursor);
	struct text lines = { 0 };

	while (batch->count < batch->capacity && lines.length < BATCH_BYTES) {
		const size_t start = lines.length;
		const enum cursor_step step = take_line(cursor, &lines);

		if (step == CURSOR_DAMAGED) {
			lines.length = start;
			if (!(cursor->flags & CURSOR_IN_GAP)) {
				struct event *gap =
					cursor_add_gap(cursor, batch, template.time, EVENT_DAMAGED);

				gap->task = template.task;
				gap->cpu = CPU_NONE;
			}
			cursor->flags |= CURSOR_IN_GAP;
		} else if (lines.length > start) {
			batch->events[batch->count] = template;
			batch->events[batch->count++].size = (uint32_t)(lines.length - start);
		} else {
			break;
		}
	}
	if (lines.length)
		attach_lines(batch, &lines);
	text_free(&lines);
}
