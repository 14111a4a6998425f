#include "ui/model/jobs.h"

#include <time.h>

#include "lib/number.h"
#include "lib/thread.h"
#include "ui/term/terminal.h"

#define PATIENCE_NANOSECONDS (20 * 1000 * 1000)

static void *run_job(void *argument)
{
	struct job *job = argument;

	job->run(job);
	job->done = true;
	terminal_wake(NULL);
	return NULL;
}

static bool join_if_quick(const struct job *job)
{
	struct timespec limit;

	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_nsec += PATIENCE_NANOSECONDS;
	limit.tv_sec += limit.tv_nsec / NANOSECONDS_PER_SECOND;
	limit.tv_nsec %= NANOSECONDS_PER_SECOND;
	return !pthread_timedjoin_np(job->thread, NULL, &limit);
}

void job_start(struct job_list *list, struct job *job, void (*run)(struct job *job))
{
	job_cancel(job);
	*job = (struct job){ .quiet = job->quiet, .run = run, .list = list, .next = list->first };
	list->first = job;
	job->thread = thread_start(run_job, job);
	job->joined = !job->quiet && join_if_quick(job);
}

static void retire(struct job *job)
{
	struct job **link = &job->list->first;

	if (!job->joined)
		pthread_join(job->thread, NULL);
	while (*link != job)
		link = &(*link)->next;
	*link = job->next;
	job->list = NULL;
}

bool job_collect(struct job *job)
{
	if (!job->list || !job->done)
		return false;
	retire(job);
	return true;
}

void job_cancel(struct job *job)
{
	if (!job->list)
		return;
	job->finished = job->done;
	job->control.cancelled = true;
	job->was_cancelled = true;
	retire(job);
}

bool jobs_cancel(struct job_list *list, bool finished_too)
{
	bool any = false;

	for (struct job *job = list->first, *next; job; job = next) {
		next = job->next;
		if (finished_too || (!job->done && !job->quiet)) {
			job_cancel(job);
			any = true;
		}
	}
	return any;
}

const struct job *jobs_busy(const struct job_list *list)
{
	const struct job *job = list->first;

	while (job && (job->done || job->quiet))
		job = job->next;
	return job;
}
