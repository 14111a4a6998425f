/*
 * A whole trace in plain arrays, worked out from the loader's events by the rules of
 * loaders/event.h. It shares no code with the index, whose answers are compared with it.
 */
#pragma once

#include "index/query/event_reader.h"

#define CALL_NONE SIZE_MAX

struct model_call {
	uint64_t entry, end; /* ordinals; the end may be ORDINAL_NONE */
	uint64_t descendants;
	int64_t duration;
	size_t parent;
	uint32_t task, function, domain;
	uint16_t depth, level;
	bool unseen, wait, paired;
};

struct model_event {
	struct event event; /* completed, but an entry has neither duration nor EVENT_UNPAIRED */
	uint16_t recorded_cpu;
	bool is_cpu_gap;
	size_t call;   /* that it opens or closes */
	size_t within; /* the innermost around it */
};

struct model {
	const struct trace_set *set;
	ARRAY(struct model_event) events;
	ARRAY(struct model_call) calls; /* a parent comes before its children */
	uint64_t *last_events;		/* by task; ORDINAL_NONE if it has none */
	bool *stays_off_cpu;		/* by task: it is seen to be switched out until the end */
	uint32_t task_count;
	bool in_order; /* time never goes backwards */
	struct block_list blocks;
};

/* @index must be complete. It is asked only whom to blame on a CPU whose task is unknown. */
void model_build(struct model *model, struct index *index);
void model_free(struct model *model);

static inline const struct event *model_event(const struct model *model, uint64_t ordinal)
{
	return &model->events.items[ordinal].event;
}

/* Whether the call is on its task's stack just before the event at @ordinal. */
static inline bool model_is_open(const struct model_call *call, uint64_t ordinal)
{
	return call->entry < ordinal && call->end >= ordinal;
}

/* Fails the test unless @stack holds the calls of @task that are open just before @ordinal. */
void model_check_stack(const struct model *model, uint32_t task, uint64_t ordinal,
		       const struct stack *stack);

/* What a task is doing, and what it did since the schedule's `start`. */
struct model_task {
	struct task_status status;
	int64_t last_time, on_cpu, worst_latency, worst_wait;
	uint64_t switches, worst_latency_at, worst_wait_at;
	bool met, has_events, changed;
};

/* Who runs where, an event at a time. */
struct model_schedule {
	struct model_task *tasks;
	uint32_t cpus[LIMIT_CPUS];
	int64_t start;
	int64_t gap_end; /* of the latest gap in a CPU's events, or INT64_MIN */
	const struct catalog *catalog;
};

struct model_schedule *model_schedule_new(uint32_t task_count, const struct catalog *catalog);
void model_schedule_free(struct model_schedule *schedule);
void model_schedule_step(struct model_schedule *schedule, const struct model_event *event,
			 uint64_t ordinal);
