/* What the prompt's editing shares with its drawing. */
#pragma once

#include "ui/widgets/prompt.h"

/* The byte of the line at which the character after, or @backward before, the one at @at starts. */
size_t prompt_step(const struct prompt *prompt, size_t at, bool backward);

/* Whether the example of this @number is listed. None is beside an error or a recalled line. */
bool prompt_lists_example(const struct prompt *prompt, size_t number);
