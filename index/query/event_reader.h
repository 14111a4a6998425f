/* Questions about single events and calls. Each decodes a slice or two at most. */
#pragma once

#include "index/store/index.h"
#include "index/query/task_places.h"
#include "index/decode/trace_state.h"

/* A hold on one event, and so on its slice. Set `index`; zero is right for the rest. */
struct cursor {
	struct index *index;
	const struct slice *slice;
	uint64_t slice_number;
	struct cursor_notes *notes;   /* or NULL */
	struct task_places *places;   /* likewise */
	struct cursor_reader *reader; /* or NULL */
	uint64_t work;		      /* of the slices that it had decoded; its user may reset it */
};

/* For a cursor that asks the same again and again: it then remembers stacks and far ends of calls.
 */
void cursor_keep_notes(struct cursor *cursor);
void cursor_drop_notes(struct cursor *cursor);

/* For one that goes far: it then decodes for itself, and leaves the shared cache to the others. */
void cursor_read_alone(struct cursor *cursor);

/* Releases a cursor, and frees what those two added. */
void cursor_free(struct cursor *cursor);

/* Returns the event, valid until the cursor moves or is released; NULL if it is not indexed (yet).
 */
const struct event *cursor_get(struct cursor *cursor, uint64_t ordinal);
void cursor_release(struct cursor *cursor);

/* Whether cursor_get() would have nothing to decode. */
bool cursor_has_at_hand(const struct cursor *cursor, uint64_t ordinal);

/* The time of the event at @ordinal, or TIME_NONE if it is not indexed. */
int64_t time_at(struct index *index, uint64_t ordinal);

/* The time from the first to the last event of the ordinals from @from up to @to; 0 if none. */
int64_t time_between(struct index *index, uint64_t from, uint64_t to);

/* The frame that the event at @ordinal, which must exist, belongs to. */
uint64_t cursor_frame(struct cursor *cursor, uint64_t ordinal);

/* These return ORDINAL_NONE if what is indexed has no such event. */

/* The first event at or after @time. */
uint64_t find_time(struct cursor *cursor, int64_t time);

/* The event that `#number` names or, if there is none and the index is complete, the next higher.
 */
uint64_t find_number(struct cursor *cursor, uint64_t number);

/* The event that ends @frame. */
uint64_t find_frame_end(struct cursor *cursor, uint64_t frame);

/* What find_event() looks for. `possible` lets it skip whole nodes. */
struct event_search {
	bool (*possible)(const struct event_search *search, const struct visit *visit);
	bool (*matches)(const struct event_search *search, const struct event *event);
	uint32_t task, depth; /* for those two to use */
	bool task_only;	      /* no event of another task matches */
};

/* The first match from @from up to @to or, if @backward, the last. */
uint64_t find_event(struct cursor *cursor, const struct event_search *search, uint64_t from,
		    uint64_t to, bool backward);

/* The same for an event of @task that is no deeper than @depth. */
uint64_t find_in_task(struct cursor *cursor, uint32_t task, uint32_t depth, uint64_t from,
		      uint64_t to, bool backward);

/* Whether the slice of @ordinal has @count events of @task after it or, if @backward, before it. */
bool slice_has_more_of(struct cursor *cursor, uint32_t task, uint64_t ordinal, uint32_t count,
		       bool backward);

/* Replaces @stack with the calls of @task that are open just before @ordinal, which must exist. */
void find_stack(struct cursor *cursor, uint32_t task, uint64_t ordinal, struct stack *stack);

/*
 * How the call of @task that is open at @depth just after the event at @ordinal ends. Returns false
 * if it is still open at the end of what is indexed.
 */
bool find_call_end(struct cursor *cursor, uint32_t task, uint32_t depth, uint64_t ordinal,
		   struct call_end *end);

/* The same for a call that is open at the end of slice @number. It decodes nothing. */
bool find_end_after(struct index *index, uint64_t number, uint32_t task, uint32_t depth,
		    struct call_end *end);

/* The exit of the entry at @ordinal, or the entry of the exit there. */
uint64_t find_partner(struct cursor *cursor, uint64_t ordinal);
