#include "ui/model/async_result.h"

void gathering_reset(struct gathering *gathering)
{
	job_cancel(&gathering->job);
	gathering->version = 0;
	gathering->ready = false;
}

enum gathered gathering_update(struct gathering *gathering, struct browser *browser,
			       void (*run)(struct job *job))
{
	if (gathering->version != browser->selection_version) {
		gathering_reset(gathering);
		gathering->index = browser->index;
		gathering->selection = browser_selection(browser);
		gathering->version = browser->selection_version;
		job_start(&browser->jobs, &gathering->job, run);
	}
	if (job_collect(&gathering->job)) {
		gathering->ready = true;
		return GATHERED_JUST_NOW;
	}
	return gathering->ready ? GATHERED_BEFORE : GATHERED_NOT_YET;
}

bool gathering_act(struct gathering *gathering, enum action action)
{
	if (gathering->ready || action != ACTION_OPEN)
		return false;
	if (gathering->job.was_cancelled)
		gathering_reset(gathering);
	return true;
}
