/*
 * Tells which events of a growing trace have not been taken yet, from one edition to the next. A
 * late event takes its place in the middle of the merged order, so they are counted by stream.
 */
#pragma once

#include "index/store/index.h"

struct stream_arrivals {
	uint64_t name;
	uint64_t taken;	    /* how many of its first events have been */
	int64_t first_time; /* tells if the stream has been replaced, or has lost its start */
};

/* Zero is right to start with. */
struct arrivals {
	struct index *index;
	ARRAY(struct stream_arrivals) streams; /* by number, and then those that have gone */
	uint64_t taken;			       /* of the events of `index` */
	bool has_taken;			       /* any, also of earlier editions */
	int64_t reach;			       /* the greatest time taken, if `has_taken` */
	struct text sample; /* of the files of a trace with no clock: see input_growth.h */
	/* Since arrivals_move(): */
	uint64_t passed;    /* events that were not taken, and can no longer be told from those that
			       were */
	bool has_restarted; /* the trace is another one, of which nothing has been taken */
};

/* Turns to the complete @index of a later edition, which must outlast that use. */
void arrivals_move(struct arrivals *arrivals, struct index *index);

/* An ordinal before which all events have been taken; the number of events if all have. */
uint64_t arrivals_start(const struct arrivals *arrivals);

/*
 * Clears the bytes in @selected, one for each event of slice @number, of those that have been
 * taken. It may run on several threads at once.
 */
void arrivals_narrow(const struct arrivals *arrivals, uint64_t number, uint8_t *selected);

/* Takes all events from arrivals_start() up to the ordinal @to. */
void arrivals_take(struct arrivals *arrivals, uint64_t to);

void arrivals_free(struct arrivals *arrivals);
