/* The loader for the perf.data of Linux's perf. */
#include <time.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/perf/attributes.h"
#include "loaders/perf/container.h"
#include "loaders/perf/fields.h"
#include "loaders/perf/kallsyms.h"
#include "loaders/perf/layout.h"
#include "loaders/perf/order.h"

static struct span feature_string(const struct perf_file *file, enum perf_feature feature)
{
	struct reader reader = perf_feature(file, feature);

	return perf_read_string(&reader);
}

static void choose_clock(struct perf_file *file)
{
	struct reader wall = perf_feature(file, FEATURE_WALL_CLOCK);
	const int32_t clock = file->attributes.items->clock;
	struct trace *trace = &file->trace;

	if (!(file->attributes.items->sample_type & SAMPLE_TIME))
		return;
	trace->clock = CLOCK_KIND_NANOSECONDS;
	trace->to_monotonic.known =
		clock == -1 || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW;
	reader_u64(&wall);

	const uint64_t unix_time = reader_u64(&wall), own_time = reader_u64(&wall);

	if (clock == CLOCK_REALTIME)
		trace->to_unix.known = true;
	else if (!wall.failed && !((unix_time | own_time) >> 62))
		trace->to_unix =
			(struct clock_link){ true, (int64_t)unix_time - (int64_t)own_time };
}

/* Samples rank in the order in which their events were named, but tracepoints come last. */
static void survey_attributes(struct perf_file *file)
{
	uint32_t rank = 0;
	bool has_user_stacks = false;

	for (int of_tracepoints = 0; of_tracepoints < 2; of_tracepoints++) {
		for (size_t i = 0; i < file->attributes.count; i++) {
			struct perf_attribute *attribute = &file->attributes.items[i];
			const char *name = catalog_name(file->trace.catalog, attribute->name)->text;

			if (of_tracepoints == (attribute->class != NULL) &&
			    (attribute->class ? attribute->sample_type & SAMPLE_CHAIN
					      : strcmp(name, "dummy") != 0))
				attribute->rank = rank++;
		}
	}
	file->trace.sampled_events = rank;
	for (size_t i = 0; i < file->attributes.count; i++) {
		const struct event_class *class = file->attributes.items[i].class;

		file->has_raw_syscalls |= class && class->meaning == MEANING_RAW_SYSCALL;
		file->has_sched_switch |= class && class->meaning == MEANING_SWITCH;
		has_user_stacks |= !!(file->attributes.items[i].sample_type & SAMPLE_USER_STACK);
	}
	if (has_user_stacks)
		catalog_warn(file->trace.catalog,
			     _("%s: copies of user stacks are not unwound, so their callers are "
			       "missing; record with --call-graph fp"),
			     file->trace.path);
}

static struct error *perf_open(struct trace *trace)
{
	struct perf_file *file = perf_file_of(trace);
	struct catalog *catalog = trace->catalog;
	const char *sysroot = trace->options->sysroot;

	kernel_init(&file->kernel);
	file->kernel.load = perf_load_kernel_table;
	file->target = (struct sysroot){ sysroot ? sysroot : "", .inputs = &catalog->inputs };
	file->host = (struct sysroot){ "", .inputs = &catalog->inputs };

	struct error *error = perf_container_open(file);

	if (error)
		return error;

	const struct span host = feature_string(file, FEATURE_HOST);
	const struct span release = feature_string(file, FEATURE_RELEASE);

	if (release.length)
		file->kernel.release = arena_strndup(&file->arena, release.data, release.length);
	choose_clock(file);
	survey_attributes(file);
	file->switch_names[0] = catalog_add_string(catalog, "switch_out");
	file->switch_names[1] = catalog_add_string(catalog, "switch_in");
	trace->machine = catalog_add_host(catalog, host.data, host.length, false);
	trace->reuses_tids = trace->needs_preparing = trace->has_untracked_text = true;
	trace->stream_count = 1;
	for (size_t i = 0; i < file->parts.count; i++)
		trace->stream_bytes += file->parts.items[i].end - file->parts.items[i].start;
	return NULL;
}

