/*
 * Makes files with untrusted names below one folder. Only regular files and folders are ever made,
 * never a symbolic link, so no path into that folder can lead out of it, for writing or reading.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Set `root` to the descriptor of an empty folder. */
struct confined {
	int root;
	uint64_t folders; /* how many have been made */
};

/*
 * Returns @name as a path from the root, with no "." or "..", to be freed. A leading slash is
 * dropped, as tar does. NULL if it has a "..", or is deeper than LIMIT_ARCHIVE_DEPTH.
 */
char *confined_path(const char *name);

/* The same for the @target of a symbolic link at @path. NULL if that lies outside. */
char *confined_link_target(const char *path, const char *target);

/*
 * These take paths from the two above. They make the folders on the way, replace a file that is
 * there, and set errno if they fail.
 */

/* Returns the descriptor of a new file, for writing, or -1. */
int confined_create(struct confined *tree, const char *path);
bool confined_make_folder(struct confined *tree, const char *path);
/* Gives the regular file at @target the second name @path. ENOENT if there is no such file. */
bool confined_link(struct confined *tree, const char *path, const char *target);
