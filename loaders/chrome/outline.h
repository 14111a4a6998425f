/*
 * The file's outer structure: finds the array of events and each object in it, in text that arrives
 * in pieces, and goes on after damage.
 */
#pragma once

#include "loaders/chrome/object.h"

enum outline_state {
	OUTLINE_OUTSIDE,  /* before or after the file's one value */
	OUTLINE_MEMBERS,  /* between members of the outer object */
	OUTLINE_SKIPPING, /* in a large member that is not the events */
	OUTLINE_EVENTS,	  /* between events */
	OUTLINE_LOST,	  /* after damage, looking for an event */
};

enum outline_damage {
	OUTLINE_NOT_JSON,
	OUTLINE_TOO_LARGE, /* an event, past LIMIT_CHROME_EVENT_BYTES */
	OUTLINE_TOO_DEEP,  /* past LIMIT_NESTING */
	OUTLINE_CUT,	   /* the file ends in the middle of something */
};

/* Embed it, zeroed but for the callbacks. Offsets count bytes of the uncompressed text. */
struct json_outline {
	void (*object)(struct json_outline *outline, const struct chrome_object *object,
		       uint64_t offset);
	/* Another member of the outer object. Of a large one, @value is only the start. */
	void (*member)(struct json_outline *outline, struct span key, struct span value);
	void (*damage)(struct json_outline *outline, enum outline_damage damage, uint64_t offset);

	enum outline_state state;
	bool is_in_object;   /* the file is an object, not a bare array */
	bool has_events_key; /* `traceEvents` was met */
	uint64_t offset;     /* of the first byte of `pending` */
	struct text pending; /* what was given and could not be read yet; free it at the end */
	/* Private. */
	uint64_t skip_depth;
	bool skips_string;
};

/* Reads on through @size more bytes, making the callbacks. The last call has @is_last. */
void outline_feed(struct json_outline *outline, const char *bytes, size_t size, bool is_last);

/*
 * Whether all that was fed has been read, and an event may come next. The caller may then read
 * some events itself, and add their bytes to `offset`.
 */
static inline bool outline_is_between_events(const struct json_outline *outline)
{
	return outline->state == OUTLINE_EVENTS && !outline->pending.length;
}
