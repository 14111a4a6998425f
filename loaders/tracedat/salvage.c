/*
 * Finds a buffer's CPUs without their table. The recorder writes them in order, each from a page
 * boundary, and leaves out those with no events.
 */
#include "loaders/ftrace/ring.h"
#include "loaders/tracedat/chunks.h"
#include "loaders/tracedat/container.h"

struct salvager {
	struct tracedat *file;
	const struct buffer *buffer;
	uint64_t end;
	uint32_t cpu;
	struct map silent; /* the CPUs that are known to have no events */
};

/* Finds the number in the line "KEY NUMBER" of a CPUSTAT option. */
static bool find_statistic(struct span text, const char *key, uint64_t *value)
{
	while (text.length) {
		struct span line = span_take_line(&text);

		if (span_take(&line, key))
			return span_take_number(&line, 10, value);
	}
	return false;
}

/* The top buffer's statistics come first, and each instance's follow a heading. */
static void find_silent_cpus(struct salvager *salvager)
{
	const struct tracedat *file = salvager->file;
	uint64_t cpu, read, unread;

	for (size_t i = 0; i < file->options.count && file->buffers.count == 1; i++) {
		const struct span text = span_string(file->options.items[i].data);

		if (file->options.items[i].id != OPTION_CPUSTAT)
			continue;
		if (!find_statistic(text, "CPU: ", &cpu))
			break;
		if (find_statistic(text, "read events: ", &read) &&
		    find_statistic(text, "entries: ", &unread) && !read && !unread)
			map_set(&salvager->silent, cpu, true);
	}
}

static void add_cpu(struct salvager *salvager, uint64_t start, uint64_t end)
{
	while (map_get(&salvager->silent, salvager->cpu))
		salvager->cpu++;
	container_add_stream(salvager->file, salvager->cpu++, start,
			     MIN(end, salvager->end) - start);
}

static uint64_t next_boundary(const struct salvager *salvager, uint64_t offset)
{
	const uint32_t page_size = salvager->buffer->page_size;

	return (offset + page_size - 1) / page_size * page_size;
}

/* Each CPU is a count of chunks and those chunks. The count too is written last. */
static void find_compressed_cpus(struct salvager *salvager, uint64_t start)
{
	while (start < salvager->end && salvager->cpu < LIMIT_CPUS) {
		uint64_t end = start;
		const uint64_t count = container_number(salvager->file, &end, CHUNK_COUNT_BYTES);
		uint64_t found = 0;

		for (uint64_t size; (!count || found < count) && end < salvager->end &&
				    (size = chunk_measure(salvager->file, salvager->buffer, end));
		     found++)
			end += size;
		if (found)
			add_cpu(salvager, start, end);
		if (end >= salvager->end)
			break;
		start = next_boundary(salvager, end);
	}
}

/* The times at which the page at @offset starts and ends. Returns false if it is no page. */
static bool read_times(const struct salvager *salvager, uint64_t offset, uint64_t *first,
		       uint64_t *last)
{
	const uint32_t page_size = salvager->buffer->page_size;
	struct block *block = input_read_block(salvager->file->input, offset, page_size);
	struct ring_page page;
	struct ring_record record;
	const bool is_page =
		ring_page_open(&page, &salvager->file->kernel, block->data, block->size, page_size);

	if (is_page) {
		*first = *last = page.time;
		while (ring_page_next(&page, &record) == RING_EVENT)
			*last = page.time;
	}
	block_unref(block);
	return is_page;
}

/* Within a CPU time never goes back, and the next CPU all but always starts before it ended. */
static void find_plain_cpus(struct salvager *salvager, uint64_t start)
{
	uint64_t previous = 0;

	for (uint64_t page = start; page < salvager->end && salvager->cpu < LIMIT_CPUS;
	     page += salvager->buffer->page_size) {
		uint64_t first, last;

		if (!read_times(salvager, page, &first, &last))
			continue;
		if (first < previous) {
			add_cpu(salvager, start, page);
			start = page;
		}
		previous = last;
	}
	if (previous)
		add_cpu(salvager, start, salvager->end);
}

bool salvage_streams(struct tracedat *file, uint64_t start, uint64_t end)
{
	struct salvager salvager = { .file = file,
				     .buffer = &file->buffers.items[file->buffers.count - 1],
				     .end = end };
	const size_t known = file->streams.count;

	if (salvager.buffer->page_size < RING_SMALLEST_PAGE ||
	    salvager.buffer->page_size > LIMIT_RING_PAGE_BYTES)
		return false;
	find_silent_cpus(&salvager);
	if (salvager.buffer->is_compressed)
		find_compressed_cpus(&salvager, next_boundary(&salvager, start));
	else
		find_plain_cpus(&salvager, next_boundary(&salvager, start));
	map_free(&salvager.silent);
	/* Nothing shows that the last CPU ended where the file does. */
	if (file->streams.count > known && end == file->input->size)
		file->streams.items[file->streams.count - 1].is_cut = true;
	return file->streams.count > known;
}
