/*
 * What a format implements.
 *
 * A loader turns a trace into streams and decodes each forward into batches of events. The index
 * merges the streams by time (ties go to the lower stream), pairs the calls and remembers where
 * each stream stood, so that any part can be decoded again later.
 *
 * Two rules follow. A stream always yields the same events, whatever the batch sizes and wherever
 * it was resumed. And after open(), every operation may run on several threads at once, though
 * each cursor is used by one at a time.
 *
 * Only open() can fail. Later trouble goes to catalog_damage(), with an EVENT_LOST flagged
 * EVENT_DAMAGED to mark the place, and decoding goes on wherever it can.
 */
#pragma once

#include "lib/copying.h"
#include "lib/job.h"
#include "lib/needle.h"
#include "loaders/catalog.h"
#include "loaders/event.h"
#include "loaders/value.h"

enum clock_kind {
	CLOCK_KIND_NONE, /* the axis is the event number */
	CLOCK_KIND_NANOSECONDS,
	CLOCK_KIND_TICKS, /* a bare count */
};

/* What adding `offset` to an event's time gives, if `known`. */
struct clock_link {
	bool known;
	int64_t offset;
};

struct store_key {
	uint64_t offset, size, checksum;
};

/* Room in the index file for a loader's bulky data, such as inflate checkpoints. Thread-safe. */
struct store {
	struct store_key (*put)(struct store *store, const void *bytes, size_t size);
	/* NULL if the cache is damaged: the loader must then do without, however slowly. */
	struct block *(*get)(struct store *store, struct store_key key);
};

struct open_options {
	const char *sysroot;   /* where the traced machine's files are, or NULL */
	const char *frame_end; /* the call that ends a frame, instead of the usual ones; or NULL */
	bool follow;	       /* they are still being written: see the catalog's `is_live` */
	copy_watcher *watcher; /* shows how far a pipe or an archive has been read; or NULL */
};

/* The first member of a loader's own structure. */
struct trace {
	/* Set before open(). */
	const struct loader *loader;
	struct catalog *catalog;
	const struct open_options *options;
	struct origin *origin; /* NULL unless `path` is a copy of what the user named: origin.h */
	uint8_t source;	       /* its place among the traces opened together */
	/* NULL unless an index is being built or was loaded. Set before the first cursor opens. */
	struct store *store;
	/* Set before save_state() and load_state(): the first pass has not come to the end. */
	bool state_is_partial;

	/* Set by open(). */
	char *path; /* starts as the path given; make it the trace's root. Freed for you */
	uint32_t stream_count;
	uint64_t stream_bytes; /* what the cursors' progress adds up to */
	enum clock_kind clock;
	struct clock_link to_unix;	/* nanoseconds since the epoch */
	struct clock_link to_monotonic; /* the traced machine's CLOCK_MONOTONIC, or nearly */
	/* If not NULL, the machine of each stream, in place of `machine`. Freed for you */
	uint8_t *stream_machines;
	uint8_t machine;  /* from catalog_add_host(), if the trace tells where it was made */
	bool reuses_tids; /* a tid that is woken or runs after STATE_DEAD is a new thread's */
	bool cpus_start_together; /* a CPU's events are complete from the start, but for gaps */
	bool numbered;		  /* events carry their own numbers, in `extra` */
	bool has_frames;	  /* the call tree's roots are frames, not tasks */
	bool needs_preparing;	  /* its streams can be read only after prepare() */
	bool times_calls;	  /* it has no clock, but exits record nanoseconds */
	bool opens_on_calls;	  /* the browser starts in the call tree */
	bool is_compressed;	  /* so that not reading a part of a stream saves much */
	bool searches_its_bytes;  /* see the `needle` of struct batch */
	bool has_untracked_text;  /* text() needs nothing that the index or resolve() fills in */
	bool prints_untracked;	  /* nor does print(), in whatever run; there is no print_end() */
	uint32_t sampled_events;  /* how many of its kinds of event may be samples: see sample() */
	int64_t shortest_wait;	  /* a report takes a shorter EVENT_WAIT for time on the CPU */
};

/* The first member of a loader's own cursor. */
struct stream_cursor {
	struct trace *trace;
	uint64_t progress; /* bytes of the stream that lie behind it; only for the progress bar */
	const char *upcoming; /* optional: bytes that it will read next; only to be prefetched */
};

/* A batch should end once its events pin about this much. */
#define BATCH_BYTES (1 << 20)

struct wanted_names {
	const uint8_t *marks; /* by id; those from `count` on are all wanted */
	size_t count;
};

static inline bool name_is_wanted(const struct wanted_names *names, uint32_t name)
{
	return name >= names->count || names->marks[name];
}

struct batch {
	struct event *events;
	uint32_t count, capacity;
	struct block_list *blocks; /* add every block that the events point into */
	/*
	 * If not NULL, a loader may leave out an event whose name and function are not wanted,
	 * provided that this changes no later one. It lowers `capacity` by one for each, and may
	 * then yield none. An entry or exit with a level may be left out only before the batch's
	 * first event, and if the last one of the stream had its task and domain, and time does not
	 * go backwards around it.
	 */
	const struct wanted_names *wanted;
	/*
	 * Only for a trace that `searches_its_bytes`, after a whole first pass. If not NULL, events
	 * whose text cannot hold it may be left out in the same way. Until the cursor is restored,
	 * the others are then right only for text() and print(), which need no tracking; and where
	 * that would not hold, it yields none and leaves `capacity` as it is.
	 */
	const struct needle *needle;
};

