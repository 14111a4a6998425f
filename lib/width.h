/* How many terminal columns sanitised text takes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What cannot be shown in this locale counts as one column, for its replacement. */
uint32_t character_width(uint32_t character);

size_t text_width(const char *text, size_t length);

/* How many bytes make the first line of at most @width columns, ending after a space if it can. At
 * least one character. */
size_t text_wrap(const char *text, size_t length, size_t width);
