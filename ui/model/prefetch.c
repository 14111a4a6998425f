#include "ui/model/prefetch.h"

/* The cache must hold them beside those on screen. */
#define MOST_SLICES 3

static void warm(struct job *job)
{
	const struct warmer *warmer = CONTAINER_OF(job, struct warmer, job);

	for (uint64_t number = warmer->from; number < warmer->to && !job->control.cancelled;
	     number++)
		index_release_slice(warmer->index, index_slice(warmer->index, number));
}

void warmer_look_ahead(struct warmer *warmer, struct browser *browser, uint64_t first,
		       uint64_t last, bool backward)
{
	struct index *index = browser->index;

	job_collect(&warmer->job);
	if (job_is_out(&warmer->job) || !browser->progress.complete || first > last ||
	    last >= browser->progress.events)
		return;

	const uint64_t top = index_locate(index, KEY_ORDINAL, (int64_t)first);
	const uint64_t bottom = index_locate(index, KEY_ORDINAL, (int64_t)last);
	const uint64_t count = MIN(bottom - top + 1, MOST_SLICES);
	const uint64_t from = backward ? top - MIN(top, count) : bottom + 1;
	const uint64_t to = backward ? top : MIN(from + count, browser->progress.slices);

	if (from >= to || (from == warmer->from && to == warmer->to) ||
	    index_slice_work(index, from) <= COSTLY_WORK)
		return;
	*warmer = (struct warmer){ .job.quiet = true, .index = index, .from = from, .to = to };
	job_start(&browser->jobs, &warmer->job, warm);
}
