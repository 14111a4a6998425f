/* What the traces say about themselves. */
#include <inttypes.h>
#include <xxhash.h>

#include "lib/number.h"
#include "loaders/ctf/trace.h"

struct ctf_describer {
	struct fact_sink *sink;
	struct text value;
	struct map told; /* traces opened together repeat each other's facts */
};

/* Passes on the value written so far, unless it is empty or was told before. */
static void tell(struct ctf_describer *describer, const char *key)
{
	struct text *const value = &describer->value;
	const uint64_t hash =
		XXH3_64bits_withSeed(value->data, value->length, XXH3_64bits(key, strlen(key)));

	if (value->length && !map_get(&describer->told, hash)) {
		map_set(&describer->told, hash, 1);
		describer->sink->fact(describer->sink, key, value->data, value->length);
	}
	value->length = 0;
}

static void describe_recorder(struct ctf_describer *describer, const struct ctf_metadata *metadata)
{
	static const char *const parts[] = { "tracer_major", "tracer_minor", "tracer_patchlevel",
					     "tracer_patch" };

	text_string(&describer->value, ctf_setting_text(metadata, "tracer_name"));
	for (size_t i = 0; i < COUNT_OF(parts) && describer->value.length; i++) {
		if (!ctf_setting(metadata, parts[i]))
			continue;
		text_char(&describer->value, i ? '.' : ' ');
		text_signed(&describer->value, ctf_setting_number(metadata, parts[i]));
	}
	tell(describer, "recorder");
}

static void describe_source(struct ctf_describer *describer, const struct ctf_metadata *metadata)
{
	struct text *const value = &describer->value;

	text_string(value, metadata->version == 1 ? "1.8" : "2");
	tell(describer, "version");
	describe_recorder(describer, metadata);
	text_string(value, ctf_setting_text(metadata, "hostname"));
	tell(describer, "host");
	text_string(value, metadata->path);
	tell(describer, "metadata");
	for (size_t i = 0; i < metadata->clocks.count; i++) {
		text_printf(value, "%s, %" PRIu64 " Hz", metadata->clocks.items[i].name,
			    metadata->clocks.items[i].frequency);
		tell(describer, "trace_clock");
	}
	for (size_t i = 0; i < metadata->environment.count; i++) {
		const struct ctf_setting *setting = &metadata->environment.items[i];

		text_printf(value, "%s = %s", setting->key, setting->text ?: "");
		if (!setting->text)
			text_signed(value, setting->number);
		tell(describer, "environment");
	}
}

static void add_losses(const struct ctf_stream *stream, struct ctf_losses *total)
{
	struct ctf_tally tally = { 0 };
	bool is_first = true;

	for (size_t i = 0; i < stream->extents.count; i++) {
		struct ctf_scan scan = ctf_scan_extent(stream, i);

		for (; ctf_scan_next(&scan); is_first = false) {
			tally.is_known &= !scan.skipped;

			const struct ctf_losses losses =
				ctf_count_losses(&tally, &scan.packet, is_first && !scan.skipped);

			total->events += losses.events;
			total->packets += losses.packets;
		}
		tally.is_known &= !scan.skipped;
	}
}

void ctf_describe(struct trace *base, struct fact_sink *sink)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);
	struct ctf_describer describer = { .sink = sink };
	struct ctf_losses losses = { 0 };

	for (size_t i = 0; i < trace->sources.count; i++)
		describe_source(&describer, trace->sources.items[i].metadata);
	for (size_t i = 0; i < trace->streams.count; i++)
		add_losses(&trace->streams.items[i], &losses);
	if (losses.events)
		text_unsigned(&describer.value, losses.events);
	tell(&describer, "discarded_events");
	if (losses.packets)
		text_unsigned(&describer.value, losses.packets);
	tell(&describer, "lost_packets");
	text_free(&describer.value);
	map_free(&describer.told);
}
