/* The names of the fields that a trace's events have: for completion, and to catch misspellings. */
#pragma once

#include "index/select/expression.h"

/* Zero is an empty one. Paths such as "pDesc.Width", and the labels that values have. */
struct vocabulary {
	ARRAY(char *) fields;
	ARRAY(char *) labels;
	struct map known;
};

/* Learns from one event of each name, decoding at most @most_slices to find them. */
void vocabulary_gather(struct vocabulary *vocabulary, struct index *index, uint32_t most_slices);
void vocabulary_free(struct vocabulary *vocabulary);

/* After a scan: an error with "did you mean" if @expression names a field that no event has. */
struct error *vocabulary_check(const struct vocabulary *vocabulary,
			       const struct expression *expression);
