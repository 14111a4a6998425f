/*
 * The kinds of span: the scheduler's states, markers, frames, and pairs of events, which are named
 * in loaders/conventions.c or in the configuration, or typed as BEGIN..END:KEY,... [as NAME].
 */
#pragma once

#include "index/store/index.h"

enum span_source {
	SPANS_OF_PAIRS,
	SPANS_OF_STATES,
	SPANS_OF_MARKERS, /* ROLE_ASYNC_BEGIN to ROLE_ASYNC_END */
	SPANS_OF_FRAMES,
};

enum span_state {
	SPAN_NO_STATE,
	SPAN_RUNNING,
	SPAN_RUNNABLE,
	SPAN_ASLEEP,
};

/* It knows no trace, and threads may share one. */
struct span_kind {
	char *name; /* as it was typed */
	enum span_source source;
	enum span_state state; /* of SPANS_OF_STATES; SPAN_NO_STATE for all three together */
	ARRAY(char *) pairs;   /* of SPANS_OF_PAIRS */
	bool is_named;	       /* if not, `name` is its one pair */
	bool is_local;	       /* both ends of a span are on one machine */
};

/* Zero is an empty list. */
struct span_kinds {
	ARRAY(struct span_kind *) kinds;
};

/*
 * Makes the kind that @text names or spells out. Reads the configuration file for a name that is
 * not built in. After an error, which has a column, *@kind is NULL.
 */
struct error *span_kind_parse(const char *text, struct span_kind **kind);

/* Takes NULL. */
void span_kind_free(struct span_kind *kind);

/*
 * Fills the empty @list with every named kind, the built-in ones first. An error in the
 * configuration leaves out the rest of that. Free @list either way.
 */
struct error *span_kinds_list(struct span_kinds *list);

/* Removes the kinds for which the trace of the complete @index lacks the events. */
void span_kinds_narrow(struct span_kinds *list, struct index *index);

/* Appends their names, with commas between. */
void span_kinds_text(const struct span_kinds *list, struct text *out);
void span_kinds_free(struct span_kinds *list);

/* Whether @line of the configuration is a `span` line. If so, *@error says what is wrong with it.
 */
bool span_config_line(const char *line, struct error **error);

/* "running", "runnable" or "asleep", untranslated. */
const char *span_state_name(enum span_state state);
