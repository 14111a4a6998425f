/* Navigating the call tree that cuts leave. */
#pragma once

#include "index/select/scan.h"

/*
 * As find_longest_child(), among the children that the call has once @cuts are applied. Returns
 * ORDINAL_NONE if it has none or is cut itself, or if @job is cancelled.
 */
uint64_t find_longest_kept_child(struct event_reader *reader, struct cuts *cuts, uint64_t ordinal,
				 struct job *job);

/* As find_parent() and find_sibling(), in the same tree and with the same failures. */
uint64_t find_kept_parent(struct event_reader *reader, struct cuts *cuts, uint64_t ordinal,
			  struct job *job);
uint64_t find_kept_sibling(struct event_reader *reader, struct cuts *cuts, uint64_t ordinal,
			   bool backward, struct job *job);
