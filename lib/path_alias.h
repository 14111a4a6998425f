/*
 * Lets messages speak of the path that the user gave, while the program reads a copy of it. There
 * is one table for the process, which sanitize_vformat() applies to every message. Thread-safe.
 */
#pragma once

#include <stdbool.h>

/*
 * From now on messages say @shown for @path. With @is_folder the same goes for the start of the
 * paths below it. Where several aliases fit, the one that was added last is taken.
 */
void path_alias_add(const char *path, const char *shown, bool is_folder);

/* Returns @message with the aliases applied, to be freed; or NULL if none applies. */
char *path_alias_apply(const char *message);
