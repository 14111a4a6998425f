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
	/* For these, so does a field of the call's other end, and a word of a marker's text. */
	FIELD_SELF,
	FIELD_RUNNING,
	FIELD_RUNNABLE,
	FIELD_ASLEEP,
	FIELD_CALLER,
	FIELD_MODULE,
	FIELD_FILE,
	FIELD_LINE,
	FIELD_TASK,
	FIELD_CONTEXT,
	FIELD_IRQS_OFF,
	FIELD_PREEMPT_COUNT,
	FIELD_DRAWS,
	FIELD_UPLOADED,
	FIELD_STATE_CHANGES,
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

/* Set `kind` and `path` and call field_prepare(); zero is right for the rest. Threads may share
 * one. */
struct field {
	enum field_kind kind;
	ARRAY(struct path_step) path; /* an array that is not indexed stands for each element */
	bool not_in_calls;	      /* no entry or exit has it as its own */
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
	const struct field_span *span;
	/* If set, before the first row, `self` and `caller` see only the calls that these keep. */
	const struct cuts *cuts;
	/* The rest is private. */
	struct event_reader reader;  /* for the other end of a call that leaves the slice */
	const struct event *partner; /* that other end, of the event at `partner_of` - 1 */
	size_t partner_of;
	size_t frames_at; /* `frames` end before this event of the slice */
	uint64_t frames;
	struct call_fact_cache *calls;
	struct definition *definitions;
	struct word_memo *word_memos;
	struct regex_scratch *scratch;
	struct text text;
	struct text module, label;
	uint64_t label_key; /* the task and name that `label` is of */
	struct text kept;   /* the text of a formula's latest value */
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

/* The event of the row of @source; for a span, its first. */
static inline const struct event *field_source_event(const struct field_source *source)
{
	return source->span ? source->span->first : &source->slice->events.items[source->at];
}

/* The other end of that event's call, or the last event of a span; NULL if there is none. */
const struct event *field_source_partner(struct field_source *source);

/* Asks the loaders of @set, which may be NULL, what they know of @field in advance. */
void field_prepare(struct field *field, const struct trace_set *set);

/* What the numbers of a built-in word are. */
enum field_unit field_unit_of(enum field_kind kind);

/* Takes a value, whose pointers last only for the call. Returns true if it needs no more. */
typedef bool field_visitor(void *context, const struct value *value);

/*
 * Gives @visitor each value that @field has in the event of @source. The entry and the exit of a
 * call share their fields. Returns false if there is none.
 */
bool field_visit(struct field *field, const struct trace_set *set, struct field_source *source,
		 field_visitor *visitor, void *context);

/*
 * The enum word_fact bits of @word and the @number that @field has in the row of @source. @word
 * must stay where it is for as long as @source is used.
 */
uint32_t field_test_word(struct field *field, const struct trace_set *set,
			 struct field_source *source, uint64_t number, const char *word);

/* The length of the label of @value without the offset that follows a symbol, as in "f+0x32". */
static inline size_t label_symbol_length(const struct value *value)
{
	const char *offset = memmem(value->label, value->label_length, "+0x", 3);

	return offset ? (size_t)(offset - value->label) : value->label_length;
}

/* Whether its value may need a call's exit or a later event, and so a complete index. */
bool field_needs_whole_index(const struct field *field);
