/* The file's threads, each a pair of `pid` and `tid`, and the tasks that they become. */
#pragma once

#include "loaders/loader.h"

/* A `pid` or a `tid`. */
struct chrome_id {
	int64_t number; /* or a string's id in the catalog's names */
	enum {
		ID_NUMBER,
		ID_STRING,
		ID_NONE
	} kind;
};

struct chrome_thread {
	struct chrome_id pid, tid; /* with ID_NONE as its `tid`, it stands for the process */
	uint32_t name;		   /* from an M event, or 0 */
	bool has_events;
	bool has_nameless_ends; /* one of its E events has no name */
	/* Private. */
	bool shares_tid;
};

/* Zero, with `trace` set, is an empty table. */
struct chrome_threads {
	struct trace *trace;
	ARRAY(struct chrome_thread) all;
	/* Private. */
	struct map places;
	uint32_t namespaces;
};

#define THREAD_NONE UINT32_MAX

/* The thread's place in `all`, where it is added if it is new. THREAD_NONE past LIMIT_TASKS. */
uint32_t chrome_threads_find(struct chrome_threads *threads, struct chrome_id pid,
			     struct chrome_id tid);

/* Call it once all the file has been read, and before chrome_threads_add_task(). */
void chrome_threads_settle(struct chrome_threads *threads);

/* Adds the task for a @lane of the thread at @place; 0 is the thread itself. Once for each. */
uint32_t chrome_threads_add_task(struct chrome_threads *threads, uint32_t place, uint32_t lane);

void chrome_threads_free(struct chrome_threads *threads);

/* The number of its process, or 0 if that has only a name. */
static inline int64_t chrome_thread_pid(const struct chrome_thread *thread)
{
	return thread->pid.kind == ID_NUMBER ? thread->pid.number : 0;
}
