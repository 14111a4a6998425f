/* The loader for trace-cmd's trace.dat. */
#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/tracedat/container.h"
#include "loaders/tracedat/cursor.h"
#include "loaders/tracedat/layout.h"

/* What atomic time has been ahead of Unix time since 2017. */
#define TAI_LEAD (37 * NANOSECONDS_PER_SECOND)

/* The "uptime" clock counts hundredths of a second. */
#define UPTIME_TICK (NANOSECONDS_PER_SECOND / 100)

static enum probe_answer tracedat_probe(const struct candidate *candidate)
{
	struct span head = span_of(candidate->head, candidate->head_size);

	return !candidate->is_folder && span_take(&head, TRACEDAT_MAGIC) ? PROBE_YES : PROBE_NO;
}

static bool is_one_of(struct span name, const char *const *names)
{
	while (*names && !span_is(name, *names))
		names++;
	return *names;
}

static void check_instance_clocks(const struct tracedat *file)
{
	const struct span top = file->clock_name;

	for (size_t i = 0; i < file->streams.count; i++) {
		const struct buffer *buffer = stream_buffer(file, &file->streams.items[i]);
		const struct span clock = buffer->clock;

		if (clock.length && !span_equal(clock, top))
			catalog_warn(file->trace.catalog,
				     _("%s: instance \"%.*s\" has a clock of its own, %.*s, so its "
				       "times may not line up"),
				     file->trace.path, (int)buffer->name.length, buffer->name.data,
				     (int)clock.length, clock.data);
	}
}

static bool has_only_text(const struct tracedat *file)
{
	for (size_t i = 0; i < file->streams.count; i++) {
		if (!stream_buffer(file, &file->streams.items[i])->is_text)
			return false;
	}
	return file->buffers.items[0].is_text;
}

/* As in trace-cmd, the top buffer's clock stands for all. */
static void choose_clock(struct tracedat *file)
{
	static const char *const since_boot[] = { "",	  "local",    "global", "perf",
						  "mono", "mono_raw", NULL };
	static const char *const others[] = {
		"boot", "uptime", "tsc2nsec", "tai", "realtime", NULL
	};
	struct trace *trace = &file->trace;
	struct clock *clock = &file->clock;
	const int64_t added = clock->date + clock->offset;

	if (file->buffers.items[0].clock.length)
		file->clock_name = file->buffers.items[0].clock;

	const struct span name = file->clock_name =
		span_of(file->clock_name.data, file->clock_name.length);

	file->prints_count = true;
	if (has_only_text(file))
		return;
	check_instance_clocks(file);
	trace->clock = CLOCK_KIND_TICKS;
	if (!clock->multiplier && !is_one_of(name, since_boot) && !is_one_of(name, others))
		return;
	trace->clock = CLOCK_KIND_NANOSECONDS;
	file->prints_count = !clock->multiplier && span_is(name, "boot");
	if (!clock->multiplier && span_is(name, "uptime")) {
		clock->is_scaled = true;
		clock->tick = UPTIME_TICK;
	}
	if (is_one_of(name, since_boot))
		trace->to_monotonic = (struct clock_link){ true, -added };
	if (clock->has_date || span_is(name, "realtime"))
		trace->to_unix = (struct clock_link){ true, -clock->offset };
	else if (span_is(name, "tai"))
		trace->to_unix = (struct clock_link){ true, -added - TAI_LEAD };
}

/* The option has what `uname -snrm` prints. */
static void find_machine(struct tracedat *file)
{
	struct span uname = option_text(file, OPTION_UNAME);

	span_take_until(&uname, ' ');

	const struct span host = span_take_until(&uname, ' ');

	file->trace.machine =
		catalog_add_host(file->trace.catalog, host.data, host.length, file->clock.is_guest);
	file->trace.reuses_tids = true;
}

static struct error *tracedat_open(struct trace *trace)
{
	struct tracedat *file = tracedat_of(trace);
	struct error *error = inputs_add(&trace->catalog->inputs, trace->path, &file->input);

	if (error)
		return error;
	kernel_init(&file->kernel);
	error = container_open(file);
	if (error)
		return error;
	choose_clock(file);
	find_machine(file);
	tracedat_prepare_layout(file);
	trace->has_untracked_text = trace->prints_untracked = true;
	trace->is_compressed = file->is_compressed;
	file->meanings = xcalloc(1, sizeof(*file->meanings));
	return NULL;
}

static void tracedat_close(struct trace *trace)
{
	struct tracedat *file = tracedat_of(trace);

	meanings_free(file->meanings);
	kernel_free(&file->kernel);
	clock_free(&file->clock);
	block_list_free(&file->metadata);
	arena_free(&file->arena);
	free(file->options.items);
	free(file->buffers.items);
	free(file->streams.items);
	free(file->commands.items);
	map_free(&file->command_numbers);
}

static bool tracedat_module(struct trace *trace, const struct event *event, struct text *name)
{
	struct tracedat *file = tracedat_of(trace);

	if (!event_bounds_call(event) || event->type < TYPE_FIRST_ID)
		return false;

	const struct event_class *class = class_of(file, (uint16_t)(event->type - TYPE_FIRST_ID));

	return class->meaning == MEANING_GRAPH &&
	       symbol_table_module(kernel_symbols(&file->kernel),
				   field_number(class->subject, event->payload), name);
}

const struct loader tracedat_loader = {
	.name = "tracedat",
	.default_path = "trace.dat",
	.version = 4,
	.trace_size = sizeof(struct tracedat),
	.probe = tracedat_probe,
	.open = tracedat_open,
	.close = tracedat_close,
	.cursor_open = tracedat_cursor_open,
	.cursor_close = tracedat_cursor_close,
	.read = tracedat_read,
	.save = tracedat_save,
	.restore = tracedat_restore,
	.seek = tracedat_seek,
	.first_task = tracedat_first_task,
	.text = tracedat_text,
	.may_hold = tracedat_may_hold,
	.fields = tracedat_fields,
	.find_field = tracedat_find_field,
	.field = tracedat_field,
	.test_word = tracedat_test_word,
	.preemption = tracedat_preemption,
	.module = tracedat_module,
	.describe = tracedat_describe,
	.print = tracedat_print,
	.print_start = tracedat_print_start,
};
