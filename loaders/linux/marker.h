/*
 * The markers that atrace, Perfetto and many programs write to trace_marker, such as
 * "B|700|draw frame". A loader parses the text of each marker, whatever its container.
 */
#pragma once

#include "lib/span.h"
#include "loaders/event.h"
#include "loaders/value.h"

/* The spans point into the parsed text. Those that its `phase` lacks have NULL `data`. */
struct atrace_marker {
	/*
	 * B and E begin and end a call on the writing thread. S and F, or G and H on a named
	 * `track`, begin and end a span that may cross threads. C is a counter; I and N are
	 * instants.
	 */
	char phase;
	int64_t pid; /* the writer's process, or -1 if an E leaves it out */
	struct span track, name;
	struct span number; /* a span's cookie, or a counter's value */
};

/* Returns false unless @text, which may end in a line end, is such a marker. */
bool atrace_parse(struct span text, struct atrace_marker *marker);

/*
 * Sets the kind, role, domain and level of @event, whose `context` must be set. If that makes it an
 * entry, the caller then sets its `function` to the marker's `name`, which is not empty.
 */
void atrace_interpret(const struct atrace_marker *marker, struct event *event);

/* Gives @sink those of `pid`, `track`, `name`, and `cookie` or `value` that @marker has. */
void atrace_fields(const struct atrace_marker *marker, struct field_sink *sink);
