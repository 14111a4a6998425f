/* The values of the built-in words. Only field.c uses this. */
#pragma once

#include "index/select/field.h"

/*
 * Stores what the word @kind is in the row of @source, or returns false if the row has no such
 * thing. Text lasts until @source is asked about another row.
 */
bool builtin_value(enum field_kind kind, const struct trace_set *set, struct field_source *source,
		   struct value *value);

/* Frees a source's cache of where functions are defined. Takes NULL. */
void definitions_free(struct definition *definitions);