/* Speeds up a loop that fills events in order, whose room another core may have read last. */
static inline void batch_prefetch(const struct event *event)
{
	__builtin_prefetch((const char *)event + 16 * sizeof(*event), 1);
}

/* More than the text of any real slice. A few bytes of a trace can stand for megabytes of it. */
#define PRINT_BYTES (6 << 20)

/* A call that was still open when its trace ended. */
struct open_call {
	uint32_t task, function;
	uint16_t depth;
	uint8_t domain;
};

/*
 * An event that tells where its task was, and stands for an amount of something: time, cycles,
 * faults. It is no call, and has no duration. Only the weights of events of one name add up.
 */
struct stack_sample {
	ARRAY(uint32_t) functions; /* names, outermost first; one at least */
	int64_t weight;		   /* 1 to LIMIT_SAMPLE_WEIGHT */
	bool weighs_time;	   /* the weight is in nanoseconds */
	/* Of the events that are sampled, a profile shows the one of the lowest rank, from 0. */
	uint32_t rank;
};

/* Takes what a trace says about itself. A key is a lower-case identifier, and may repeat. */
struct fact_sink {
	void (*fact)(struct fact_sink *sink, const char *key, const char *value, size_t length);
};

static inline void sink_fact(struct fact_sink *sink, const char *key, const char *value)
{
	sink->fact(sink, key, value, strlen(value));
}

/* What the index must know of a stream to go on with it once the trace has grown. Hashes. */
struct stream_identity {
	uint64_t name;	/* the same each time the trace is opened, whatever the stream's number */
	uint64_t basis; /* of all that decides its events and resume points, but its own bytes */
};

/* A path that the user gave. */
struct candidate {
	const char *path;
	bool is_folder;
	const uint8_t *head; /* a file's first bytes, up to 64 KiB */
	size_t head_size;
};

enum probe_answer {
	PROBE_NO,
	PROBE_MAYBE, /* no magic number settles it: mine unless another loader says yes */
	PROBE_YES,   /* mine, even if broken */
};

enum field_place {
	FIELD_PLACE_NONE = -1,	  /* no such event has it */
	FIELD_PLACE_UNKNOWN = -2, /* only fields() can tell */
};

/* Operations marked optional may be NULL. */
struct loader {
	const char *name;
	const char *default_path; /* what to open when no trace is named, or NULL */
	uint32_t version;	  /* raise it when events, resume points or saved state change */
	size_t trace_size;	  /* of the loader's structure, which is allocated zeroed */
	const struct api_model *model; /* or NULL: see api_state.h */

	enum probe_answer (*probe)(const struct candidate *candidate);
	/*
	 * Must be quick: leave what it can to first use. Adds every file that can affect an answer
	 * to the catalog's inputs, in a fixed order, since they are the index's key.
	 */
	struct error *(*open)(struct trace *trace);
	/* Frees the members. Also called after a failed open(). */
	void (*close)(struct trace *trace);
	/*
	 * Only if open() set `needs_preparing`: for a file that is not in time order, or cannot be
	 * resumed. Reads it through, and leaves its events in `store`: see prepared.h. It runs on
	 * the index's thread before any cursor is opened, while only describe() may be called.
	 * What it made is kept with the index, so load_state() takes its place in later runs, and
	 * records may hold catalog ids. It sets the `percent` of @job, and returns soon once that
	 * is cancelled. An error, such as a full disk, is reported and keeps the index from being
	 * kept; the streams must then yield what there is.
	 */
	struct error *(*prepare)(struct trace *trace, struct job *job);

	/*
	 * A cursor at the start of @stream. Cheap: thousands may be open. It should read about
	 * @read_size bytes at a time, and hold little more.
	 */
	struct stream_cursor *(*cursor_open)(struct trace *trace, uint32_t stream,
					     size_t read_size);
	void (*cursor_close)(struct stream_cursor *cursor);
	/*
	 * Fills the empty @batch with at least one event, or with none at the end of the stream. It
	 * may stop short of the capacity, and should at BATCH_BYTES.
	 */
	void (*read)(struct stream_cursor *cursor, struct batch *batch);
	/*
	 * Appends the cursor's resume point: a few varints, and no catalog ids. Called per batch.
	 */
	void (*save)(const struct stream_cursor *cursor, struct text *out);
	/* Moves to a resume point of this stream. Any bytes at all must be safe. */
	void (*restore)(struct stream_cursor *cursor, struct reader *saved);
	/*
	 * Optional. With no index, moves to shortly before the first event at or after @time; if
	 * there is none, to shortly before the last event. Returns false if this trace cannot.
	 */
	bool (*seek)(struct stream_cursor *cursor, int64_t time);

