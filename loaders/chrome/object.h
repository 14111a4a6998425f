/* One element of the array of events, taken apart in place. */
#pragma once

#include "loaders/chrome/syntax.h"

/* Values are as written, with their quotes, and empty if absent. */
struct chrome_object {
	struct span text; /* all of it, with its braces */
	struct span name, category, pid, tid, id, id2, scope, args;
	int64_t time;
	int64_t duration; /* of an X; negative if it has none */
	char phase;	  /* 0 if it has none */
	bool has_time;
	bool has_bad_time;    /* `ts`, or the `dur` of an X, is no number within the limit */
	bool has_other_keys;  /* besides those that say what, who and when, and `args` */
	bool has_bare_quotes; /* in its name, which was mended */
};

/*
 * Reads the object that starts at @at, and steps over it. Returns false, with @at on the first byte
 * that is wrong, if it is not JSON.
 */
bool chrome_object_take(const char **at, struct chrome_object *object);

/* Whether it has all that an event of its phase needs. */
static inline bool chrome_object_is_event(const struct chrome_object *object)
{
	return object->phase == 'M' || (object->phase && object->has_time && !object->has_bad_time);
}

/* Whether `args` is an object with a member. */
static inline bool chrome_object_has_args(const struct chrome_object *object)
{
	return value_starts(object->args, '{') && *skip_blanks(object->args.data + 1) != '}';
}

/*
 * Like members_next(), for an object that may have bare quotes in its name: this is the way to see
 * the members that a struct chrome_object leaves out.
 */
bool chrome_object_next_member(struct members *members);
