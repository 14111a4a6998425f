/* The options of the formats' own tools that are spelt otherwise here, or not needed. */
#pragma once

#include "lib/error.h"

/*
 * If such a tool has the option @word, which is "-x", "--name" or "--name=value", adds to @error
 * what to use in its place. Returns @error.
 */
struct error *foreign_option_explain(struct error *error, const char *word);
