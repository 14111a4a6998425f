/* The names of the fields that a trace's events have: for completion, and to catch misspellings. */
#pragma once

#include "index/select/expression.h"

/* Zero is an empty one. Paths such as "pDesc.Width", and the labels that values have. */
struct field_names {
	ARRAY(char *) fields;
	ARRAY(char *) labels;
	struct map known;
};

/* Learns from a few events of each name, decoding at most @most_slices to find them. */
void field_names_gather(struct field_names *field_names, struct index *index, uint32_t most_slices);
void field_names_free(struct field_names *field_names);

/* Whether it has learned the field @path, which has no indexes. */
bool field_names_has(const struct field_names *field_names, const char *path);

/* The field or built-in word that is most like @typed. */
const char *field_names_nearest(const struct field_names *field_names, const char *typed);

/* Finds what a word may be a misspelling of. Set `typed`; zero is right for the rest. */
struct spelling {
	const char *typed;
	const char *best; /* NULL while nothing is close */
	size_t gap;
};

/* Makes @known the best if it is close, and closer than the best so far. It is not copied. */
void spelling_consider(struct spelling *spelling, const char *known);
