/* The rows under one caller in an outline, and how the short ones are joined into runs. */
#pragma once

#include "index/analysis/call_outline.h"

/* What has one row under a caller: a call, another event, a loop with its outliers, or a run. */
struct outline_part {
	struct call_run run;
	struct loop loop; /* if `calls` is not 0 */
	uint64_t joined;  /* how many parts it was made of */
	bool stays;	  /* it is never joined with another */
	bool has_inside;  /* it is one call, with events in it */
};

struct outline_parts {
	struct outline_part *items;
	size_t count, capacity;
};

/* Appends @part. The list stays short: when it is full, its short parts are joined. */
void outline_parts_add(struct outline_parts *parts, const struct outline_part *part);

/* Joins neighbours that are runs already, or take no more than @longest. */
void outline_parts_join(struct outline_parts *parts, int64_t longest);

/* Keeps the longest part out of the runs, unless it is short too. */
void outline_parts_keep_longest(struct outline_parts *parts);

/*
 * Joins the shortest parts until they take no more than @lines, or none is left to join. If some
 * are not short, all the short ones go at once.
 */
void outline_parts_fit(struct outline_parts *parts, int32_t lines);

/* Their time, and the lines that they take. */
int64_t outline_parts_total(const struct outline_parts *parts);
int32_t outline_parts_lines(const struct outline_parts *parts);