static void perf_close(struct trace *trace)
{
	struct perf_file *file = perf_file_of(trace);

	for (size_t i = 0; i < file->attributes.count; i++)
		free(file->attributes.items[i].class);
	free(file->attributes.items);
	free(file->parts.items);
	free(file->build_ids.items);
	free(file->kallsyms_path);
	map_free(&file->attribute_numbers);
	kernel_free(&file->kernel);
	prepared_free(&file->rows);
	sysroot_clear(&file->target);
	sysroot_clear(&file->host);
	block_list_free(&file->metadata);
	arena_free(&file->arena);
}

static void perf_save_state(struct trace *trace, struct text *out)
{
	const struct perf_file *file = perf_file_of(trace);
	const char *kallsyms = file->kallsyms_path ? file->kallsyms_path : "";

	sysroot_save(&file->target, out);
	sysroot_save(&file->host, out);
	prepared_save(&file->rows, out);
	text_varint(out, file->kernel_start);
	text_append(out, kallsyms, strlen(kallsyms) + 1);
}

static bool perf_load_state(struct trace *trace, struct reader *saved)
{
	struct perf_file *file = perf_file_of(trace);

	if (!sysroot_is_unchanged(&file->target, saved) ||
	    !sysroot_is_unchanged(&file->host, saved) || !prepared_load(&file->rows, saved))
		return false;
	file->kernel_start = reader_varint(saved);

	const char *kallsyms = reader_string(saved);

	free(file->kallsyms_path);
	file->kallsyms_path = *kallsyms ? xstrdup(kallsyms) : NULL;
	return !saved->failed;
}

static void describe_span(struct fact_sink *sink, const char *key, struct span value)
{
	char *text = xstrndup(value.data, value.length);

	if (*text)
		sink_fact(sink, key, text);
	free(text);
}

static void perf_describe(struct trace *trace, struct fact_sink *sink)
{
	static const char *const keys[FEATURE_COUNT] = { [FEATURE_HOST] = "host",
							 [FEATURE_RELEASE] = "kernel_release",
							 [FEATURE_VERSION] = "recorder_version",
							 [FEATURE_ARCHITECTURE] = "architecture",
							 [FEATURE_CPU_MODEL] = "cpu_model" };
	const struct perf_file *file = perf_file_of(trace);
	struct reader words = perf_feature(file, FEATURE_COMMAND);
	struct reader cpus = perf_feature(file, FEATURE_CPU_COUNT);
	struct text text = { 0 };

	sink_fact(sink, "recorder", "perf");
	for (uint32_t feature = 0; feature < FEATURE_COUNT; feature++) {
		if (keys[feature])
			describe_span(sink, keys[feature], feature_string(file, feature));
	}
	for (uint32_t count = reader_u32(&words); count && reader_left(&words); count--) {
		const struct span word = perf_read_string(&words);

		text_string(&text, text.length ? " " : "");
		text_append(&text, word.data, word.length);
	}
	describe_span(sink, "command", span_of(text.data, text.length));
	text.length = 0;
	if (cpus.size >= sizeof(uint32_t))
		text_unsigned(&text, reader_u32(&cpus));
	describe_span(sink, "cpu_count", span_of(text.data, text.length));
	if (file->features[FEATURE_COMPRESSION].length)
		sink_fact(sink, "compression", "zstd");
	for (size_t i = 0; i < file->attributes.count; i++)
		describe_span(sink, "event", file->attributes.items[i].full_name);
	text_free(&text);
}

const struct loader perf_loader = {
	.name = "perf",
	.default_path = "perf.data",
	.version = 3,
	.trace_size = sizeof(struct perf_file),
	.probe = perf_probe,
	.open = perf_open,
	.close = perf_close,
	.prepare = perf_prepare,
	.cursor_open = perf_cursor_open,
	.cursor_close = perf_cursor_close,
	.read = perf_read,
	.save = perf_save,
	.restore = perf_restore,
	.save_state = perf_save_state,
	.load_state = perf_load_state,
	.text = perf_text,
	.may_hold = perf_may_hold,
	.fields = perf_fields,
	.find_field = perf_find_field,
	.field = perf_field,
	.test_word = perf_test_word,
	.preemption = perf_preemption,
	.sample = perf_sample,
	.describe = perf_describe,
	.print = perf_print,
};
