/* A packed value on one line. */
#pragma once

#include "lib/text.h"

/*
 * Appends what a value_packer made, as JSON or as sanitised text for people. An integer that has a
 * label is given by that.
 */
void packed_value_text(const void *packed, size_t size, bool as_json, struct text *out);
