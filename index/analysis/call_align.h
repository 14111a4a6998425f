/*
 * Aligns two sequences of calls, a window at a time. A changed call costs 1 and an added or removed
 * one 2, and within reach of the search the alignment is the cheapest.
 */
#pragma once

#include "lib/map.h"
#include "lib/memory.h"

#define ALIGN_WINDOW_CALLS 60000

enum call_change {
	CALL_EQUAL,
	CALL_CHANGED,
	CALL_REMOVED,
	CALL_ADDED,
	CALL_CHANGES,
};

/* A call as it is compared. */
struct call_key {
	uint64_t function; /* a hash. Calls that differ in it are never paired */
	uint64_t whole;	   /* of that and its values */
};

struct align_window {
	const struct call_key *keys;
	uint32_t count; /* at most ALIGN_WINDOW_CALLS, and 0 only if it `is_last` */
	bool is_last;	/* no calls follow */
};

/* Zero is right to start with. */
struct call_aligner {
	ARRAY(uint8_t) steps; /* each an `enum call_change` */
	/* The rest is private. */
	ARRAY(uint16_t) waves;
	struct map runs;
	size_t steps_to_next_anchor;
};

/* Replaces `steps` with the alignment of the windows' first calls: one step at least, if any. */
void call_align(struct call_aligner *aligner, struct align_window old, struct align_window new);

void call_aligner_free(struct call_aligner *aligner);
