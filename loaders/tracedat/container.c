/* The file's header, and the list of its streams. */
#include "loaders/tracedat/container.h"

#include <errno.h>

#include "lib/i18n.h"
#include "loaders/ftrace/ring.h"

#define HEADER_MOST_BYTES 256

uint64_t container_number(const struct tracedat *file, uint64_t *offset, size_t size)
{
	uint8_t bytes[8];

	if (input_read(file->input, *offset, bytes, size) < size) {
		*offset = OFFSET_NONE;
		return 0;
	}
	*offset += size;
	return load_unsigned(bytes, size, file->kernel.big_endian);
}

struct reader container_keep(struct tracedat *file, struct block *block)
{
	const struct reader reader = reader_of(block->data, block->size, file->kernel.big_endian);

	block_list_add(&file->metadata, block);
	block_unref(block);
	return reader;
}

bool container_has_room(const struct tracedat *file, uint64_t size)
{
	return size <= LIMIT_METADATA_BYTES && file->metadata.bytes + size <= LIMIT_METADATA_BYTES;
}

void container_add_stream(struct tracedat *file, uint64_t cpu, uint64_t offset, uint64_t size)
{
	const uint32_t buffer = (uint32_t)file->buffers.count - 1;
	const uint64_t file_size = file->input->size;
	/* Recorders differ on whether the size includes the count of chunks. */
	const uint64_t skip = file->buffers.items[buffer].is_compressed ? CHUNK_COUNT_BYTES : 0;
	const bool is_cut = offset > file_size || size > file_size - offset;

	if (!size)
		return;
	if (cpu >= LIMIT_CPUS || file->streams.count == LIMIT_TRACEDAT_STREAMS) {
		tracedat_damage(
			file, OFFSET_NONE,
			_("events are left out: the limits are %d CPUs, and %d over all instances"),
			LIMIT_CPUS, LIMIT_TRACEDAT_STREAMS);
		return;
	}
	if (is_cut)
		tracedat_damage(file, file_size, _("the file ends before its events do"));
	if (offset >= file_size || skip >= file_size - offset)
		return;
	*ARRAY_ADD(&file->streams) = (struct stream){
		.start = offset + skip,
		.end = is_cut ? file_size : MIN(offset + skip + size, file_size),
		.buffer = buffer,
		.cpu = (uint16_t)cpu,
		.is_cut = is_cut,
	};
}

static int compare_owners(const void *first, const void *second)
{
	const struct stream *a = first, *b = second;

	if (a->buffer != b->buffer)
		return COMPARE(a->buffer, b->buffer);
	return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->start, b->start);
}

static int compare_places(const void *first, const void *second)
{
	const struct stream *a = first, *b = second;

	return a->start != b->start ? COMPARE(a->start, b->start) : compare_owners(a, b);
}

/* A wrong size would otherwise give one CPU the events of the next as well. */
static void separate_streams(struct tracedat *file)
{
	struct stream *streams = file->streams.items;

	sort_items(streams, file->streams.count, sizeof(*streams), compare_places);
	for (size_t i = 0; i + 1 < file->streams.count; i++) {
		const bool has_count = stream_buffer(file, &streams[i + 1])->is_compressed;
		const uint64_t next =
			MAX(streams[i + 1].start - (has_count ? CHUNK_COUNT_BYTES : 0),
			    streams[i].start);

		if (streams[i].end > next + CHUNK_COUNT_BYTES) {
			tracedat_damage(file, next, _("the events of two CPUs overlap"));
			streams[i].is_cut = false;
		}
		streams[i].end = MIN(streams[i].end, next);
	}
}

static void put_top_buffer_first(struct tracedat *file)
{
	struct buffer *buffers = file->buffers.items;
	size_t top = 0;

	while (top < file->buffers.count && buffers[top].name.length)
		top++;
	if (!top || top == file->buffers.count)
		return;

	const struct buffer moved = buffers[top];

	memmove(buffers + 1, buffers, top * sizeof(*buffers));
	buffers[0] = moved;
	for (size_t i = 0; i < file->streams.count; i++) {
		uint32_t *buffer = &file->streams.items[i].buffer;

		*buffer = *buffer == top ? 0 : *buffer + (*buffer < top);
	}
}

static struct error *finish_streams(struct tracedat *file)
{
	const bool has_count = file->cpu_count;

