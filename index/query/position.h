/* Positions as users write them, and the events that they name. */
#pragma once

#include "index/query/event_reader.h"
#include "lib/quantity.h"

enum position_kind {
	POSITION_TIME,
	POSITION_SINCE_START,
	POSITION_OFFSET,      /* from an origin; with none, from the start or back from the end */
	POSITION_TIME_OF_DAY, /* nanoseconds since the local midnight */
	POSITION_SHARE,
	POSITION_NUMBER,
	POSITION_FRAME,
};

struct position {
	enum position_kind kind;
	int64_t value;
	bool backward;	      /* an offset with a minus */
	bool may_be_time;     /* it is also how a time before 0 is shown: -0.016000000 */
	struct decimal share; /* of 1 */
};

/* With a NULL @set, checks only the form. The error has a column. */
struct error *position_parse(const char *text, const struct trace_set *set,
			     struct position *position);

/* The times that a position may count from. Each is TIME_NONE if it is not known. */
struct landmarks {
	int64_t start, end, origin;
};

/* Returns false for a number or a frame, or if it needs a landmark that is not known. */
bool position_time(const struct trace_set *set, const struct position *position,
		   const struct landmarks *landmarks, int64_t *time);

enum landing {
	LANDING_PENDING, /* more must be indexed first */
	LANDING_INSIDE,
	LANDING_BEFORE, /* the trace's start */
	LANDING_AFTER,	/* its end; the ordinal is the number of events */
};

/* Finds the first event at or after @position or, if @past, the first after all that it names. */
enum landing position_find(struct event_reader *reader, const struct position *position,
			   int64_t origin, bool past, uint64_t *ordinal);

/* Appends the local date and time of @time. The set must know its offset from the epoch. */
void wall_clock_text(const struct trace_set *set, int64_t time, bool with_date, struct text *out);
