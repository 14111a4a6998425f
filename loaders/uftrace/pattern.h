/* The function patterns of -A and -R, matched as the recorder matched them. Not thread-safe. */
#pragma once

#include <stdbool.h>

struct function_pattern {
	enum {
		PATTERN_EXACT,
		PATTERN_GLOB,
		PATTERN_REGEX
	} kind;
	char *text; /* demangled */
	struct pattern_regex *regex;
};

/* @text may be mangled. With no special character it is a name; else a regex, unless @glob. */
void uftrace_pattern_init(struct function_pattern *pattern, const char *text, bool glob);
void uftrace_pattern_free(struct function_pattern *pattern);

/* @name is demangled. */
bool uftrace_pattern_matches(struct function_pattern *pattern, const char *name);
