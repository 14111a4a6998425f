/* Finds the calls of at least some duration, and decodes only the slices that can hold one. */
#pragma once

#include "index/query/whole.h"
#include "index/select/scan.h"

struct timed_call {
	int64_t start, duration;
	uint64_t entry; /* ORDINAL_NONE until timed_call_find_entry() */
	uint64_t end;	/* the event that ended it; ORDINAL_NONE if it is open at the end */
	uint32_t task, function;
	uint16_t depth;
	bool is_cut; /* it has no exit, so it lasted `duration` or longer */
};

struct call_search {
	int64_t least;		  /* no shorter call is accepted */
	struct name_filter names; /* nor one of a function that is not among these */
	/* Runs on several threads at once. */
	bool (*accepts)(const struct call_search *search, uint32_t function, int64_t duration);
	/* Takes each accepted call, one at a time and in no particular order. */
	void (*take)(struct call_search *search, const struct timed_call *call);
};

/* @whole is that of the complete @index. Returns false if @job is cancelled. */
bool call_search_run(struct call_search *search, struct index *index,
		     const struct whole_trace *whole, struct job *job);

/* Sets `entry`. Returns false if the call's entry is not in the trace. */
bool timed_call_find_entry(struct timed_call *call, struct event_reader *reader);

/* Fills @call from the entry at @ordinal. Returns false if that event is no entry. */
bool timed_call_at(struct timed_call *call, struct event_reader *reader,
		   const struct whole_trace *whole, uint64_t ordinal);

static inline int64_t timed_call_end(const struct timed_call *call)
{
	int64_t end;

	return __builtin_add_overflow(call->start, call->duration, &end) ? INT64_MAX : end;
}

/*
 * Replaces @stack with the calls in which @task spent at least half of the time from @start to
 * @end, outermost first. Waits, and calls whose entry was not seen, are left out.
 */
void find_prevailing_calls(struct event_reader *reader, uint32_t task, int64_t start, int64_t end,
			   struct stack *stack);

/* Leaves waits, and calls whose entry was not seen, out of @stack. */
void stack_keep_real_calls(struct stack *stack);
