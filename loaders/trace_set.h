/* The traces opened together, on one time axis. This is all that the layers above see. */
#pragma once

#include "loaders/loader.h"

/* The `source` of an event that stands in for one that could not be read again. */
#define SOURCE_NONE UINT8_MAX

/* A trace as the user named it. */
struct trace_request {
	const char *path;
	int64_t shift; /* added to its times, after the clocks were aligned */
};

struct trace_member {
	struct trace *trace;
	char *request;	    /* the path that the user gave */
	int64_t shift;	    /* added to its times, in all */
	int64_t user_shift; /* the part of that which the user asked for */
	uint32_t first_stream;
	const char *alignment; /* how its clock was related to the first trace's; or NULL */
};

struct trace_set {
	struct catalog *catalog;
	struct open_options options;
	struct trace_member members[LIMIT_TRACES];
	uint32_t count, stream_count;
	uint64_t stream_bytes;
	enum clock_kind clock;
	struct clock_link to_unix;
	bool numbered, has_frames, needs_preparing, opens_on_calls;
	bool times_calls; /* see `struct trace` */
	bool has_pipe;	  /* no later run can read the same files, so nothing is kept for one */
};

/* Opens @count traces. With none, opens the one that a format keeps in the current folder. */
struct error *trace_set_open(const struct trace_request *requests, size_t count,
			     const struct open_options *options, struct trace_set **set);
void trace_set_close(struct trace_set *set);

/* The path of the trace that a format keeps in the current folder, or NULL if there is none. */
const char *trace_default_path(void);

/* Opens the traces of @earlier once more, as they are now, with these @options. */
struct error *trace_set_open_again(const struct trace_set *earlier,
				   const struct open_options *options, struct trace_set **set);

/*
 * The same in place: the set, its catalog and its traces keep their addresses. The catalog starts
 * from what catalog_save() wrote to @ids, unless that is NULL; the reader fails if it is not sound.
 * Nothing else may be using the set, and after an error it can only be closed.
 */
struct error *trace_set_reopen(struct trace_set *set, struct reader *ids);

/* Whether every trace's loader has identify_stream(). */
bool trace_set_can_grow(const struct trace_set *set);

/* That operation, for a @stream counted over the whole set, and @until on its axis. */
struct stream_identity trace_set_identify_stream(const struct trace_set *set, uint32_t stream,
						 int64_t until);

/*
 * Runs prepare() for the traces that need it, whose `store` must be set. Reports any failure as
 * damage, and then returns false, as it does once @job is cancelled.
 */
bool trace_set_prepare(const struct trace_set *set, struct job *job);

/* Which member the stream of this number, counted over all members, belongs to. */
const struct trace_member *trace_set_member_of(const struct trace_set *set, uint32_t stream);

/* The trace's path as the user knows it. Its `path` may be that of a copy in the cache. */
const char *trace_name(const struct trace *trace);

/* The same, made absolute where it can be. To be freed. */
char *trace_whole_name(const struct trace *trace);

/* The trace's path in the archive that it came in. NULL if there is none, or it is all of that. */
const char *trace_archive_member(const struct trace *trace);

/* The last part of trace_name(). */
const char *trace_short_name(const struct trace *trace);

/* The trace that @event came from, or NULL for SOURCE_NONE. */
static inline struct trace *event_trace(const struct trace_set *set, const struct event *event)
{
	return event->source < set->count ? set->members[event->source].trace : NULL;
}

/* Whether calls have durations, which they may even if the axis is only the events' order. */
static inline bool trace_set_has_durations(const struct trace_set *set)
{
	return set->clock != CLOCK_KIND_NONE || set->times_calls;
}

/* What `#N` calls the event at @ordinal of the merged order. */
static inline uint64_t event_number(const struct trace_set *set, const struct event *event,
				    uint64_t ordinal)
{
	return set->numbered ? event->extra : ordinal;
}

/* An event's `cpu`, which is unique among all machines, as its own machine numbers it. */
static inline uint16_t trace_set_cpu_number(const struct trace_set *set, uint16_t cpu)
{
	return cpu != CPU_NONE && set->catalog->cpu_band ? cpu % set->catalog->cpu_band : cpu;
}

/* The machine that an event's `cpu`, which is not CPU_NONE, belongs to. */
static inline uint8_t trace_set_cpu_machine(const struct trace_set *set, uint16_t cpu)
{
	return set->catalog->cpu_band ? (uint8_t)(cpu / set->catalog->cpu_band) : 0;
}

/* The name of @machine if the traces are of several, and it has one; else NULL. */
const char *trace_set_host_name(const struct trace_set *set, uint8_t machine);

/* Finds who ran on an @event's CPU before its first switch, from any trace of that machine. */
bool trace_set_first_task(const struct trace_set *set, const struct event *event, uint32_t *task,
			  uint32_t *comm);

/* The event's CPU as its own trace numbers it. */
static inline uint16_t event_cpu(const struct trace_set *set, const struct event *event)
{
	return event->source < set->count ? trace_set_cpu_number(set, event->cpu) : CPU_NONE;
}

/* The event's name for its task, or the task's own. */
static inline uint32_t event_comm(const struct trace_set *set, const struct event *event)
{
	return event->comm ? event->comm : catalog_task(set->catalog, event->task)->comm;
}

/*
 * The name of the event's function if its text has only the address; else NULL. Rows show it and
 * patterns match it, beside the text.
 */
static inline const struct name *event_symbol(const struct trace_set *set,
					      const struct event *event)
{
	if (LIKELY(!(event->flags & EVENT_BY_ADDRESS)))
		return NULL;

	const struct name *const name = catalog_name(set->catalog, event->function);

	return name->length && strncmp(name->text, "0x", 2) != 0 ? name : NULL;
}

/* Appends the event's text as valid UTF-8, as filters and JSON have it. */
void event_text(const struct trace_set *set, const struct event *event, struct text *out);
/* The same for a row of the browser, with its symbol, and its parts perhaps in another order. */
void event_row_text(const struct trace_set *set, const struct event *event, struct text *out);

void event_fields(const struct trace_set *set, const struct event *event, struct field_sink *sink);

/* Stores whether interrupts and pre-emption were off at @event. False if it is not recorded. */
static inline bool event_preemption(const struct trace_set *set, const struct event *event,
				    struct preemption *out)
{
	struct trace *trace = event_trace(set, event);

	return trace && trace->loader->preemption && trace->loader->preemption(trace, event, out);
}

/*
 * Points @event at a copy of its bytes, so that it outlasts its batch. Returns the block that holds
 * them, for the caller to unref; NULL if it has none.
 */
struct block *event_detach(const struct trace_set *set, struct event *event);

/* Reads part of a string or blob of an event of @trace, and returns how many bytes there were. */
size_t value_read(struct trace *trace, const struct value *value, uint64_t offset, void *into,
		  size_t size);

/*
 * Appends the `dump` layout of a run of events; with several traces, each line names its own. Stops
 * once @out holds PRINT_BYTES, and returns how many events it took.
 */
size_t events_print(const struct trace_set *set, const struct event *events, size_t count,
		    struct text *out);

/* Appends a time as the trace shows it, and as a position takes it. */
void trace_set_time(const struct trace_set *set, int64_t time, struct text *out);
