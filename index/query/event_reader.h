/* Questions about single events and calls. Each decodes a slice or two at most. */
#pragma once

#include "index/decode/trace_state.h"
#include "index/query/task_places.h"
#include "index/store/index.h"

/*
 * Reads events by ordinal, and keeps the slice of the last one decoded. For one thread. Set
 * `index`; zero is right for the rest.
 */
struct event_reader {
	struct index *index;
	const struct slice *slice;
	uint64_t slice_number;
	struct event_reader_notes *notes; /* or NULL */
	struct task_places *places;	  /* likewise */
	struct own_decoder *own;	  /* or NULL */
	uint64_t work; /* of the slices that it had decoded; its user may reset it */
};

/* Makes the reader cache stacks and the far ends of calls, for a user that asks repeatedly. */
void event_reader_keep_notes(struct event_reader *reader);

/* Makes it decode slices privately, so that a long walk does not empty the shared cache. */
void event_reader_bypass_cache(struct event_reader *reader);

/* Releases a reader, and frees what those two added. */
void event_reader_free(struct event_reader *reader);

/* The part of that which undoes event_reader_bypass_cache(). */
void event_reader_drop_decoder(struct event_reader *reader);

/*
 * Returns the event, valid until the reader moves or is released; NULL if it is not indexed (yet).
 */
const struct event *event_at(struct event_reader *reader, uint64_t ordinal);
void event_reader_release(struct event_reader *reader);

/* Whether event_at() would have nothing to decode. */
bool event_reader_has_at_hand(const struct event_reader *reader, uint64_t ordinal);

/* The time of the event at @ordinal, or TIME_NONE if it is not indexed. */
int64_t time_at(struct index *index, uint64_t ordinal);

/* The time from the first to the last event of the ordinals from @from up to @to; 0 if none. */
int64_t time_between(struct index *index, uint64_t from, uint64_t to);

/* The frame that the event at @ordinal, which must exist, belongs to. */
uint64_t frame_at(struct event_reader *reader, uint64_t ordinal);

/* These return ORDINAL_NONE if what is indexed has no such event. */

/* The first event at or after @time. */
uint64_t find_time(struct event_reader *reader, int64_t time);

/*
 * The event that `#number` names or, if there is none and the index is complete, the next higher.
 */
uint64_t find_number(struct event_reader *reader, uint64_t number);

/* The event that ends @frame. */
uint64_t find_frame_end(struct event_reader *reader, uint64_t frame);

/* What find_event() looks for. `possible` lets it skip whole nodes. */
struct event_search {
	bool (*possible)(const struct event_search *search, const struct visit *visit);
	bool (*matches)(const struct event_search *search, const struct event *event);
	uint32_t task, depth; /* for those two to use */
	bool task_only;	      /* no event of another task matches */
};

/* The first match from @from up to @to or, if @backward, the last. */
uint64_t find_event(struct event_reader *reader, const struct event_search *search, uint64_t from,
		    uint64_t to, bool backward);

/* The same for an event of @task that is no deeper than @depth. */
uint64_t find_in_task(struct event_reader *reader, uint32_t task, uint32_t depth, uint64_t from,
		      uint64_t to, bool backward);

/* Whether the slice of @ordinal has @count events of @task after it or, if @backward, before it. */
bool slice_has_more_of(struct event_reader *reader, uint32_t task, uint64_t ordinal, uint32_t count,
		       bool backward);

/* Replaces @stack with the calls of @task that are open just before @ordinal, which must exist. */
void find_stack(struct event_reader *reader, uint32_t task, uint64_t ordinal, struct stack *stack);

/*
 * How the call of @task that is open at @depth just after the event at @ordinal ends. Returns false
 * if it is still open at the end of what is indexed.
 */
bool find_call_end(struct event_reader *reader, uint32_t task, uint32_t depth, uint64_t ordinal,
		   struct call_end *end);

/* The same for a call that is open at the end of slice @number. It decodes nothing. */
bool find_end_after(struct index *index, uint64_t number, uint32_t task, uint32_t depth,
		    struct call_end *end);

/* These two decode nothing either, and use the reader's notes if it keeps any. */

/* How the call of @task ends that is open at @depth at the start of slice @number. */
bool recall_end(const struct event_reader *reader, uint64_t number, uint32_t task, uint32_t depth,
		struct call_end *end);

/* The stack of @task there: a note, valid until the next call, or else the empty @room, filled. */
const struct stack *recall_stack(const struct event_reader *reader, uint64_t number, uint32_t task,
				 struct stack *room);

/* The exit of the entry at @ordinal, or the entry of the exit there. */
uint64_t find_partner(struct event_reader *reader, uint64_t ordinal);
