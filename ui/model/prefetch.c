#include "ui/model/prefetch.h"

/* The cache must hold them beside those on screen. */
#define MOST_SLICES 3

static void decode_slices(struct job *job)
{
	const struct prefetch *prefetch = CONTAINER_OF(job, struct prefetch, job);

	for (uint64_t number = prefetch->from; number < prefetch->to && !job->cancelled; number++)
		index_release_slice(prefetch->index, index_slice(prefetch->index, number));
}

void prefetch_next_page(struct prefetch *prefetch, struct ui_context *ui, uint64_t first,
			uint64_t last, bool backward)
{
	struct index *index = ui->doc->index;

	jobs_collect(ui->jobs, &prefetch->job);
	if (job_is_pending(&prefetch->job) || !ui->doc->progress.complete || first > last ||
	    last >= ui->doc->progress.events)
		return;

	const uint64_t top = index_locate(index, KEY_ORDINAL, (int64_t)first);
	const uint64_t bottom = index_locate(index, KEY_ORDINAL, (int64_t)last);
	const uint64_t count = MIN(bottom - top + 1, MOST_SLICES);
	const uint64_t from = backward ? top - MIN(top, count) : bottom + 1;
	const uint64_t to = backward ? top : MIN(from + count, ui->doc->progress.slices);

	if (from >= to || (from == prefetch->from && to == prefetch->to) ||
	    index_slice_work(index, from) <= COSTLY_WORK)
		return;
	*prefetch = (struct prefetch){
		.job.run = decode_slices, .index = index, .from = from, .to = to
	};
	jobs_start(ui->jobs, &prefetch->job);
}
