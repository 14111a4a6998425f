/* Whose the streams are: which machine's and, where each thread has its own, which thread's. */
#include "loaders/ctf/meaning.h"
#include "loaders/ctf/trace.h"

static uint8_t add_machine(struct catalog *catalog, const struct ctf_metadata *metadata)
{
	const char *const hostname = ctf_setting_text(metadata, "hostname");
	const char *const name = *hostname ? hostname : ctf_setting_text(metadata, "host");
	const uint8_t machine = catalog_add_host(catalog, name, strlen(name), false);

	catalog->hosts[machine].has_switches |= ctf_has_switches(metadata);
	return machine;
}

/* DPDK writes a file for each thread, and names that in the packet context. */
static uint32_t find_thread_name(struct catalog *catalog, const struct ctf_stream *stream)
{
	const struct ctf_metadata *const metadata = stream->class->metadata;
	const struct ctf_layout *const layout = &stream->class->plan->layout;
	const struct ctf_field *const context = layout->scopes[CTF_PACKET_CONTEXT];
	const struct ctf_field *const name = ctf_member_named(context, "name");
	const struct ctf_extent *const extent = stream->extents.items;
	struct ctf_window window = { .read_size = CTF_HEAD_READ_SIZE };
	struct ctf_packet packet;
	uint32_t id = 0;

	if (!name || (name->kind != CTF_TEXT && name->kind != CTF_STRING) || name->unit != 1 ||
	    strcmp(ctf_setting_text(metadata, "tracer_name"), "dpdk") != 0)
		return 0;
	if (!ctf_read_packet(&window, metadata, extent->file.data, extent->start, &packet) &&
	    packet.class == stream->class) {
		struct ctf_walker walker;

		ctf_enter_context(
			&walker, layout,
			&(struct ctf_piece){ .head = ctf_window_at(&window, packet.offset),
					     .head_bits = packet.head_bits });
		walker.position = align_bits(walker.position, context->alignment);
		for (const struct ctf_field *field = context->children; field < name; field++)
			ctf_walk(&walker, field);

		const struct reader bytes = ctf_take_bytes(&walker, name);

		id = catalog_add_name(catalog, bytes.data, bytes.size);
	}
	ctf_window_close(&window);
	return id;
}

void ctf_find_owners(struct ctf_trace *trace)
{
	struct trace *const base = &trace->base;
	struct ctf_source *const sources = trace->sources.items;
	bool has_several = false;

	for (size_t i = 0; i < trace->sources.count; i++) {
		sources[i].metadata->source = (uint32_t)i;
		sources[i].machine = add_machine(base->catalog, sources[i].metadata);
		base->machine = sources[0].machine;
		has_several |= sources[i].machine != base->machine;
		base->reuses_tids |= ctf_has_switches(sources[i].metadata);
	}
	if (has_several)
		base->stream_machines = xcalloc(trace->streams.count + 1, sizeof(uint8_t));
	for (size_t i = 0; i < trace->streams.count; i++) {
		struct ctf_stream *const stream = &trace->streams.items[i];

		stream->machine = sources[stream->class->metadata->source].machine;
		stream->thread_name = find_thread_name(base->catalog, stream);
		if (has_several)
			base->stream_machines[i] = stream->machine;
	}
}
