/* Standard output and standard error of the commands. */
#pragma once

#include "lib/error.h"
#include "lib/text.h"

/*
 * Writes @text to standard output and empties it. A closed pipe ends the program at once and
 * silently; any other failure is fatal.
 */
void output_write(struct text *text);

/* Prints "tracenav: " and the message on standard error, and frees @error. */
void output_error(struct error *error);

/* The same for a @note that is no error, which it frees. It may be NULL. */
void output_note(char *note);

/* Flushes what went through stdio, and fails as output_write() does. */
void output_flush(void);
