/* An open uftrace recording, its streams, and how its events use the loader's own members. */
#pragma once

#include "loaders/uftrace/sites.h"
#include "loaders/uftrace/window.h"

enum uftrace_domain {
	DOMAIN_USER,
	DOMAIN_KERNEL,
	DOMAIN_SCHEDULE = DOMAIN_VECTOR + 1,
};

/* An event's `type`. Unless noted, its `payload` is what follows the record's header. */
enum uftrace_type {
	TYPE_LOST,
	TYPE_SWITCH_OUT,
	TYPE_PREEMPTED,
	TYPE_SWITCH_IN,
	TYPE_TASK_NEW,
	TYPE_TASK_EXIT,
	TYPE_TASK_NAME,	     /* `payload` is the name */
	TYPE_EXTERNAL,	     /* `payload` is the message */
	TYPE_NOTE,	     /* an EVENT record; `extra` is its id */
	TYPE_VARIABLE,	     /* a watched variable; `extra` is its site, and `payload` its value */
	TYPE_KERNEL_EVENT,   /* `payload` is the kernel's whole record */
	TYPE_KERNEL_CALL,    /* `extra` is the address; no payload */
	TYPE_UNDECODED_CALL, /* `extra` is the site; it had a payload that no spec explains */
	TYPE_CALL,	     /* plus the id of its name; `extra` is the site */
};

/* Added to the type of a call whose text has more than its name and integers. */
#define CALL_HAS_WORDS (1U << 23)
_Static_assert(TYPE_CALL + LIMIT_NAMES < CALL_HAS_WORDS, "the id of a name never sets it");

struct uftrace_stream {
	const struct stream_kind *kind;
	struct input *input;
	int32_t number; /* a tid or a CPU */
	uint32_t task;	/* of a TID.dat */
};

struct uftrace_cursor {
	struct stream_cursor base;
	const struct uftrace_stream *stream;
	struct window window;
	struct scope scope; /* of a TID.dat: the last that was looked up, or zero */
	/* The resume point. */
	uint64_t offset;
	int64_t time;	   /* of the last event */
	uint64_t place[2]; /* for the stream's kind to use */
};

/* What a kind of file implements. */
struct stream_kind {
	const char *prefix; /* its files are PREFIXN.dat */
	void (*read)(struct uftrace_cursor *cursor, struct batch *batch);
};

extern const struct stream_kind uftrace_call_streams, uftrace_kernel_streams, uftrace_perf_streams,
	uftrace_external_streams;

struct recording {
	struct trace trace;
	struct folder folder;
	struct uftrace_info info;
	struct sessions sessions;
	struct modules modules;
	struct sites sites;
	ARRAY(struct uftrace_stream) streams;
	struct map tasks;		/* the tid of each TID.dat, to its task plus one */
	struct map note_names;		/* the id of an EVENT record, to its name */
	uint32_t type_names[TYPE_NOTE]; /* of the types whose events all have one name */
	uint32_t wait_names[2];		/* off the CPU: of its own will, and pre-empted */
	uint32_t tid_width;		/* in the dump */
	struct uftrace_kernel *kernel;	/* NULL without kernel data */
	uint64_t metadata_hash;		/* see uftrace_hash_metadata() */
};

static inline struct recording *recording_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct recording, trace);
}

/* For the types whose `extra` is a site. */
static inline struct site *event_site(const struct event *event)
{
	return (struct site *)(uintptr_t)event->extra;
}

/* Finds the task of @tid. Returns false if it has no TID.dat. */
static inline bool recording_task(const struct recording *recording, uint32_t tid, uint32_t *task)
{
	const uint64_t found = map_get(&recording->tasks, tid);

	*task = (uint32_t)found - 1;
	return found;
}

/* Whether @batch has room for an event, and does not yet keep too many bytes alive. */
static inline bool batch_wants_more(const struct batch *batch)
{
	return !batch->count || (batch->count < batch->capacity && batch->blocks->bytes < 1 << 20);
}

/* Adds an event of one of the types below TYPE_NOTE to @batch, which has room. */
static inline struct event *batch_add(struct batch *batch, const struct recording *recording,
				      enum uftrace_type type, uint32_t task, int64_t time)
{
	struct event *event = &batch->events[batch->count++];

	*event = EVENT_BLANK;
	event->time = time;
	event->task = task;
	event->type = type;
	event->name = recording->type_names[type];
	event->kind = type == TYPE_LOST ? EVENT_LOST : EVENT_INSTANT;
	return event;
}

/* Lists the streams in the order that breaks ties, and adds their tasks to the catalog. */
struct error *uftrace_streams_find(struct recording *recording);

/* Adds the thread @tid to the catalog, and returns its task. */
uint32_t uftrace_thread_task(const struct recording *recording, int32_t tid);

/* Of the names and sizes of the files that bear on every stream, such as `info` and symbols. */
uint64_t uftrace_hash_metadata(const struct recording *recording);

/* The task that stands in for a stream which is no thread's. */
uint32_t uftrace_stream_standin(const struct uftrace_cursor *cursor);

/* Reports @cause at the cursor's offset, and marks the gap in @batch as @task's. */
void uftrace_stream_damage(struct uftrace_cursor *cursor, struct batch *batch, uint32_t task,
			   const char *cause);

/* The loader's operations of these names. */
struct stream_identity uftrace_identify_stream(struct trace *trace, uint32_t number, int64_t until);
void uftrace_text(struct trace *trace, const struct event *event, struct text *out);
bool uftrace_may_hold(struct trace *trace, const struct event *event, const struct needle *needle);
void uftrace_fields(struct trace *trace, const struct event *event, struct field_sink *sink);
size_t uftrace_print(struct trace *trace, const struct event *events, size_t count,
		     struct text *out);
void uftrace_print_start(struct trace *trace, struct text *out);
void uftrace_print_end(struct trace *trace, const struct open_call *calls, size_t count,
		       struct text *out);
