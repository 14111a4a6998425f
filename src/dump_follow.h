/* What `dump --follow` prints when: each event once, as it comes, and in order if it comes in time.
 */
#pragma once

#include "index/select/arrivals.h"
#include "src/session.h"

/* Set `session`, which has a follower; zero is right for the rest. */
struct following {
	struct session *session;
	struct arrivals arrivals;
	struct error *error; /* that has ended it */
	bool is_holding;     /* the newest events are held back, in case earlier ones come */
	/* The rest is private. */
	uint64_t range_end; /* of the range that was given out last */
	uint64_t events;
	bool is_last_range, has_from;
	int64_t from; /* the time that --from stands for, once the trace has reached it */
	int64_t changed_at,
		held_at; /* when `events` last changed, and when `held_reach` was noted */
	int64_t held_reach, free_reach; /* events before the latter have waited long enough */
	bool has_said_late;
	atomic_bool is_late;
};

/*
 * Waits until there may be something to print. The session then has the newest edition, with the
 * range to scan in its selection. Returns false when there will be no more.
 */
bool following_next(struct following *following);

/* The `narrow` of that scan. */
void following_narrow(struct following *following, const struct piece *piece, uint8_t *selected);
