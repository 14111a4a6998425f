/*
 * Follows traces that are being written: it sleeps until their files change, opens them again and
 * extends their index. A process has at most one, and one thread at a time uses it.
 */
#pragma once

#include "index/store/index.h"

#define FOLLOW_FOREVER INT64_MAX

struct follower;

/* The traces as they were at one moment. Zero is none. */
struct edition {
	struct trace_set *set;
	struct index *index;
};

void edition_close(struct edition *edition);

/* Takes what trace_set_open() does, and opens nothing yet. It keeps a copy of the @requests. */
struct follower *follower_new(const struct trace_request *requests, size_t count,
			      const struct open_options *options);
/* @follower may be NULL. */
void follower_free(struct follower *follower);

/*
 * Waits, at most until the monotonic time @deadline, for the traces to differ from those of the
 * `earlier` index of @options. Then fills @next, with a complete index. Without @options it is for
 * the first edition, and opens no index.
 *
 * An error says why the traces cannot be opened. Since they may only be half-written, it comes once
 * they have stayed so for a while, and they can still be followed unless follower_has_ended().
 */
struct error *follower_next(struct follower *follower, const struct index_options *options,
			    int64_t deadline, struct edition *next);

/* Counts the time since the last edition as work on it, so that the next comes that much later. */
void follower_note_use(struct follower *follower);

/* Whether there will be no further edition, as after the end of a pipe. */
bool follower_has_ended(const struct follower *follower);

/* Ends it, so that follower_next() returns soon. Any thread may call this. */
void follower_stop(struct follower *follower);

/* Has it end once nobody reads from @descriptor any longer. */
void follower_stop_with(struct follower *follower, int descriptor);

/* Has it look at the traces even if no change is announced. Any thread may call this. */
void follower_nudge(void *unused);
