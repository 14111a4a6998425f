#include "loaders/perf/rows.h"

struct perf_cursor {
	struct stream_cursor base;
	struct prepared_cursor place;
};

struct stream_cursor *perf_cursor_open(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct perf_cursor *cursor = xcalloc(1, sizeof(*cursor));

	(void)stream;
	(void)read_size;
	cursor->base.trace = trace;
	return &cursor->base;
}

void perf_cursor_close(struct stream_cursor *base)
{
	prepared_cursor_free(&((struct perf_cursor *)base)->place);
	free(base);
}

/* Whether the numbers in the row of @event are safe to use. */
static bool is_sound(const struct perf_file *file, const struct event *event)
{
	const struct catalog *catalog = file->trace.catalog;
	const struct perf_row *row = (const struct perf_row *)event->payload;
	const uint32_t names = catalog->name_count, tasks = catalog->task_count;

	/* Roles vary at random, so the test that nearly always fails comes before theirs. */
	if (row->type >= ROW_FIRST_ATTRIBUTE + file->attributes.count || row->comm >= names ||
	    row->function >= names || (row->task >= tasks && row->task != TASK_OF_CPU) ||
	    (UNLIKELY(row->other >= tasks) && event_has_other(event)) || row->kind > EVENT_LOST ||
	    row->role > ROLE_COUNTER || row->state > STATE_DEAD || row->context > CONTEXT_NMI ||
	    row->domain >= DOMAIN_COUNT || (row->cpu >= LIMIT_CPUS && row->cpu != CPU_NONE))
		return false;

	const bool has_numbers = row->type >= ROW_FIRST_ATTRIBUTE &&
				 !file->attributes.items[row->type - ROW_FIRST_ATTRIBUTE].class;

	if (event->size <
	    sizeof(*row) + row->raw_size + (has_numbers ? sizeof(struct perf_row_numbers) : 0))
		return false;

	const struct perf_row_view view = perf_row_view(file, event);

	for (size_t i = 0; i < view.frame_count; i++) {
		if (view.frames[i].function >= names || view.frames[i].path >= names)
			return false;
	}
	return !view.format || format_accepts(view.format, view.raw, row->raw_size);
}

/* Bytes that are read after a damaged resume point may be no row at all. */
static bool fill_event(const struct perf_file *file, int64_t time, struct span bytes,
		       struct event *event)
{
	const struct perf_row *row = (const struct perf_row *)bytes.data;

	if (bytes.length < sizeof(*row))
		return false;
	*event = (struct event){
		.time = time,
		.duration = DURATION_UNKNOWN,
		.payload = (const uint8_t *)row,
		.size = (uint32_t)bytes.length,
		.type = row->type,
		.comm = row->comm,
		.function = row->function,
		.task = row->task,
		.other = row->other,
		.cpu = row->cpu,
		.level = row->level,
		.kind = row->kind,
		.role = row->role,
		.state = row->state,
		.context = row->context,
		.domain = row->domain,
		.flags = row->type == ROW_DAMAGE ? EVENT_DAMAGED : 0,
	};
	if (!is_sound(file, event))
		return false;
	if (row->type >= ROW_FIRST_ATTRIBUTE)
		event->name = file->attributes.items[row->type - ROW_FIRST_ATTRIBUTE].name;
	else if (row->type >= ROW_SWITCH_OUT)
		event->name = file->switch_names[row->type - ROW_SWITCH_OUT];
	return true;
}

void perf_read(struct stream_cursor *base, struct batch *batch)
{
	struct perf_cursor *cursor = (struct perf_cursor *)base;
	const struct perf_file *file = perf_file_of(base->trace);
	struct span bytes;
	int64_t time;

	for (size_t size = 0;
	     batch->count < batch->capacity && (size < BATCH_BYTES || !batch->count) &&
	     prepared_next_timed(&file->rows, &cursor->place, base, batch, &time, &bytes);
	     size += bytes.length) {
		batch_prefetch(&batch->events[batch->count]);
		batch->count += fill_event(file, time, bytes, &batch->events[batch->count]);
	}
	prepared_note_progress(&file->rows, &cursor->place, base);
}

void perf_save(const struct stream_cursor *base, struct text *out)
{
	prepared_cursor_save(&((const struct perf_cursor *)base)->place, out);
}

void perf_restore(struct stream_cursor *base, struct reader *saved)
{
	prepared_cursor_restore(&((struct perf_cursor *)base)->place, saved);
}