	/*
	 * Optional. Finds who ran on @cpu before its first switch, if TASK_OF_CPU is used. With
	 * `stream_machines`, @cpu is in its machine's band: see the catalog's `cpu_band`.
	 */
	bool (*first_task)(struct trace *trace, uint16_t cpu, uint32_t *task, uint32_t *comm);
	/*
	 * Optional. Completes an EVENT_UNRESOLVED event from what earlier ones told, or learns from
	 * it, just before calls are paired. The first pass calls it in merged order; later passes
	 * call it again for any part, and must get the same result. It leaves the event's time,
	 * name, type, kind and fields as they are.
	 */
	void (*resolve)(struct trace *trace, struct event *event);
	/* Optional. What the first pass learned; loading it returns false to have it run again. */
	void (*save_state)(struct trace *trace, struct text *out);
	bool (*load_state)(struct trace *trace, struct reader *saved);
	/*
	 * Optional; without it a trace that has grown is indexed anew. The `basis` need only cover
	 * the events up to the time @until, and may hold catalog ids. It can rely on files having
	 * only been appended to. A resume point from before an event must still lead to that event
	 * and all that follow it now, or else to no such event.
	 */
	struct stream_identity (*identify_stream)(struct trace *trace, uint32_t stream,
						  int64_t until);

	/*
	 * From here on an event's time may have been shifted to line up with another trace.
	 * Text is appended already sanitised, as SANITIZE_DUMP or stricter.
	 */

	/* The row without time, task and indentation: what filters see. */
	void (*text)(struct trace *trace, const struct event *event, struct text *out);
	/*
	 * Optional. The same words with the most telling first, for a row that will be cut short.
	 */
	void (*row_text)(struct trace *trace, const struct event *event, struct text *out);
	/* Optional. Returns false if no event of this one's `type` and `kind` has @needle in its
	 * text. */
	bool (*may_hold)(struct trace *trace, const struct event *event,
			 const struct needle *needle);
	/* Those of an EVENT_INSTANT must not depend on what the index fills in, such as its task.
	 */
	void (*fields)(struct trace *trace, const struct event *event, struct field_sink *sink);
	/*
	 * Optional, as a pair: a quick way to one field. The first tells where every event of this
	 * one's `type` keeps the field @name, or else an enum field_place. The second gives @sink
	 * the field at that @place, as fields() would. They may also know fields that fields()
	 * leaves out because every event has them, such as the kernel's `common_flags`.
	 */
	int32_t (*find_field)(struct trace *trace, const struct event *event, const char *name);
	void (*field)(struct trace *trace, const struct event *event, uint32_t place,
		      struct field_sink *sink);
	/*
	 * Optional. The enum word_fact bits of @word and the event's numeric field @name, for what
	 * a label cannot tell. They must follow from the event's `type` and the field's value.
	 */
	uint32_t (*test_word)(struct trace *trace, const struct event *event, const char *name,
			      const char *word);
	/* Optional. Returns false if no entry or exit can have a field called @name. */
	bool (*calls_may_have)(struct trace *trace, const char *name);
	/*
	 * Only if open() set `sampled_events`. Fills @out, whose array it reuses, or returns false
	 * if the event is no sample.
	 */
	bool (*sample)(struct trace *trace, const struct event *event, struct stack_sample *out);
	/* Optional. Returns false if the event does not record this. */
	bool (*preemption)(struct trace *trace, const struct event *event, struct preemption *out);
	/*
	 * Optional, where an event needs more of its batch than the `size` bytes of its `payload`.
	 * Does the work of event_detach().
	 */
	struct block *(*detach)(struct trace *trace, struct event *event);
	/* Optional. Reads part of the blob at @locator, and returns how many bytes there were. */
	size_t (*read_blob)(struct trace *trace, uint64_t locator, uint64_t offset, void *into,
			    size_t size);
	/* Optional. Where the event's function is defined. The path is appended raw. */
	bool (*locate)(struct trace *trace, const struct event *event, struct text *path,
		       uint32_t *line);
	/*
	 * Optional. Appends, raw, what holds the code of the function that an entry or exit is of:
	 * the base name of a program or library, the name of a kernel module, or "[kernel]".
	 * Returns false if that is not known, as for an exit that records no address.
	 */
	bool (*module)(struct trace *trace, const struct event *event, struct text *name);
	/* Optional. The same, but the whole path of that program or library on the traced machine.
	 */
	bool (*module_path)(struct trace *trace, const struct event *event, struct text *path);
	void (*describe)(struct trace *trace, struct fact_sink *sink);

	/*
	 * The `dump` layout of events that follow each other in the merged order. A run is never
	 * split between an entry and an exit right after it. Prints one at least, and stops once
	 * @out holds PRINT_BYTES; returns how many it took. The other two are optional.
	 */
	size_t (*print)(struct trace *trace, const struct event *events, size_t count,
			struct text *out);
	void (*print_start)(struct trace *trace, struct text *out);
	/* @calls are grouped by task, outermost first. */
	void (*print_end)(struct trace *trace, const struct open_call *calls, size_t count,
			  struct text *out);
};

/* Every format, ended by NULL. */
extern const struct loader *const loaders[];
