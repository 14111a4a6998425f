/*
 * The text of a dump under cuts. Calls are printed as if the trace held only those that are kept:
 * at their depths among those, and on one line where the layout has that for a call with no
 * children.
 */
#pragma once

#include "index/select/scan.h"

/*
 * An entry at the end of one piece may share a line with an exit at the start of another, so such
 * events are printed in order, through this. Set `reader.index`; zero is right for the rest.
 */
struct cut_seam {
	struct event_reader reader;
	struct text held; /* the entry as it reads alone; empty if none is held */
	uint64_t ordinal;
	uint32_t task;
	uint16_t depth;
};

/* Prints the rest of @piece from `next` on, until its end or until its text is PRINT_BYTES long. */
void cut_piece_format(const struct trace_set *set, struct piece *piece);

/* Appends to @out what goes before the text of @piece, which must have a match and its events. */
void cut_seam_join(struct cut_seam *seam, const struct piece *piece, struct text *out);

/* Appends to @out what is still held, and frees @seam. */
void cut_seam_finish(struct cut_seam *seam, struct text *out);
