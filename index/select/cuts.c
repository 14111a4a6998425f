#include "index/select/cuts.h"

#include <inttypes.h>

#include "lib/i18n.h"

void cuts_free(struct cuts *cuts)
{
	if (!cuts)
		return;
	for (size_t kind = 0; kind < CUT_KIND_COUNT; kind++)
		function_set_free(&cuts->functions[kind]);
	free(cuts->tids.items);
	sightings_free(cuts->sightings);
	free(cuts);
}

static bool has_tid(const struct task *task, int64_t tid)
{
	return task->key.kind != TASK_STANDIN && task_tid(task) == tid;
}

bool cuts_keep_task(const struct cuts *cuts, const struct task *task)
{
	for (size_t i = 0; cuts && i < cuts->tids.count; i++) {
		if (has_tid(task, cuts->tids.items[i]))
			return true;
	}
	return !cuts || !cuts->tids.count;
}

bool cuts_need_whole_index(const struct cuts *cuts)
{
	return cuts && (cuts->shortest || cuts_have(cuts, CUT_CALLERS));
}

bool cuts_lack_sightings(const struct cuts *cuts)
{
	return cuts && cuts_have(cuts, CUT_CALLERS) && !cuts->sightings;
}

bool cuts_gave_up(const struct cuts *cuts)
{
	for (size_t kind = 0; cuts && kind < CUT_KIND_COUNT; kind++) {
		if (function_set_gave_up(&cuts->functions[kind]))
			return true;
	}
	return false;
}

struct error *cuts_check_names(const struct cuts *cuts, const struct catalog *catalog)
{
	for (size_t kind = 0; cuts && kind < CUT_KIND_COUNT; kind++) {
		const char *pattern = function_set_unmatched(&cuts->functions[kind], catalog);

		if (pattern)
			return error_new(_("no function matches '%s'"), pattern);
	}
	for (size_t i = 0; cuts && i < cuts->tids.count; i++) {
		uint32_t task = 0;

		while (task < catalog->task_count &&
		       !has_tid(catalog_task(catalog, task), cuts->tids.items[i]))
			task++;
		if (task == catalog->task_count)
			return error_new(_("no task has the tid %" PRId64), cuts->tids.items[i]);
	}
	return NULL;
}
