/* Turns the file's objects into records for the sorters. */
#pragma once

#include "loaders/chrome/outline.h"
#include "loaders/chrome/prepare.h"

/* An event with all worked out that does not depend on those before it. */
struct gathered_event {
	struct chrome_record record; /* without its thread */
	struct chrome_id pid, tid;
	struct span text;
};

/* One thread's means to make those. Zero, with `preparation` set, is a new one. */
struct digester {
	const struct preparation *preparation;
	struct map names; /* by the hash of a name as it is written: its id, plus one */
	struct text scratch;
};

/* For an @object that is an event, at @offset of the text. @event points into the same text. */
void digester_run(struct digester *digester, const struct chrome_object *object, uint64_t offset,
		  struct gathered_event *event);
void digester_free(struct digester *digester);

/* Takes the file's events in order, from its `outline` and from gatherer_add(). */
struct gatherer {
	struct json_outline outline;
	/* Private. */
	struct preparation *preparation;
	struct digester digester;
	uint32_t gaps;
	uint64_t left_out; /* objects with no phase or no time */
	/* The last X, and how much more often an X held the one before it than the reverse. */
	struct chrome_record last_slice;
	int64_t holds_last;
	/* A span's begin, which waits to see whether its end comes next. */
	bool has_begin;
	struct chrome_record begin;
	struct text begin_copy;
};

void gatherer_init(struct gatherer *gatherer, struct preparation *preparation);
/* Changes @event. */
void gatherer_add(struct gatherer *gatherer, struct gathered_event *event);
/* Call it after the last event. Frees the members. */
void gatherer_finish(struct gatherer *gatherer);
