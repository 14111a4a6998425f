/* All the CTF traces below one folder, as one set of streams. */
#pragma once

#include "loaders/ctf/packet.h"
#include "loaders/loader.h"

/* A packet at which a search by time can start. */
struct ctf_mark {
	uint64_t offset;
	int64_t time;
};

/* Packets that follow each other both in a file and in their stream. */
struct ctf_extent {
	struct ctf_file file;
	uint64_t start, end;
	uint64_t begin;	       /* the clock at its first packet */
	uint64_t bytes_before; /* in its stream */
	/* Made on demand, under the trace's lock. */
	ARRAY(struct ctf_mark) marks;
	bool is_marked;
};

struct ctf_stream {
	const struct ctf_stream_class *class; /* of its first packet, as are the next two */
	uint16_t cpu;
	bool has_begin_times;
	uint8_t machine;
	uint64_t name;	      /* see struct stream_identity */
	uint32_t thread_name; /* if it is one thread's and its packets name that; else 0 */
	ARRAY(struct ctf_extent) extents;
};

/* One trace: the folders that share a UUID. */
struct ctf_source {
	struct ctf_metadata *metadata;
	uint64_t metadata_size;
	uint8_t machine;
	ARRAY(struct ctf_file) files;
};

struct ctf_trace {
	struct trace base;
	ARRAY(struct ctf_source) sources;
	ARRAY(struct ctf_stream) streams;
	ARRAY(struct ctf_event_class *) classes; /* by an event's `type`; the first is NULL */
	uint32_t lost_name;
	struct ctf_symbols *symbols;
	pthread_mutex_t lock; /* over the workshop and the marks */
	struct ctf_workshop workshop;
};

static inline struct ctf_trace *ctf_trace_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct ctf_trace, base);
}

/* The plan of @event, which is not EVENT_LOST. */
static inline const struct ctf_plan *ctf_plan_of(const struct ctf_trace *trace,
						 const struct event *event)
{
	return atomic_load_explicit(&trace->classes.items[event->type]->plan, memory_order_acquire);
}

/* A scan of the packets in @stream's extent number @index. */
static inline struct ctf_scan ctf_scan_extent(const struct ctf_stream *stream, size_t index)
{
	const struct ctf_extent *const extent = &stream->extents.items[index];

	return (struct ctf_scan){ .metadata = stream->class->metadata,
				  .input = extent->file.data,
				  .offset = extent->start,
				  .end = extent->end };
}

/* Finds the traces at the trace's path, and reads their metadata into its sources. */
struct error *ctf_find_sources(struct ctf_trace *trace);

/* A hash of what the folders of one trace have in common, or 0 if @metadata does not say. */
uint64_t ctf_metadata_identity(const struct ctf_metadata *metadata);

/* Sorts the sources' files into streams, in the order that breaks ties. */
struct error *ctf_find_streams(struct ctf_trace *trace);

/* Notes whose each source and stream is: the machine, and the thread if a stream has just one. */
void ctf_find_owners(struct ctf_trace *trace);

/* The loader's operations. */
enum probe_answer ctf_probe(const struct candidate *candidate);
struct stream_identity ctf_identify_stream(struct trace *trace, uint32_t stream, int64_t until);
void ctf_fields(struct trace *trace, const struct event *event, struct field_sink *sink);
void ctf_describe(struct trace *trace, struct fact_sink *sink);
bool ctf_preemption(struct trace *trace, const struct event *event, struct preemption *out);
