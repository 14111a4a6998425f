/* Reads one task's calls as hashes, in which what merely differs between runs is left out. */
#pragma once

#include "index/analysis/call_align.h"
#include "index/query/event_reader.h"
#include "index/select/scan.h"

/* How handles count. */
enum handle_mode {
	HANDLES_BY_NUMBER, /* within one trace */
	HANDLES_PAIRED,	   /* by the object of the old run that each stands for */
	/*
	 * Not at all. Only the calls that create objects are read, and their fields are the handles
	 * that they make. The next few calls go into each one's hash, to tell them apart.
	 */
	HANDLES_TO_LEARN,
};

/* From the call at `ordinal` on, the handle with this `key` is what the old run calls `old`. */
struct handle_pair {
	uint64_t key, ordinal, old;
};

struct field_digest {
	uint64_t value;
	uint32_t name; /* a place in `struct digest_names`; for HANDLES_TO_LEARN, the kind of handle
			*/
};

struct call_place {
	uint64_t ordinal, number;
	uint32_t name; /* in the catalog */
	uint32_t field_count;
};

/* The names of fields, which both sides share. Zero is an empty one. */
struct digest_names {
	ARRAY(char *) list;
	struct map places; /* by hash, plus one */
};

/* Set the first two; zero is right for the rest. */
struct call_reader {
	struct digest_names *names;
	enum handle_mode mode;
	ARRAY(struct handle_pair) pairs; /* sorted by call_reader_sort_pairs() */
	uint64_t unpaired_kinds;	 /* a bit for each kind whose handles are left out */
	bool saw_loss;

	/* The calls that are read and not yet taken start at `first` and `first_field`. */
	ARRAY(struct call_key) keys;
	ARRAY(struct call_place) places;
	ARRAY(struct field_digest) fields;
	size_t first, first_field;
	uint64_t next, end; /* ordinals */

	/* The rest is private. */
	struct event_reader events, partners;
	struct matcher *matcher;
	ARRAY(uint8_t) selected;
	uint64_t selected_slice;
	uint32_t task, calls_to_follow;
	struct map roles, name_hashes;
};

/* Must come first. */
void call_reader_open(struct call_reader *reader, struct index *index);

/* Starts on the calls of @task from @from up to @to that @filter, which may be NULL, selects. */
void call_reader_start(struct call_reader *reader, uint32_t task, uint64_t from, uint64_t to,
		       const struct filter *filter);

/* The next calls, read ahead as need be. Valid until the next call of this. */
struct align_window call_reader_window(struct call_reader *reader, const struct job *job);

/* Steps over the first call of the window. */
static inline void call_reader_take(struct call_reader *reader)
{
	reader->first_field += reader->places.items[reader->first++].field_count;
}

/* The `key` of a handle_pair. */
uint64_t handle_key(uint32_t kind, uint64_t handle);
void call_reader_sort_pairs(struct call_reader *reader);
void call_reader_free(struct call_reader *reader);
void digest_names_free(struct digest_names *names);
