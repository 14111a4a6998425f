/* The answer of `why` as JSON. */
#pragma once

#include "index/analysis/why/why.h"

/*
 * Prints an object for each place, or else one for the call or stretch. Its path is walked anew and
 * handed over in pieces, since it may be of any length. @write takes the output, and empties @text.
 */
void why_print_json(const struct why_answer *answer, void (*write)(struct text *text));