	put_top_buffer_first(file);
	separate_streams(file);
	sort_items(file->streams.items, file->streams.count, sizeof(struct stream), compare_owners);
	file->largest_chunk =
		MIN(LIMIT_CHUNK_BYTES, LIMIT_TRACEDAT_CHUNKS_BYTES / MAX(file->streams.count, 1));
	for (size_t i = 0; i < file->streams.count; i++) {
		const struct stream *stream = &file->streams.items[i];
		const struct buffer *buffer = stream_buffer(file, stream);

		if (!buffer->is_text &&
		    (buffer->page_size < RING_SMALLEST_PAGE ||
		     buffer->page_size > MIN(file->largest_chunk, LIMIT_RING_PAGE_BYTES)))
			return error_new(P_("%s: damaged: pages cannot be of %u byte",
					    "%s: damaged: pages cannot be of %u bytes",
					    buffer->page_size),
					 file->trace.path, buffer->page_size);
		if (!has_count)
			file->cpu_count = MAX(file->cpu_count, stream->cpu + 1U);
		file->trace.stream_bytes += stream->end - stream->start;
	}
	file->trace.stream_count = (uint32_t)file->streams.count;
	file->trace.cpus_start_together = true;
	return NULL;
}

static struct block *load_table(struct kernel *kernel, enum kernel_table table)
{
	struct tracedat *file = CONTAINER_OF(kernel, struct tracedat, kernel);
	const struct file_range range = file->tables[table];

	if (file->version == 7)
		return version7_load_table(file, table);
	if (range.size <= LIMIT_METADATA_BYTES)
		return input_read_block(file->input, range.offset, range.size);
	tracedat_damage(file, range.offset, _("the kernel's symbols exceed the limit of %d MiB"),
			LIMIT_METADATA_BYTES >> 20);
	return NULL;
}

/* UNAME is "SYSTEM HOST RELEASE MACHINE". */
static void read_release(struct tracedat *file)
{
	struct span uname = option_text(file, OPTION_UNAME);

	span_take_until(&uname, ' ');
	span_take_until(&uname, ' ');

	const struct span release = span_take_until(&uname, ' ');

	if (release.length && release.data[0] >= '0' && release.data[0] <= '9')
		file->kernel.release = arena_strndup(&file->arena, release.data, release.length);
}

static struct error *read_compression(struct tracedat *file, struct reader *header)
{
	const char *name = reader_string(header);

	reader_string(header); /* its version */
	file->is_compressed = strcmp(name, "none") != 0;
	file->compression = strcmp(name, "zlib") != 0 ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
	if (header->failed || !file->is_compressed || !strcmp(name, "zlib") ||
	    !strcmp(name, "zstd"))
		return NULL;
	return error_new(
		_("%s: unknown compression \"%s\"; try: trace-cmd convert --compression none"),
		file->trace.path, name);
}

struct error *container_open(struct tracedat *file)
{
	const char *path = file->trace.path;
	uint8_t bytes[HEADER_MOST_BYTES];
	struct reader header =
		reader_of(bytes, input_read(file->input, 0, bytes, sizeof(bytes)), false);
	struct error *error = NULL;

	if (!header.size && errno)
		return error_from_errno(path);
	reader_bytes(&header, strlen(TRACEDAT_MAGIC));

	const char *version = reader_string(&header);

	if (!header.failed && strcmp(version, "6") != 0 && strcmp(version, "7") != 0)
		return error_new(_("%s: trace.dat version %s is not supported, only 6 and 7; try: "
				   "trace-cmd convert --file-version 7"),
				 path, version);
	file->version = (uint8_t)(version[0] - '0');
	file->kernel.load = load_table;
	file->kernel.trace = &file->trace;
	file->kernel.big_endian = header.big_endian = reader_u8(&header);
	file->kernel.long_size = reader_u8(&header) == 4 ? 4 : 8;
	file->page_size = reader_u32(&header);
	if (file->version == 7)
		error = read_compression(file, &header);
	if (error)
		return error;
	if (header.failed)
		return error_new(_("%s: the file ends within its header; copy or record it again"),
				 path);
	error = file->version == 7 ? version7_open(file, header.position)
				   : version6_open(file, header.position);
	if (error)
		return error;
	read_release(file);
	return finish_streams(file);
}
