/* The text of --help, from the tables of commands, options, examples and loaders. */
#pragma once

#include "index/request/commands.h"
#include "lib/text.h"

/*
 * Appends the usage, options and examples of @command, in lines of at most 80 columns. The
 * browser's help is the program's, so it also lists the other commands and the formats.
 */
void help_append(const struct command *command, struct text *out);
