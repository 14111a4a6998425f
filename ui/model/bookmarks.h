/* The bookmarks of one set of traces, kept in the user's state folder. */
#pragma once

#include "loaders/trace_set.h"

struct bookmark {
	uint64_t number;
	int64_t time; /* finds the place again if the trace has changed, and with it the numbers */
	char *label;
};

/* Zero is an empty one. */
struct bookmarks {
	char *path;		      /* NULL if there is nowhere to keep them */
	ARRAY(struct bookmark) marks; /* by time, then number */
};

/* Reads those of @set into the zeroed @bookmarks, which are usable even after an error. */
struct error *bookmarks_open(struct bookmarks *bookmarks, const struct trace_set *set);
void bookmarks_free(struct bookmarks *bookmarks);

/* Adds those of @old, the same traces' earlier, if it had no file to keep them in. */
void bookmarks_carry_over(struct bookmarks *bookmarks, const struct bookmarks *old);

/* The one on the event of this @number and @time, or NULL. Valid until the next change. */
const struct bookmark *bookmarks_find(const struct bookmarks *bookmarks, uint64_t number,
				      int64_t time);

/*
 * Sets a bookmark or, with a NULL @label, removes it. The file is read again first, so that what
 * another instance has added is kept. After an error the change holds until the program ends.
 */
struct error *bookmarks_change(struct bookmarks *bookmarks, uint64_t number, int64_t time,
			       const char *label);
