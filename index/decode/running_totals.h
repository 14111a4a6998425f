/*
 * What the first pass has added up so far and no summary holds: the report, and the time that each
 * open call has spent in its children.
 */
#pragma once

#include "index/decode/name_totals.h"

/* Appends three tables, each a count of rows that have an id and sized bytes. */
void running_totals_save(const struct reporter *reporter, const struct trace_state *state,
			 struct text *out);

/*
 * Reads them into a new @reporter, and into a @state that stands where the saved one did. Returns
 * false if they do not fit.
 */
bool running_totals_load(struct reporter *reporter, struct trace_state *state, struct reader *in);
