/* What the commands share: opening the traces, the selection, and how they end. */
#pragma once

#include "index/request/compile.h"
#include "index/store/follower.h"
#include "src/commands.h"

struct session {
	const struct options *options;
	struct trace_set *set;
	struct index *index; /* NULL until session_index() */
	struct position at, from, to;
	struct selection selection; /* the whole range until session_find_range() */
	struct follower *follower;  /* with --follow; else NULL */
	struct map told;	    /* the hashes of the problems that have been printed */
};

/*
 * Opens the traces of @options, which must outlast @session, and reads its positions and filters.
 * Checks --where against the trace, which opens the index. Prints any error, and then needs no
 * session_close().
 */
enum exit_status session_open(struct session *session, const struct options *options);

/* The same with no check and no index. */
enum exit_status session_open_traces(struct session *session, const struct options *options);

/* The same for the browser, which has its own check and index, and shows progress on its screen. */
enum exit_status session_open_for_browser(struct session *session, const struct options *options);

/*
 * That check, for @count sessions of the same options: a meaning in one of them is enough. Prints
 * any message. Returns false if --where is refused, and then has closed them all.
 */
bool sessions_check_where(struct session *sessions, size_t count);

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

/* Turns to the @next edition, which it takes over, and reads the positions and filters again. */
struct error *session_replace(struct session *session, struct edition next);

/* Prints those of the traces' problems that it has not printed yet. */
void session_tell_problems(struct session *session);

/* Ends a session that has no index, and returns its traces. They and its follower stay open. */
struct trace_set *session_hand_over(struct session *session);

/* Reports the traces' problems and any @error, frees everything, and returns the exit status. */
enum exit_status session_close(struct session *session, struct error *error);
