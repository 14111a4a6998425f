/* The arguments, and the result, in which two calls of one function differ. */
#pragma once

#include "index/analysis/why/timed_calls.h"

struct argument_change {
	char *name, *value, *typical; /* sanitised, and cut to a few words */
};

/* Zero is an empty one. */
struct argument_changes {
	ARRAY(struct argument_change) rows;
};

/* Adds the fields that both calls have, with other values. Their `entry` must be known. */
void arguments_compare(struct argument_changes *changes, struct event_reader *reader,
		       const struct timed_call *call, const struct timed_call *typical);
void argument_changes_free(struct argument_changes *changes);

/*
 * If just one argument of @call is a string, such as the file that it works on, appends a clause
 * that gives it. The call's `entry` must be known.
 */
void argument_append_subject(struct event_reader *reader, const struct timed_call *call,
			     struct text *out);
