/*
 * Version 6 has its parts in a row: the page headers, the formats, kallsyms, the printk formats,
 * the command lines, the count of CPUs, perhaps options, and then text or a table of the CPUs.
 */
#include <inttypes.h>

#include "lib/i18n.h"
#include "loaders/tracedat/container.h"

#define TAG_BYTES 10
#define TABLE_ENTRY_BYTES 16
#define FIRST_WINDOW_BYTES (1 << 20)

static void read_formats(struct tracedat *file, struct reader *reader)
{
	metadata_read_headers(file, reader);
	metadata_read_ftrace_formats(file, reader);
	metadata_read_event_formats(file, reader);
}

/* Nothing says how long the formats are, so more is read until they fit. */
static bool load_formats(struct tracedat *file, uint64_t *offset)
{
	for (size_t window = FIRST_WINDOW_BYTES; window <= LIMIT_METADATA_BYTES / 4; window *= 2) {
		struct block *block = input_read_block(file->input, *offset, window);
		struct reader reader = reader_of(block->data, block->size, file->kernel.big_endian);

		read_formats(NULL, &reader);
		if (!reader.failed) {
			reader = container_keep(file, block);
			read_formats(file, &reader);
			*offset += reader.position;
			return true;
		}
		block_unref(block);
		if (reader.size < window)
			break;
	}
	return false;
}

/* Steps over a size of @width bytes and that many bytes. */
static struct file_range take_range(const struct tracedat *file, uint64_t *offset, size_t width)
{
	const uint64_t size = container_number(file, offset, width);

	if (*offset == OFFSET_NONE || size > file->input->size - *offset) {
		*offset = OFFSET_NONE;
		return (struct file_range){ 0 };
	}
	*offset += size;
	return (struct file_range){ *offset - size, size };
}

static struct span take_blob(struct tracedat *file, uint64_t *offset, size_t width)
{
	const struct file_range range = take_range(file, offset, width);

	if (!container_has_room(file, range.size))
		*offset = OFFSET_NONE;
	if (*offset == OFFSET_NONE)
		return span_of("", 0);

	const struct reader blob =
		container_keep(file, input_read_block(file->input, range.offset, range.size));

	return span_of(blob.data, blob.size);
}

static bool take_tag(const struct tracedat *file, uint64_t *offset, const char tag[TAG_BYTES])
{
	char found[TAG_BYTES];

	if (input_read(file->input, *offset, found, TAG_BYTES) < TAG_BYTES ||
	    memcmp(found, tag, TAG_BYTES) != 0)
		return false;
	*offset += TAG_BYTES;
	return true;
}

static void read_options(struct tracedat *file, uint64_t *offset)
{
	while (file->options.count < LIMIT_TRACEDAT_OPTIONS) {
		const uint64_t start = *offset;
		struct option option = { .id = (uint16_t)container_number(file, offset, 2) };

		if (option.id == OPTION_DONE)
			return;
		option.data = take_blob(file, offset, 4);
		if (*offset != OFFSET_NONE)
			metadata_read_option(file, option, start);
	}
}

static void read_cpu_table(struct tracedat *file, uint64_t *offset, uint32_t cpu_count,
			   struct span name)
{
	struct block *block = input_read_block(file->input, *offset, cpu_count * TABLE_ENTRY_BYTES);
	struct reader table = reader_of(block->data, block->size, file->kernel.big_endian);

	*ARRAY_ADD(&file->buffers) = (struct buffer){ .name = name, .page_size = file->page_size };
	for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
		const uint64_t start = reader_u64(&table);

		container_add_stream(file, cpu, start, reader_u64(&table));
	}
	if (table.failed)
		tracedat_damage(file, file->input->size, _("the file ends before its events do"));
	*offset += block->size;
	block_unref(block);
}

static void read_instances(struct tracedat *file, uint32_t cpu_count)
{
	uint64_t entries = 0;

	for (size_t i = 0; i < file->options.count; i++) {
		const struct span data = file->options.items[i].data;
		struct reader option = reader_of(data.data, data.length, file->kernel.big_endian);

		if (file->options.items[i].id != OPTION_BUFFER)
			continue;

		uint64_t offset = reader_u64(&option);
		const char *name = reader_string(&option);

		entries += cpu_count;
		if (entries <= LIMIT_TRACEDAT_OPTIONS && take_tag(file, &offset, "flyrecord"))
			read_cpu_table(file, &offset, cpu_count, span_from(name));
		else
			tracedat_damage(file, offset,
					_("the events of instance \"%s\" are missing"), name);
	}
}

static void read_buffers(struct tracedat *file, uint64_t offset, uint32_t cpu_count)
{
	bool has_clock = false;

	read_cpu_table(file, &offset, cpu_count, span_of("", 0));
	for (size_t i = 0; i < file->options.count; i++)
		has_clock |= file->options.items[i].id == OPTION_TRACECLOCK;

	const uint64_t table_end = offset;

	if (has_clock)
		metadata_read_clock(file, take_blob(file, &offset, 8));
	read_instances(file, cpu_count);
	/* The table is written last, so an interrupted recording has only zeros there. */
	if (!file->streams.count && file->buffers.count == 1 &&
	    salvage_streams(file, offset == OFFSET_NONE ? table_end : offset, file->input->size))
		tracedat_damage(file, table_end,
				_("the table of CPUs is missing, so their numbers are a guess"));
}

struct error *version6_open(struct tracedat *file, uint64_t offset)
{
	const char *path = file->trace.path;

	if (!load_formats(file, &offset))
		return error_new(
			_("%s: the event formats are cut or damaged; copy or record it again"),
			path);

	const uint64_t formats_end = offset;

	file->tables[KERNEL_SYMBOLS] = take_range(file, &offset, 4);
	file->tables[KERNEL_STRINGS] = take_range(file, &offset, 4);
	metadata_read_commands(file, take_blob(file, &offset, 8));

	const uint32_t cpu_count = (uint32_t)container_number(file, &offset, 4);

	file->cpu_count = cpu_count;
	if (take_tag(file, &offset, "options  "))
		read_options(file, &offset);
	if (take_tag(file, &offset, "latency  ")) {
		*ARRAY_ADD(&file->buffers) = (struct buffer){ .is_text = true, .page_size = 1 };
		container_add_stream(file, 0, offset, file->input->size - offset);
		return NULL;
	}
	if (!take_tag(file, &offset, "flyrecord"))
		return error_new(_("%s: cut or damaged before its first event, after byte %" PRIu64
				   "; copy or record it again"),
				 path, formats_end);
	if (cpu_count > LIMIT_CPUS)
		return error_new(_("%s: %u CPUs are more than the limit of %d"), path, cpu_count,
				 LIMIT_CPUS);
	read_buffers(file, offset, cpu_count);
	return NULL;
}
