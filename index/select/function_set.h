/* Functions as the user names them: a plain word is a whole name, and anything else a regex. */
#pragma once

#include "lib/regex.h"
#include "loaders/catalog.h"

struct name_pattern {
	char *text;
	struct regex *regex; /* NULL for a plain word */
};

/* Zero is an empty set. Threads may share one that no longer changes. */
struct function_set {
	ARRAY(struct name_pattern) patterns;
};

/* Adds the patterns in @text, which ';' separates. The error has a column. */
struct error *function_set_add(struct function_set *set, const char *text);
void function_set_free(struct function_set *set);

/* Whether one of the patterns matches @name. */
bool function_set_has(const struct function_set *set, const struct name *name,
		      struct regex_scratch *scratch);

/* The text of the first pattern that matches no name of @catalog, or NULL. */
const char *function_set_unmatched(const struct function_set *set, const struct catalog *catalog);

/* Whether a pattern hit the step limit, so that answers are incomplete. */
bool function_set_gave_up(const struct function_set *set);

/* Appends the pattern that matches @name and no other. */
void function_pattern_quote(const struct name *name, struct text *out);
