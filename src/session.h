/* What the commands share: opening the traces, the selection, and how they end. */
#pragma once

#include "index/position.h"
#include "index/scan.h"
#include "src/options.h"

struct session {
	const struct options *options;
	struct trace_set *set;
	struct index *index; /* NULL until session_index() */
	struct position at, from, to;
	struct selection selection; /* the whole range until session_find_range() */
	bool matched;		    /* a command sets it if anything was selected */
};

/*
 * Opens @count traces and reads the options' positions and filters. Prints any error, and then
 * needs no session_close().
 */
enum exit_status session_open(struct session *session, const struct options *options,
			      const struct trace_request *traces, size_t count);

/* Opens the index, and starts building it if need be. */
struct index *session_index(struct session *session);

/* Waits for the whole index, with a progress bar if standard error is a terminal. */
void session_finish_index(struct session *session);

/* Waits until the index reaches @position. Returns the ordinal, or the event count if it is beyond.
 */
uint64_t session_find(struct session *session, const struct position *position, int64_t origin,
		      bool past);

/* Turns --from and --to into ordinals. */
void session_find_range(struct session *session);

/* Ends a session that has no index, and returns its traces, which stay open. */
struct trace_set *session_hand_over(struct session *session);

/* Reports the traces' problems, frees everything, and returns the exit status. */
enum exit_status session_close(struct session *session, struct error *error);
