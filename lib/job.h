/* One piece of work at a time, done by another thread while its owner gets on with something else.
 */
#pragma once

#include <stdbool.h>

/* Starts the thread, which calls @work with @argument once for each background_begin(). */
struct background *background_new(void (*work)(void *argument), void *argument);

/* Waits for work that is under way. @background may be NULL. */
void background_free(struct background *background);

/* The work before must have been finished. */
void background_begin(struct background *background);

/*
 * Returns once the work that was begun is done; false if there was none, or @background is NULL. If
 * the thread has not got to it yet, the caller does it, so that a busy machine costs no wait.
 */
bool background_finish(struct background *background);
