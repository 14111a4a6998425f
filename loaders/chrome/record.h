/* An event of the file while it is being sorted, and as it is kept in the index file. */
#pragma once

#include "lib/sorter.h"

/*
 * Where an event's own JSON is, from which its fields are read when they are asked for. Only that
 * of a compressed file is copied. A counter's is just its value, and is always copied.
 */
struct excerpt {
	uint64_t offset; /* in the uncompressed text, so it also tells the order in the file */
	uint32_t size;	 /* 0 if it has no fields */
	bool has_args;
	const char *bytes; /* the copy, or NULL */
};

#define NEVER_ENDS INT64_MAX

/* An X, a B with its E, or any other event. Members that its phase has no use for are 0. */
struct chrome_record {
	int64_t time;
	char phase;
	uint32_t thread; /* its place among the file's threads */
	uint32_t name;	 /* in the catalog */
	struct excerpt excerpt;

	int64_t end;	     /* X, B: its time, or NEVER_ENDS */
	uint32_t gaps;	     /* B, E: how many damaged places come before it in the file */
	uint32_t level;	     /* B: how many others are open around it */
	bool is_cut;	     /* B: its E may have been lost in damage, so `end` is only a bound */
	struct excerpt exit; /* B: that of its E */

	uint64_t key;	 /* spans and flows: a hash of what the two ends share */
	uint64_t cookie; /* spans: their number, if it is already known which ends pair up */
};

static inline bool phase_begins_span(char phase)
{
	return phase == 'b' || phase == 'S';
}

static inline bool phase_ends_span(char phase)
{
	return phase == 'e' || phase == 'F';
}

static inline bool phase_is_flow(char phase)
{
	return phase == 's' || phase == 't' || phase == 'f';
}

/* Appends all but the time. */
void chrome_record_encode(const struct chrome_record *record, struct text *out);
/* Its excerpts point into @bytes. */
void chrome_record_decode(struct span bytes, int64_t time, struct chrome_record *record);

/* Adds @record to @sorter by its time. @scratch is overwritten. */
void chrome_record_sort(const struct chrome_record *record, struct sorter *sorter,
			struct text *scratch);

static inline int64_t sorted_time(const struct sorter_record *sorted)
{
	return (int64_t)(load_u64(sorted->key.data, true) ^ UINT64_C(1) << 63);
}

/* An event as the stream yields it. */
enum stored_kind {
	STORED_ENTRY,
	STORED_EXIT,
	STORED_LOST,
	STORED_INSTANT,
	STORED_COUNTER,
	STORED_SPAN_BEGIN,
	STORED_SPAN_END,
	STORED_FLOW_START,
	STORED_FLOW_STEP,
	STORED_FLOW_END,
	STORED_KIND_COUNT,
};

struct stored_event {
	enum stored_kind kind;
	int64_t time;
	uint32_t task, name;
	struct excerpt excerpt;
	/*
	 * Of an exit, its call's duration plus one if that is not the time since the entry. Of a
	 * span's or a flow's event, a number that its ends share.
	 */
	uint64_t number;
	int64_t pid; /* of a counter, and of where a span began */
};

void stored_event_encode(const struct stored_event *event, struct text *out);
/* Any bytes are safe. Returns false if they are no such event. */
bool stored_event_decode(struct reader bytes, struct stored_event *event);
