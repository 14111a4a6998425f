/* The names of the fields that a trace's events have: for completion, and to catch misspellings. */
#pragma once

#include "index/select/expression.h"

/* Zero is an empty one. Paths such as "pDesc.Width", and the labels that values have. */
struct field_names {
	ARRAY(char *) fields;
	ARRAY(char *) labels;
	struct map known;
};

/* Learns from one event of each name, decoding at most @most_slices to find them. */
void field_names_gather(struct field_names *field_names, struct index *index, uint32_t most_slices);
void field_names_free(struct field_names *field_names);

/* After a scan: an error with "did you mean" if @expression names a field that no event has. */
struct error *field_names_check(const struct field_names *field_names,
				const struct expression *expression);
