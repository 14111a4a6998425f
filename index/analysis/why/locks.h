/* Who held the pthread locks for which a call waited, from the addresses that were recorded. */
#pragma once

#include "index/analysis/why/timed_calls.h"

struct lock_wait {
	struct timed_call call; /* the locking call */
	uint64_t address;
	bool has_address, has_slept;
	bool is_settled; /* private: the search for its holder is over */

	/* The thread that held the lock when the call began; TASK_NONE if that is not known. */
	uint32_t holder, holder_comm;
	uint64_t taken_at;    /* the entry of the call in which it took the lock */
	uint16_t taken_depth; /* and that call's depth */
	int64_t released;     /* when it let go, or the end of the wait if it never did */
	struct stack stack;   /* its calls when the wait began */
};

/* Set nothing; zero is an empty one. */
struct locks {
	ARRAY(struct lock_wait) waits;
	uint64_t dropped;     /* calls that slept, and are past LIMIT_WHY_LOCKS */
	struct map functions; /* by name: 1 + its row in the table of lock functions */
	struct name_filter names;
};

/* Looks the lock functions up among the names of a complete index. */
void locks_init(struct locks *locks, const struct catalog *catalog);
void locks_free(struct locks *locks);

/* Notes @call if it is one that may wait for a lock. Only the longest are kept. */
void locks_consider(struct locks *locks, const struct timed_call *call, bool has_slept);

/*
 * Finds the holders, and keeps, longest first, the calls that slept or found the lock held. A
 * holder is named only if it is seen both to take the lock and to release it during the wait, or if
 * the wait never ends. Returns false if @job is cancelled.
 */
bool locks_resolve(struct locks *locks, struct index *index, struct job *job);
