/* What each kind of kernel event means, worked out once from its format. */
#pragma once

#include "loaders/catalog.h"
#include "loaders/ftrace/kernel.h"
#include "loaders/linux/events.h"
#include "loaders/linux/marker.h"

/* This many bytes of a column of the dump can always be read, so that it is one wide copy. */
#define COLUMN_ROOM 32
#define USUAL_FLAGS_OFFSET 2
#define USUAL_PID_OFFSET 4

enum meaning {
	MEANING_PLAIN, /* the template says it all */
	MEANING_SWITCH,
	MEANING_OTHER, /* something is done to another task */
	MEANING_GRAPH,
	MEANING_MARKER, /* its text may be atrace's */
	MEANING_RAW_SYSCALL,
	MEANING_NAMED_SYSCALL,
	MEANING_HANDLER, /* named by a string */
	MEANING_VECTOR,	 /* named by the label of a number */
};

struct event_class {
	struct event template;
	const struct event_format *format; /* NULL if the file has none for this ID */
	uint32_t pid_offset;
	/* A payload this large is sound and has its pid in the usual place; else UINT32_MAX. */
	uint32_t usual_size;
	uint8_t meaning;
	/* The context for each value of the byte at USUAL_FLAGS_OFFSET, shifted right by three. */
	uint8_t contexts[16];
	struct span column;    /* "NAME: ", padded as a dump has it */
	size_t heading_length; /* without the padding */
	/* What the meaning is about: a pid, an address, a number or a name. */
	const struct event_field *subject;
	/* These may be NULL. */
	const struct event_field *subject_comm, *own_comm, *state, *depth, *called, *returned,
		*result;
	struct linux_states states;
	const char *prefix; /* of the function's name */
};

/* The class of the events of type @id. The caller frees it, and sets its template's `type`. */
struct event_class *class_new(struct kernel *kernel, struct catalog *catalog, uint16_t id);

/* Parses the text of an @event whose @class has MEANING_MARKER. False unless it is atrace's. */
static inline bool class_marker(const struct event_class *class, const struct event *event,
				struct atrace_marker *marker)
{
	return atrace_parse(span_string(field_bytes(class->subject, event->payload, event->size)),
			    marker);
}
