/* The progress bar on standard error, which is drawn only if that is a terminal. */
#pragma once

#include "lib/copying.h"
#include "lib/job.h"

/* How long work takes before it gets a bar, and how often that is drawn. */
#define PROGRESS_MILLISECONDS 200

/* Draws the bar over the last one, with the translated @caption after it. */
void progress_draw(uint32_t percent, const char *caption);

/* A copy_watcher that draws the bar. Call progress_erase() afterwards. */
bool progress_watch_copy(const struct copy_status *status);

/* Erases the bar, if there is one. */
void progress_erase(void);

/* Runs the idle @job to its end, and shows its `percent` meanwhile. */
void progress_run(struct job *job);
