/* PCRE2 patterns over valid UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/error.h"
#include "lib/needle.h"

/* A compiled pattern, which threads may share. */
struct regex;

/* One thread's working memory, good for any pattern. */
struct regex_scratch;

/* The error carries PCRE2's message and the column. */
struct error *regex_compile(const char *pattern, bool ignore_case, struct regex **regex);
void regex_free(struct regex *regex);

/* Whether a pattern has a capital letter other than in an escape such as \S. */
bool regex_has_capitals(const char *pattern);

/* Text that every match holds, or NULL if none is known. It lasts as long as @regex. */
const struct needle *regex_needle(const struct regex *regex);

/* Whether a match was ever given up at LIMIT_REGEX_STEPS. From then on nothing matches. */
bool regex_gave_up(const struct regex *regex);

struct regex_scratch *regex_scratch_new(void);
void regex_scratch_free(struct regex_scratch *scratch);

bool regex_matches(struct regex *regex, struct regex_scratch *scratch, const char *text,
		   size_t length);

/* Finds the first match at or after byte @from, and stores its bounds. */
bool regex_find(struct regex *regex, struct regex_scratch *scratch, const char *text, size_t length,
		size_t from, size_t bounds[2]);
