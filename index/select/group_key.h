/*
 * Values as the bytes of a key. Equal values have equal bytes, whatever type the trace gave them,
 * and memcmp() orders keys as their values: numbers first, then text. Several can be concatenated.
 */
#pragma once

#include "lib/reader.h"
#include "lib/text.h"
#include "loaders/value.h"

/*
 * Appends the label of @value if it has one and @by_label is set, or else the value. Text longer
 * than LIMIT_KEY_BYTES is cut, and ends in a hash of the whole.
 */
void group_key_add(struct text *key, const struct value *value, bool by_label);

/* Steps over one value of @key and returns it. The bytes of a string are put in @room. */
struct value group_key_take(struct reader *key, struct text *room);
