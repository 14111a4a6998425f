/*
 * `--follow` in the browser. A job waits for the next edition of the traces. A second browser is
 * then set up on it out of sight, and takes the first one's place once it has a whole screen.
 */
#pragma once

#include "index/store/follower.h"
#include "ui/browser.h"

/* Set `follower`, or leave that NULL for a browser that follows nothing; zero is right for the
 * rest. */
struct browser_follower {
	struct follower *follower;
	bool is_pinned; /* the cursor stays on the newest event */
	/* The rest is private. */
	struct job job;
	struct index *earlier;
	struct edition next; /* the job's result; then waiting for a `successor` */
	struct error *error;
	struct browser *successor;
	int64_t last_input, successor_since;
};

/* Has @browser take @input, and notes whether that leaves the newest event or returns to it. */
void follow_pass_input(struct browser_follower *follow, struct browser *browser,
		       const struct terminal_input *input);

/*
 * Once a turn. Returns the browser that is being set up to succeed @browser, or NULL. The caller
 * gives that one its turn, and calls follow_take_over() once it has nothing left to do.
 */
struct browser *follow_update(struct browser_follower *follow, struct browser *browser);

/* Whether the successor has work under way that is worth waiting for. */
bool follow_successor_is_busy(const struct browser_follower *follow);

/* Frees @browser and returns its successor. */
struct browser *follow_take_over(struct browser_follower *follow, struct browser *browser);

/* Whether an edition is waiting only for the keys to rest, which no event will announce. */
bool follow_is_impatient(const struct browser_follower *follow);

/* Call it before the browser is freed. */
void follow_end(struct browser_follower *follow);
