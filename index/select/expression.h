/* The expressions of --where. expression_check.h tells whether one has a meaning in a trace. */
#pragma once

#include "index/select/field.h"

struct expression;

/* With a NULL @set, checks only the syntax. The error has a column. */
struct error *expression_parse(const char *text, const struct trace_set *set,
			       struct expression **expression);
void expression_free(struct expression *expression);

/* Appends @text as a string of the language. */
void expression_quote(const char *text, size_t length, struct text *out);

/*
 * Decides from a sample of events which bare words on the right of a comparison are fields, as in
 * `cpu != target_cpu`, and which are text. Call it before testing events. It works only once, and
 * only when @index is complete; until then each event decides for itself. Thread-safe.
 */
void expression_bind(struct expression *expression, struct index *index);

/* Whether the row of @subject satisfies @expression. Threads may share an expression. */
bool expression_matches(struct expression *expression, struct field_source *subject);

enum verdict {
	VERDICT_OPEN,
	VERDICT_NEVER,
	VERDICT_ALWAYS,
};

#define NAME_ANY UINT32_MAX

/* What follows from an event's @name and @function (0 for none) alone. Either may be NAME_ANY. */
enum verdict expression_verdict(struct expression *expression, struct field_source *subject,
				uint32_t name, uint32_t function);

/* Whether testing an entry may need its exit, which only a complete index is sure to have. */
bool expression_needs_whole_calls(const struct expression *expression);

/* Whether it asks more of a plain event than its name, its time and its own fields. */
bool expression_needs_tracking(const struct expression *expression);

/* Whether one of its patterns hit the step limit, so that answers are incomplete. Takes NULL. */
bool expression_gave_up(const struct expression *expression);
