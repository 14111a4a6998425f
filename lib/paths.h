/* Folders and paths. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define OWN_DESCRIPTORS "/proc/self/fd"

/*
 * The program's folder under the one that the environment's @variable names, or else under
 * ~/@fallback. The caller frees it. NULL if there is no home.
 */
char *user_folder(const char *variable, const char *fallback);

/* In bytes: the MiB that the environment's @variable gives, if it is a number, or else @usual. */
uint64_t size_setting(const char *variable, uint32_t usual);

/* Creates @path and its parents, private to the user. */
bool make_folders(const char *path);

/* The folder that holds @path, to be freed. */
char *folder_of(const char *path);

/* Whether both paths lead to one file or folder that exists. */
bool same_file(const char *a, const char *b);
