/* A piece of work on another thread. Zero is an idle job. */
#pragma once

#include "index/select/scan.h"

struct job;

/* The jobs that have been started and not yet collected or cancelled. */
struct job_list {
	struct job *first;
};

struct job {
	struct job_control control;
	bool was_cancelled; /* until it is started again */
	bool finished;	    /* it had run to its end when it was cancelled */
	bool quiet;	    /* not worth a word in the status line, nor Esc */
	/* The rest is private. */
	void (*run)(struct job *job);
	pthread_t thread;
	struct job_list *list;
	struct job *next;
	bool joined;
	atomic_bool done;
};

/*
 * Cancels the job's earlier run and calls @run on a new thread. Waits a moment for it, so that
 * quick work never shows as work.
 */
void job_start(struct job_list *list, struct job *job, void (*run)(struct job *job));

/* Whether it has been started, and neither collected nor cancelled. */
static inline bool job_is_out(const struct job *job)
{
	return job->list;
}

/* Returns true, once, when the job has run to its end. Its results are then the caller's. */
bool job_collect(struct job *job);

/* Stops the job and waits until it has let go of its data. */
void job_cancel(struct job *job);

/* Cancels the jobs that are still working; with @finished_too, drops the results of the others. */
bool jobs_cancel(struct job_list *list, bool finished_too);

/* One that is still working and is not quiet, or NULL. */
const struct job *jobs_busy(const struct job_list *list);
