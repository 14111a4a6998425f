/* The folder that holds index files. */
#pragma once

#include <stdint.h>

/* $XDG_CACHE_HOME/tracenav or ~/.cache/tracenav, to be freed; NULL if neither is set. */
char *cache_folder_path(void);

/* Removes the least recently used indexes, but never @keep, until the rest fit the budget. */
void cache_folder_prune(const char *folder, const char *keep);
