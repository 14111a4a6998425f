/* Finds a time in a stream by bisection, reading only the chunks that it lands on. */
#include "loaders/tracedat/cursor.h"

/* When the first page of the chunk at @offset starts. Returns false unless it has an event. */
static bool chunk_time(struct tracedat *file, const struct stream *stream, uint64_t offset,
		       int64_t *time)
{
	const uint32_t page_size = stream_buffer(file, stream)->page_size;
	struct ring_page page;
	struct ring_record record;

	if (chunk_is_end(file, stream, offset))
		return false;

	struct block *block = chunk_read(file, stream, offset, page_size).block;
	bool found =
		block && ring_page_open(&page, &file->kernel, block->data, block->size, page_size);

	if (found) {
		*time = clock_correct(&file->clock, stream->cpu, page.time);
		found = ring_page_next(&page, &record) == RING_EVENT;
	}
	block_unref(block);
	return found;
}

/*
 * Returns the last chunk that starts before @time, and makes @time its own; or the first chunk.
 * Whatever cannot be read counts as later, which can only make the answer too early.
 */
static uint64_t bisect(struct tracedat *file, const struct stream *stream, int64_t *time)
{
	const int64_t wanted = *time;
	uint64_t low = stream->start;

	for (uint64_t high = stream->end; high - low > 1;) {
		const uint64_t middle = low + (high - low) / 2;
		const uint64_t offset = chunk_find(file, stream, middle, high);
		int64_t start;

		if (offset < high && chunk_time(file, stream, offset, &start) && start < wanted) {
			low = offset;
			*time = start;
		} else {
			high = middle;
		}
	}
	return low;
}

bool tracedat_seek(struct stream_cursor *base, int64_t time)
{
	struct tracedat_cursor *cursor = CONTAINER_OF(base, struct tracedat_cursor, base);
	struct tracedat *file = cursor->interpreter.file;
	const struct stream *stream = cursor->interpreter.stream;

	if (stream_buffer(file, stream)->is_text)
		return false;

	uint64_t offset = bisect(file, stream, &time);

	/* What a system call's event means can depend on events in the chunk before. */
	if (kernel_has_system(&file->kernel, "syscalls") ||
	    kernel_has_system(&file->kernel, "raw_syscalls"))
		offset = bisect(file, stream, &time);
	cursor_move(cursor, offset);
	cursor->flags = 0;
	cursor->interpreter.last_syscall = cursor->interpreter.graph_pid = 0;
	return true;
}

int64_t tracedat_start_time(struct tracedat *file)
{
	int64_t time;

	for (size_t i = 0; i < file->streams.count; i++) {
		const struct stream *stream = &file->streams.items[i];

		if (!stream_buffer(file, stream)->is_text &&
		    chunk_time(file, stream, stream->start, &time))
			return time;
	}
	return 0;
}
