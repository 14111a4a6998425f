/*
 * Makes what can be read only once and in order (standard input, a FIFO, `<(...)`) into a regular
 * file that grows. A job copies the bytes as they come, and sleeps while none do. The file lies in
 * the cache folder, or else in $TMPDIR, and has no name there, so nothing is ever left behind.
 *
 * A pipe cannot be read again, so its copy lasts as long as the process, and opening the same name
 * again gives the same copy. Only the main thread may open one; the rest is thread-safe.
 */
#pragma once

#include "lib/copying.h"

#define STANDARD_INPUT_NAME "-"

struct pipe_copy;

struct pipe_progress {
	uint64_t bytes; /* in the file; it is only ever appended to */
	bool has_ended; /* no more will come: the writers have gone, or see pipe_copy_failure() */
	uint64_t hash;	/* of all the bytes, once it has ended */
};

/*
 * Starts copying the file @name, of any type, or standard input for "-". Returns at once, even if
 * a FIFO has no writer yet. From then on messages say @name for the copy's path.
 */
struct error *pipe_copy_open(const char *name, struct pipe_copy **copy);

/* The copy that was opened under @name, or NULL. */
struct pipe_copy *pipe_copy_find(const char *name);

/* A path by which this process can stat, open and watch the copy, like any file being written. */
const char *pipe_copy_path(const struct pipe_copy *copy);

/* Waits at most @milliseconds, which may be 0, until it has more than @bytes or has ended. */
struct pipe_progress pipe_copy_wait(struct pipe_copy *copy, uint64_t bytes, int32_t milliseconds);

/* Has the copying thread call @notify, with NULL, after each write and at the end. */
void pipe_copy_set_notify(struct pipe_copy *copy, void (*notify)(void *unused));

/* Waits for the end, and returns pipe_copy_failure(). @watcher may be NULL. */
struct error *pipe_copy_finish(struct pipe_copy *copy, copy_watcher *watcher);

/* A new error if it ended early, as for a full disk or copy_limit(); else NULL. */
struct error *pipe_copy_failure(struct pipe_copy *copy);
