/* The `key=value` words in the text of a marker or a printk, as fields. */
#pragma once

#include "loaders/trace_set.h"

/*
 * Gives @sink each such word in the strings of @event. A value that is a decimal or a "0x" number
 * is given as a number, and one in double quotes may hold spaces.
 */
void marker_words(const struct trace_set *set, const struct event *event, struct field_sink *sink);
