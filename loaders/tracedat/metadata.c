/* The parts of the metadata that both versions of the file have. */
#include "lib/i18n.h"
#include "loaders/tracedat/container.h"

static struct span read_blob(struct reader *reader)
{
	const uint64_t size = reader_u64(reader);
	const uint8_t *bytes = reader_bytes(reader, size);

	return span_of(bytes, bytes ? size : 0);
}

void metadata_read_headers(struct tracedat *file, struct reader *reader)
{
	reader_bytes(reader, sizeof("header_page"));

	const struct span page = read_blob(reader);

	reader_bytes(reader, sizeof("header_event"));
	read_blob(reader);
	if (file && page.length && !kernel_read_page_header(&file->kernel, page.data, page.length))
		tracedat_damage(file, OFFSET_NONE, _("the description of a page is damaged"));
}

static void read_formats(struct tracedat *file, struct reader *reader, const char *system)
{
	for (uint32_t count = reader_u32(reader); count && !reader->failed; count--) {
		const struct span text = read_blob(reader);

		/* One that is spoilt matters only if it has events, and those are reported. */
		if (file)
			kernel_add_format(&file->kernel, system, text.data, text.length);
	}
}

void metadata_read_ftrace_formats(struct tracedat *file, struct reader *reader)
{
	read_formats(file, reader, "ftrace");
}

void metadata_read_event_formats(struct tracedat *file, struct reader *reader)
{
	for (uint32_t count = reader_u32(reader); count && !reader->failed; count--)
		read_formats(file, reader, reader_string(reader));
}

void metadata_read_commands(struct tracedat *file, struct span text)
{
	while (text.length && file->commands.count < LIMIT_TASKS) {
		struct span line = span_take_line(&text);
		uint64_t pid;

		if (!span_take_number(&line, 10, &pid) || !span_take(&line, " ") || !line.length ||
		    !pid || pid > INT32_MAX || command_of(file, (int32_t)pid) ||
		    span_is(line, "<...>"))
			continue;
		line.length = MIN(line.length, LIMIT_NAME_BYTES);
		ARRAY_ADD(&file->commands)->name = line;
		map_set(&file->command_numbers, pid, file->commands.count);
	}
}

void metadata_read_clock(struct tracedat *file, struct span text)
{
	span_take_until(&text, '[');
	if (text.length)
		file->clock_name = span_take_until(&text, ']');
}

/* Adds the number in @text, times @unit, to @sum. */
static bool add_number(struct span text, int64_t unit, int64_t *sum)
{
	uint64_t number;

	text = span_trim(span_string(text));
	if (span_take(&text, "-"))
		unit = -unit;
	else
		span_take(&text, "+");
	if (!span_take_constant(&text, &number))
		return false;
	*sum += (int64_t)number * unit;
	return true;
}

static bool apply_option(struct tracedat *file, struct option option)
{
	struct reader data =
		reader_of(option.data.data, option.data.length, file->kernel.big_endian);
	struct clock *clock = &file->clock;

	switch (option.id) {
	case OPTION_DATE:
		clock->has_date = true;
		return add_number(option.data, 1000, &clock->date);
	case OPTION_OFFSET:
		return add_number(option.data, 1, &clock->offset);
	case OPTION_TRACECLOCK:
		metadata_read_clock(file, span_string(option.data));
		return true;
	case OPTION_CPUCOUNT:
		/* A fork of trace-cmd kept a list of pids under this number. */
		if (data.size == sizeof(uint32_t))
			file->cpu_count = reader_u32(&data);
		return true;
	case OPTION_TIME_SHIFT:
		return clock_read_time_shift(clock, &data);
	case OPTION_TSC2NSEC:
		clock->is_scaled = true;
		clock->multiplier = reader_u32(&data);
		clock->shift = reader_u32(&data);
		return !data.failed;
	case OPTION_LAST_BOOT_INFO:
		catalog_warn(file->trace.catalog,
			     _("%s: an instance was recorded in an earlier boot, so the names of "
			       "its addresses may be wrong"),
			     file->trace.path);
		return true;
	default:
		return true;
	}
}

void metadata_read_option(struct tracedat *file, struct option option, uint64_t offset)
{
	*ARRAY_ADD(&file->options) = option;
	if (!apply_option(file, option))
		tracedat_damage(file, offset,
				_("a correction of the clock is damaged, so times may be wrong"));
}

struct span option_text(const struct tracedat *file, enum tracedat_option id)
{
	for (size_t i = 0; i < file->options.count; i++) {
		if (file->options.items[i].id == id)
			return span_trim(span_string(file->options.items[i].data));
	}
	return span_of("", 0);
}
