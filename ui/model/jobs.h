/* The jobs that the browser has started, for the status line to show and for Esc to cancel. */
#pragma once

#include <stddef.h>

#include "lib/i18n.h"
#include "lib/job.h"
#include "lib/memory.h"

/* Labels. A job has its own copy of the filter if, and only if, it is one that exports. */
extern const char label_computing[], label_exporting[];

/* Zero is an empty list. */
struct jobs {
	ARRAY(struct job *) started;
};

/*
 * Cancels @job if it is pending, and starts it with its `run` and `label`. Waits a moment for one
 * that has a label, so that quick work never shows as work.
 */
void jobs_start(struct jobs *jobs, struct job *job);

/* Returns true, once, when @job has run to its end. Its results are then the caller's. */
bool jobs_collect(struct jobs *jobs, struct job *job);

/* Stops @job and waits until it has let go of its data. Call it before freeing that. */
void jobs_drop(struct jobs *jobs, struct job *job);

/* Drops those that may read the browser's filter, also if they are done. */
void jobs_drop_filter_users(struct jobs *jobs);

/* The latest that has a label and is still working, or NULL. */
struct job *jobs_busy(const struct jobs *jobs);
