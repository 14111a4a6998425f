/* A packed value on one line. */
#pragma once

#include "lib/text.h"
#include "loaders/value.h"

/*
 * Appends what a value_packer made, as JSON or as sanitised text for people. An integer that has a
 * label is given by that.
 */
void packed_value_text(const void *packed, size_t size, bool as_json, struct text *out);

/* The same text for people, of a @value that is neither a struct nor an array. */
void scalar_value_text(const struct value *value, struct text *out);
