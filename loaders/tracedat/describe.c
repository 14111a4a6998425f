/* What a trace.dat says about itself. */
#include <inttypes.h>

#include "loaders/ftrace/conversion.h"
#include "loaders/tracedat/layout.h"

struct tracedat_describer {
	const struct tracedat *file;
	struct fact_sink *sink;
	struct text text;
};

/* Gives the sink the text gathered so far, if there is any. */
static void flush(struct tracedat_describer *describer, const char *key)
{
	if (describer->text.length)
		describer->sink->fact(describer->sink, key, text_terminate(&describer->text),
				      describer->text.length);
	describer->text.length = 0;
}

/* A fact for each line of @text, or with a @joint one for them all. */
static void describe_lines(struct tracedat_describer *describer, const char *key, struct span text,
			   const char *joint)
{
	for (text = span_string(text); text.length;) {
		const struct span line = span_trim(span_take_line(&text));

		if (line.length && describer->text.length)
			text_string(&describer->text, joint);
		append_span(&describer->text, line);
		if (!joint)
			flush(describer, key);
	}
	flush(describer, key);
}

static void describe_guest(struct tracedat_describer *describer, struct reader *option)
{
	struct text *text = &describer->text;

	text_string(text, reader_string(option));
	text_printf(text, ", trace 0x%" PRIx64, reader_u64(option));
	for (uint32_t count = reader_u32(option); count && reader_left(option) >= 8; count--) {
		const uint32_t cpu = reader_u32(option);

		text_printf(text, ", CPU %u is task %u", cpu, reader_u32(option));
	}
	flush(describer, "guest");
}

static void describe_option(struct tracedat_describer *describer, const struct option *option)
{
	static const struct {
		enum tracedat_option id;
		const char *key, *joint;
	} texts[] = {
		{ OPTION_UNAME, "uname", " " },
		{ OPTION_VERSION, "recorder_version", " " },
		{ OPTION_CPUSTAT, "cpu_statistics", ", " },
		{ OPTION_HOOK, "hook", " " },
		{ OPTION_PROCMAPS, "process_map", NULL },
		{ OPTION_LAST_BOOT_INFO, "last_boot", ", " },
	};
	struct reader data = reader_of(option->data.data, option->data.length,
				       describer->file->kernel.big_endian);

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		if (texts[i].id == option->id)
			describe_lines(describer, texts[i].key, option->data, texts[i].joint);
	}
	if (option->id == OPTION_GUEST)
		describe_guest(describer, &data);
	if (option->id == OPTION_TRACEID || option->id == OPTION_TIME_SHIFT) {
		append_address(&describer->text, reader_u64(&data));
		flush(describer, option->id == OPTION_TRACEID ? "trace_id" : "host_trace_id");
	}
}

static void describe_clock(struct tracedat_describer *describer)
{
	const struct clock *clock = &describer->file->clock;
	struct text *text = &describer->text;

	append_span(text, describer->file->clock_name);
	flush(describer, "trace_clock");
	if (clock->multiplier)
		text_printf(text, "cycles * %u >> %u", clock->multiplier, clock->shift);
	flush(describer, "nanoseconds");
	if (clock->has_date)
		text_signed(text, clock->date);
	flush(describer, "date_offset_ns");
	if (clock->offset)
		text_signed(text, clock->offset);
	flush(describer, "time_offset");
}

void tracedat_describe(struct trace *trace, struct fact_sink *sink)
{
	const struct tracedat *file = tracedat_of(trace);
	struct tracedat_describer describer = { .file = file, .sink = sink };
	const char *compression = file->compression == COMPRESSION_ZLIB ? "zlib" : "zstd";

	sink_fact(sink, "recorder", "trace-cmd");
	sink_fact(sink, "file_version", file->version == 6 ? "6" : "7");
	sink_fact(sink, "compression", file->is_compressed ? compression : "none");
	text_printf(&describer.text, "%u-bit, %s-endian", 8U * file->kernel.long_size,
		    file->kernel.big_endian ? "big" : "little");
	flush(&describer, "kernel");
	text_unsigned(&describer.text, file->cpu_count);
	flush(&describer, "cpu_count");
	describe_clock(&describer);
	for (size_t i = 0; i < file->buffers.count; i++) {
		append_span(&describer.text, file->buffers.items[i].name);
		flush(&describer, "instance");
	}
	for (size_t i = 0; i < file->options.count; i++)
		describe_option(&describer, &file->options.items[i]);
	text_free(&describer.text);
}
