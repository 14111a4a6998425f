/* What a function means. The file does not say: all of it comes from the function's name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum call_meaning {
	MEANS_NOTHING,
	MEANS_FRAME_END,
	MEANS_DRAW,
	MEANS_MARKER,
	MEANS_ROUTINE,
	MEANS_ERROR_QUERY, /* routine when it returns 0 */
	MEANS_GROUP_PUSH,  /* its label is its string argument */
	MEANS_GROUP_POP,
};

/* Whether @name fits the shell @pattern, which has only `*` and `[]`. */
bool name_matches(const char *pattern, const char *name);

/* Unless @frame_end is NULL, the functions that fit that pattern end frames, and no others. */
enum call_meaning meaning_of_function(const char *name, const char *frame_end);

/* The name of the interface with this GUID, in lower case with dashes; or NULL. */
const char *meaning_of_guid(const char *guid);
