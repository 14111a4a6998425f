/* What the commands share: opening the traces, the selection, and how they end. */
#pragma once

#include "index/request/compile.h"
#include "src/commands.h"

struct session {
	const struct options *options;
	struct trace_set *set;
	struct index *index; /* NULL until session_index() */
	struct position at, from, to;
	struct selection selection; /* the whole range until session_find_range() */
	bool matched;		    /* a command sets it if anything was selected */
};

/*
 * Opens the traces of @options, which must outlast @session, and reads its positions and filters.
 * Prints any error, and then needs no session_close().
 */
enum exit_status session_open(struct session *session, const struct options *options);

/* Opens the index, and starts building it if need be. */
struct index *session_index(struct session *session);

/* Waits for the whole index, with a progress bar if standard error is a terminal. */
void session_finish_index(struct session *session);

/*
 * Waits until the index reaches @position. Returns the ordinal, or the event count if it is beyond.
 * @origin and @past are those of position_find().
 */
uint64_t session_find(struct session *session, const struct position *position, int64_t origin,
		      bool past);

/* Turns --from and --to into ordinals. */
void session_find_range(struct session *session);

/*
 * Whether session_close() is going to refuse --where for a field that no event has. For a command
 * that must know before it writes; it sets `matched` itself. Call session_find_range() first.
 */
bool session_is_misspelt(struct session *session);

/* Ends a session that has no index, and returns its traces, which stay open. */
struct trace_set *session_hand_over(struct session *session);

/* Reports the traces' problems and any @error, frees everything, and returns the exit status. */
enum exit_status session_close(struct session *session, struct error *error);
