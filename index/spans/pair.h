/* One BEGIN..END:KEY,... [as NAME], as it applies to a trace. */
#pragma once

#include "index/select/formula.h"
#include "lib/span.h"

enum pair_side {
	PAIR_BEGIN,
	PAIR_END,
	PAIR_SIDES,
};

struct pair {
	uint32_t names[PAIR_SIDES];			  /* in the catalog */
	struct formula_list keys[PAIR_SIDES];		  /* empty if the task is the key */
	size_t key_columns[PAIR_SIDES][LIMIT_TABLE_KEYS]; /* where each starts in the text */
	struct formula *name; /* of a span, by its first event; or NULL */
};

/* What is wrong with @text in any trace. The error has a column. */
struct error *pair_check_form(const char *text);

/*
 * Finds the events of @text in the trace of the complete @index, whose summary is @whole. The error
 * has a column. Free @pair either way.
 */
struct error *pair_bind(struct pair *pair, const char *text, struct index *index,
			const struct summary *whole);

/* An error, with a column, if a key is a field that no event has. It decodes a few slices. */
struct error *pair_check_keys(struct pair *pair, struct index *index);

void pair_free(struct pair *pair);

/*
 * The id of the event or function called @name or else SYSTEM:@name, or 0 if the trace of the
 * complete @index has none.
 */
uint32_t find_event_name(struct index *index, const struct summary *whole, struct span name);

/* Whether @name, which is not 0, stands for @event. A function stands for its entries. */
static inline bool event_is_named(const struct event *event, uint32_t name)
{
	return event_bounds_call(event) && event->function == name ? event->kind == EVENT_ENTER
								   : event->name == name;
}
