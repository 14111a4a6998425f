/* A look at the events around a time that the index has not reached, by bisecting the streams. */
#pragma once

#include "index/decode/pass.h"

/* Zero is an empty one. Its ordinals and depths count from its own start, and so mean nothing. */
struct preview {
	struct slice slice;
	size_t at;	       /* the first event at or after the time, or else the last */
	bool at_start, at_end; /* of the trace */
};

/*
 * Returns false if the streams cannot be bisected. @start is the time of the trace's first event.
 */
bool preview_load(struct preview *preview, const struct trace_set *set, int64_t start,
		  int64_t time);
