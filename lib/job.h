/*
 * Work on another thread. Every thread of the program but the main one belongs to the pool behind
 * these functions. A job has one owner, and only that thread starts, finishes or cancels it.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Embed it in the data that the work needs. Zero, with `run` set, is an idle job. */
struct job {
	void (*run)(struct job *job);
	/* Optional. The pool calls it once the job has ended, and passes NULL. */
	void (*notify)(void *unused);
	/* For the status line, untranslated: "computing". NULL for work that no user waits for. */
	const char *label;
	bool low_priority; /* it gets a smaller share of the CPU */

	atomic_bool cancelled;	  /* `run` should then return soon. Cleared by the next start */
	_Atomic uint32_t percent; /* for `run` to set */

	/* Private to the pool. */
	_Atomic uint8_t stage;
	bool is_offer;
	struct job *next;
};

/* How many threads can compute at once: the number of CPUs in the affinity mask. */
uint32_t pool_width(void);

/* From now on, jobs get a smaller share of the CPU than the main thread, which a user waits for. */
void pool_favour_main_thread(void);

/* Runs the idle @job on a thread at once. For work that may wait for other work. */
void job_start(struct job *job);

/*
 * Runs the idle @job once fewer than pool_width() offered jobs are running, which may be never. For
 * a share of work that its owner could also do alone.
 */
void job_offer(struct job *job);

/* Whether it was started or offered, and has not been finished or cancelled since. */
bool job_is_pending(const struct job *job);

/* Whether it is pending and has run to its end, so that job_finish() would not wait. */
bool job_is_done(const struct job *job);

/* Waits at most @nanoseconds for job_is_done(). */
void job_wait(struct job *job, int64_t nanoseconds);

/*
 * Returns once the job has run, and leaves it idle; false if it was idle. If no thread has taken it
 * yet the caller runs it, so that a busy machine costs no wait.
 */
bool job_finish(struct job *job);

/* Sets `cancelled`, and returns once no thread has the job. Does nothing to an idle one. */
void job_cancel(struct job *job);

/*
 * Calls @work for each number below @count, on this thread and on any that are free, and returns
 * when all are done. A thread takes @stride numbers at a time.
 */
void pool_for_each(size_t count, size_t stride, void (*work)(void *context, size_t number),
		   void *context);

/* Whether to stop. Functions that take a job only for this and its `percent` also take NULL. */
static inline bool job_cancelled(const struct job *job)
{
	return job && job->cancelled;
}
