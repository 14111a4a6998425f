/* The user's folders. */
#pragma once

#include <stdbool.h>

/*
 * The program's folder under the one that the environment's @variable names, or else under
 * ~/@fallback. The caller frees it. NULL if there is no home.
 */
char *user_folder(const char *variable, const char *fallback);

/* Creates @path and its parents, private to the user. */
bool make_folders(const char *path);
