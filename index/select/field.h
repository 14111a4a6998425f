/* An event's values by name: its own fields, and the built-in words such as `duration`. */
#pragma once

#include "index/query/event_reader.h"
#include "lib/regex.h"

#define FIELD_CACHED_TYPES 64

/* In the order of field_builtins. */
enum field_kind {
	FIELD_NAME,
	FIELD_FUNCTION,
	FIELD_TIME,
	FIELD_DURATION,
	FIELD_DEPTH,
	FIELD_FRAME,
	FIELD_COMMON_PID,
	FIELD_COMMON_COMM,
	FIELD_COMMON_CPU,
	/* For these four, an event's own field of the same name wins. */
	FIELD_TID,
	FIELD_PID,
	FIELD_COMM,
	FIELD_CPU,
	FIELD_OWN, /* the one at `path` */
	FIELD_ANY, /* every own field: `*` */
};

/* The built-in words, ended by NULL. */
extern const char *const field_builtins[];

/* The kind of the built-in @word, or FIELD_OWN if it is none. */
enum field_kind field_kind_of(const char *word);

/* A member's name or, if that is NULL, an element's index. */
struct path_step {
	const char *name;
	uint64_t index;
};

/* Set `kind` and `path`; zero is right for the rest. Threads may share one. */
struct field {
	enum field_kind kind;
	ARRAY(struct path_step) path; /* an array that is not indexed stands for each element */
	atomic_bool seen;	      /* some event had it as its own */
	/*
	 * Where each type of event keeps it: (source, type) + 1, then loader.find_field()'s answer.
	 */
	_Atomic uint64_t places[FIELD_CACHED_TYPES];
};

enum field_unit {
	UNIT_NONE,
	UNIT_DURATION, /* nanoseconds */
	UNIT_TIME,     /* a point on the trace's axis */
};

/*
 * A row that lasts from one event to another. Its fields are those in `extra`, then those of
 * `first`, then those of `last`. Its time, depth and flags are those of `first`.
 */
struct field_span {
	const struct event *first, *last; /* tracked, with their payloads; `last` may be NULL */
	int64_t duration;
	uint64_t frame;
	uint32_t name;		   /* in the catalog's names */
	uint32_t task, comm;	   /* as in struct event */
	uint16_t cpu;		   /* likewise */
	const struct value *extra; /* named scalars */
	size_t extra_count;
};

/*
 * The row whose fields are asked for, and one thread's means to learn more about it. The row is
 * `span` if that is set, else the event at `at` of a tracked slice.
 */
struct field_source {
	const struct slice *slice;
	size_t at;
	uint64_t frame;
	const struct field_span *span;
	struct event_reader reader; /* for the other end of a call that leaves the slice */
	struct regex_scratch *scratch;
	struct text text;
	struct text kept;	   /* the text of a formula's latest value */
	struct slice_facts *facts; /* what has been worked out about `slice` so far */
};

/* @index may be NULL if no field needs the whole index. */
void field_source_init(struct field_source *source, struct index *index);
void field_source_free(struct field_source *source);

/*
 * Makes the events of @slice the rows; then set `at`, best in rising order. Call
 * field_source_leave() before the slice is released or changed.
 */
void field_source_enter(struct field_source *source, const struct slice *slice);
void field_source_leave(struct field_source *source);

/* Takes a value, whose pointers last only for the call. Returns true if it needs no more. */
typedef bool field_visitor(void *context, const struct value *value);

/*
 * Gives @visitor each value that @field has in the event of @source. The entry and the exit of a
 * call share their fields. Returns false if there is none.
 */
bool field_visit(struct field *field, const struct trace_set *set, struct field_source *source,
		 field_visitor *visitor, void *context);

/* Whether its value may need a call's exit or a later event, and so a complete index. */
bool field_needs_whole_index(const struct field *field);
