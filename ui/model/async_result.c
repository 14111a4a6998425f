#include "ui/model/async_result.h"

void async_result_reset(struct async_result *result)
{
	if (result->jobs)
		jobs_drop(result->jobs, &result->job);
	result->version = 0;
	result->ready = false;
}

enum readiness async_result_update(struct async_result *result, struct ui_context *ui,
				   void (*run)(struct job *job))
{
	if (result->version != selection_version(ui->selection, true)) {
		async_result_reset(result);
		*result =
			(struct async_result){ .job = { run, .label = label_computing },
					       .index = ui->doc->index,
					       .selection = selection_get(ui->selection),
					       .jobs = ui->jobs,
					       .version = selection_version(ui->selection, true) };
		jobs_start(ui->jobs, &result->job);
	}
	if (jobs_collect(result->jobs, &result->job)) {
		result->ready = true;
		return READY_JUST_NOW;
	}
	return result->ready ? READY_BEFORE : READY_NOT_YET;
}

bool async_result_act(struct async_result *result, enum action action)
{
	if (result->ready || action != ACTION_OPEN)
		return false;
	if (result->job.cancelled)
		async_result_reset(result);
	return true;
}
