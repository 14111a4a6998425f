/* The threads of a recording and their names, as the records tell them in time order. */
#pragma once

#include "loaders/perf/sample.h"

struct perf_thread {
	int32_t pid;   /* 0 if it is not known */
	uint32_t comm; /* 0 if it is not known */
	uint32_t task; /* 1 + its id in the catalog, once an event has needed it */
	bool is_alive; /* a record has told of it, and none of its exit */
};

/* Set `file`; zero is right for the rest. */
struct perf_threads {
	struct perf_file *file;
	/* Private. */
	ARRAY(struct perf_thread) threads;
	struct map numbers; /* by tid, or by an idle task's CPU: 1 + the index */
	struct map living;  /* by pid: how many of its threads are alive */
	struct perf_thread overflow;
};

/* The thread @tid, until the next call. For 0 it is the idle task of @cpu. */
struct perf_thread *perf_thread_of(struct perf_threads *threads, int32_t tid, uint16_t cpu);

/* The catalog's id for @thread, which is that of @tid and @cpu. */
uint32_t perf_thread_task(struct perf_threads *threads, struct perf_thread *thread, int32_t tid,
			  uint16_t cpu);

/* Notes that the thread @tid of @pid exists, and is now called @comm unless that is 0. */
void perf_thread_lives(struct perf_threads *threads, int32_t pid, int32_t tid, uint32_t comm);

/* Notes its exit. Returns whether it was the last of its process. */
bool perf_thread_exits(struct perf_threads *threads, int32_t tid);

void perf_threads_free(struct perf_threads *threads);
