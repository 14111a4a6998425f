/* The function patterns of -A and -R, matched as the recorder matched them. Not thread-safe. */
#pragma once

#include <stdbool.h>

/* The form of names that the recorder's --demangle chose. */
enum name_form {
	NAME_SHORT,
	NAME_FULL,
	NAME_MANGLED,
};

/* @name, which may be mangled, in that @form. Free it. */
char *uftrace_name_in_form(const char *name, enum name_form form);

struct function_pattern {
	enum {
		PATTERN_EXACT,
		PATTERN_GLOB,
		PATTERN_REGEX
	} kind;
	char *text; /* in the form of the names */
	struct pattern_regex *regex;
};

/* @text may be mangled. With no special character it is a name; else a regex, unless @glob. */
void uftrace_pattern_init(struct function_pattern *pattern, const char *text, bool glob,
			  enum name_form form);
void uftrace_pattern_free(struct function_pattern *pattern);

/* @name is in the pattern's form. */
bool uftrace_pattern_matches(struct function_pattern *pattern, const char *name);
