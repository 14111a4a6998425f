#include "ui/model/jobs.h"

#include <string.h>

#include "ui/term/terminal.h"

#define PATIENCE_NANOSECONDS (20 * 1000 * 1000)

const char label_computing[] = N_("computing"), label_exporting[] = N_("exporting");

void jobs_start(struct jobs *jobs, struct job *job)
{
	jobs_drop(jobs, job);
	*ARRAY_ADD(&jobs->started) = job;
	job->notify = terminal_wake;
	job_start(job);
	if (job->label)
		job_wait(job, PATIENCE_NANOSECONDS);
}

bool jobs_collect(struct jobs *jobs, struct job *job)
{
	if (!job_is_done(job))
		return false;
	job_finish(job);
	jobs_drop(jobs, job);
	return true;
}

void jobs_drop(struct jobs *jobs, struct job *job)
{
	size_t kept = 0;

	job_cancel(job);
	for (size_t i = 0; i < jobs->started.count; i++) {
		if (jobs->started.items[i] != job)
			jobs->started.items[kept++] = jobs->started.items[i];
	}
	jobs->started.count = kept;
}

void jobs_drop_filter_users(struct jobs *jobs)
{
	for (size_t i = jobs->started.count; i--;) {
		if (jobs->started.items[i]->label != label_exporting)
			jobs_drop(jobs, jobs->started.items[i]);
	}
}

struct job *jobs_busy(const struct jobs *jobs)
{
	for (size_t i = jobs->started.count; i--;) {
		if (jobs->started.items[i]->label && !job_is_done(jobs->started.items[i]))
			return jobs->started.items[i];
	}
	return NULL;
}
