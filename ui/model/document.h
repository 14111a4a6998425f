/* The open traces and their index, as the main thread sees them during one turn of the loop. */
#pragma once

#include "index/analysis/tasks.h"
#include "index/store/follower.h"

enum time_mode {
	TIME_RELATIVE,
	TIME_ABSOLUTE,
	TIME_WALL_CLOCK,
};

enum follow_state {
	FOLLOW_OFF,
	FOLLOW_AT_END,
	FOLLOW_BEHIND, /* the user has left the newest event */
	FOLLOW_PAUSED, /* until a prompt or a pane is closed */
};

/* How much one turn of the loop may decode before it must draw, and whether it got through. */
struct turn {
	int64_t deadline;   /* a monotonic time, for searches among a filter's matches */
	uint64_t patience;  /* in the unit of node_work() */
	bool wants_another; /* set it if more rows may turn up soon */
	bool drew_in_part;  /* set it if something was put off; the next turn then comes at once */
};

struct document {
	struct trace_set *set;
	struct index *index;
	struct index_progress progress; /* as of this turn */
	struct task_table whole;	/* likewise */
	int64_t end_estimate;		/* of the trace, until the index knows; or TIME_NONE */
	int64_t next_catch_up;		/* with a growing index, not before this */
	struct event_reader reader;	/* the main thread's */
	struct turn turn;

	/* How it is shown. */
	enum time_mode time_mode;
	bool time_mode_is_chosen, fold_loops;
	uint32_t problems_seen; /* how many of the catalog's the user has looked at */
	enum follow_state follow_state;
	uint64_t same_ordinals; /* below this they are those of the edition that was carried over */
};

/*
 * Takes @edition over, and opens its index if it has none. Call document_update() before showing
 * anything.
 */
struct document *document_open(struct edition edition);
/* Returns the edition, which stays open. */
struct edition document_close(struct document *doc);

/* Has @doc shown as @old is, an earlier edition of the same traces, and sets `same_ordinals`. */
void document_carry_over(struct document *doc, const struct document *old);

/* The ordinal in @doc of the event that has @ordinal in @old; ORDINAL_NONE if it is not found. */
uint64_t document_same_event(struct document *doc, struct document *old, uint64_t ordinal);

/* The ids in @doc of a name and a task of @old. TASK_NONE stays as it is. */
uint32_t document_same_name(const struct document *doc, const struct document *old, uint32_t name);
uint32_t document_same_task(const struct document *doc, const struct document *old, uint32_t task);

/* Catches up with a growing index: now and then, and at once if it had not reached @needed. */
void document_update(struct document *doc, uint64_t needed);

/* Whether this turn has decoded enough, so that what can wait should. */
static inline bool document_turn_is_spent(const struct document *doc)
{
	return doc->reader.work > doc->turn.patience;
}

/* The time from the first event to the last, estimated until the index is whole; at least 1. */
int64_t document_span(const struct document *doc);
