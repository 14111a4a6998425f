/* The operations of the loader for the kernel's trace text. */
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/ftrace_text/cursor.h"
#include "loaders/ftrace_text/fields.h"
#include "loaders/ftrace_text/print.h"
#include "loaders/ftrace_text/survey.h"

static struct error *ftrace_open(struct trace *trace)
{
	struct ftrace_file *file = ftrace_file_of(trace);
	struct error *error = ftrace_source_open(&file->source, trace->catalog, trace->path);

	if (error)
		return error;
	if (!file->source.input->size)
		return error_new(_("%s: the kernel makes this text up as it is read; save it to a "
				   "file with 'cat', and open that"),
				 trace->path);
	trace->stream_count = 1;
	trace->stream_bytes = file->source.input->size;
	trace->machine = catalog_add_host(trace->catalog, "", 0, false);
	trace->reuses_tids = trace->searches_its_bytes = true;
	return ftrace_survey(file);
}

static void ftrace_close(struct trace *trace)
{
	struct ftrace_file *file = ftrace_file_of(trace);

	ftrace_source_close(&file->source);
	free(file->tracer);
	free(file->first_tasks.items);
}

static void ftrace_save_state(struct trace *trace, struct text *out)
{
	plain_regions_save(&ftrace_file_of(trace)->plain_regions, out);
}

static bool ftrace_load_state(struct trace *trace, struct reader *saved)
{
	return plain_regions_load(&ftrace_file_of(trace)->plain_regions, saved);
}

/* The survey looks further than a short file goes. Packed text can only be read from its start. */
static struct stream_identity ftrace_identify(struct trace *trace, uint32_t stream, int64_t until)
{
	const struct ftrace_file *file = ftrace_file_of(trace);
	const uint64_t survey[] = {
		file->start,	      file->plain_regions.column,
		file->layout,	      file->unit,
		file->is_page,	      file->is_quoted,
		file->is_report,      file->needs_banners,
		file->has_interrupts, file->source.packing ? file->source.input->size : 0,
	};
	uint64_t basis = XXH3_64bits(survey, sizeof(survey));

	(void)stream;
	(void)until;
	for (size_t cpu = 0; cpu < file->first_tasks.count; cpu++) {
		const struct ftrace_first_task *first = &file->first_tasks.items[cpu];

		if (first->is_known)
			basis = XXH3_64bits_withSeed(&first->tid, sizeof(first->tid), basis + cpu);
	}
	return (struct stream_identity){ .basis = basis };
}

static bool ftrace_preemption(struct trace *trace, const struct event *event,
			      struct preemption *out)
{
	const struct ftrace_extra extra = ftrace_extra_of(event);

	(void)trace;
	*out = (struct preemption){ .irqs_off = extra.irqs_off, .count = extra.preempt_count };
	return extra.has_flags;
}

static void describe_count(struct fact_sink *sink, const char *key, uint64_t count)
{
	char digits[NUMBER_ROOM];

	*put_unsigned(digits, count) = '\0';
	if (count)
		sink_fact(sink, key, digits);
}

static void ftrace_describe(struct trace *trace, struct fact_sink *sink)
{
	static const char *const layouts[] = { [LAYOUT_USUAL] = "default",
					       [LAYOUT_LATENCY] = "latency",
					       [LAYOUT_GRAPH] = "function_graph" };
	const struct ftrace_file *file = ftrace_file_of(trace);

	sink_fact(sink, "recorder",
		  file->is_page	    ? "systrace"
		  : file->is_report ? "trace-cmd"
				    : "ftrace");
	if (file->tracer && *file->tracer)
		sink_fact(sink, "tracer", file->tracer);
	sink_fact(sink, "layout", layouts[file->layout]);
	if (file->source.packing)
		sink_fact(sink, "packing", file->source.packing);
	describe_count(sink, "cpu_count", file->cpu_count);
	if (file->entries_written > file->entries_kept)
		describe_count(sink, "overwritten", file->entries_written - file->entries_kept);
}

const struct loader ftrace_text_loader = {
	.name = "ftrace",
	.version = 2,
	.trace_size = sizeof(struct ftrace_file),
	.probe = ftrace_probe,
	.open = ftrace_open,
	.close = ftrace_close,
	.cursor_open = ftrace_cursor_open,
	.cursor_close = ftrace_cursor_close,
	.read = ftrace_read,
	.save = ftrace_save,
	.restore = ftrace_restore,
	.seek = ftrace_seek,
	.save_state = ftrace_save_state,
	.load_state = ftrace_load_state,
	.identify_stream = ftrace_identify,
	.text = ftrace_text,
	.fields = ftrace_fields,
	.preemption = ftrace_preemption,
	.describe = ftrace_describe,
	.print = ftrace_print,
};
