/* The changes of one task's state, or of one CPU's task, read in order from any time on. */
#pragma once

#include "index/query/event_reader.h"

struct history_change {
	int64_t time;
	uint64_t subject;
	uint64_t ordinal; /* the event that records it or, if none does, the next one */
	uint64_t slice;	  /* with `place`, where the reader finds it again */
	uint32_t place;
	uint32_t task, comm; /* TASK_NONE if a CPU's is not known; 0 if the name is not */
	uint16_t cpu;	     /* of that event */
	uint8_t state;
	bool is_recorded; /* by a switch or a wake-up, and not inferred */
	bool is_wake_up;
};

/* For one thread. The index must be complete. */
struct history;

struct history *history_new(struct index *index);
void history_free(struct history *history);

/* A subject is a task's id, or this for a CPU. */
static inline uint64_t history_cpu(uint16_t cpu)
{
	return UINT64_C(1) << 32 | cpu;
}

/* The stretch between two changes of one subject. The first and the last stretch lack one. */
struct history_stretch {
	uint64_t subject;
	struct history_change begin, end;
	bool has_begin, has_end;
};

/* The stretch that @time lies in. A change at @time begins it. */
struct history_stretch history_at(struct history *history, uint64_t subject, int64_t time);

/* Moves on to the next one, which may last no time. @stretch must have an end. */
void history_advance(struct history *history, struct history_stretch *stretch);
