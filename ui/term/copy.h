/* Putting text on the user's clipboard. */
#pragma once

#include <stddef.h>

#include "lib/error.h"

/*
 * Asks the terminal to copy @text (OSC 52), which also works over SSH. Where the terminal is known
 * to ignore that, it runs the program that does the job there, and fails if that does.
 */
struct error *terminal_copy(const char *text, size_t length);
