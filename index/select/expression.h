/* The expressions of --where. */
#pragma once

#include "index/query/event_reader.h"
#include "lib/regex.h"

struct expression;

/* With a NULL @set, checks only the syntax. The error has a column. */
struct error *expression_parse(const char *text, const struct trace_set *set,
			       struct expression **expression);
void expression_free(struct expression *expression);

/* The built-in names, ended by NULL. */
extern const char *const expression_builtins[];
bool expression_is_builtin(const char *word);

/* The event under test, and one thread's means to learn more about it. */
struct subject {
	const struct slice *slice;
	size_t at;
	uint64_t frame;
	struct cursor cursor; /* for the other end of a call that leaves the slice */
	struct regex_scratch *scratch;
	struct text text;
};

bool expression_matches(struct expression *expression, struct subject *subject);

enum verdict {
	VERDICT_OPEN,
	VERDICT_NEVER,
	VERDICT_ALWAYS,
};

#define NAME_ANY UINT32_MAX

/* What follows from an event's @name and @function (0 for none) alone. Either may be NAME_ANY. */
enum verdict expression_verdict(struct expression *expression, struct subject *subject,
				uint32_t name, uint32_t function);

/* Whether testing an entry may need its exit, which only a complete index is sure to have. */
bool expression_needs_whole_calls(const struct expression *expression);

bool expression_gave_up(const struct expression *expression);

/* The @number-th field that no tested event has had so far, without indexes, to be freed; or NULL.
 */
char *expression_unseen_field(const struct expression *expression, size_t number, size_t *column);
