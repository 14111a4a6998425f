/*
 * The traced machine's files, as found on this one. Every path that is looked at is noted, so that
 * a stored answer can be dropped once a file that it rested on has changed, appeared or gone.
 */
#pragma once

#include "lib/input.h"
#include "lib/map.h"
#include "lib/reader.h"
#include "lib/text.h"

struct sysroot_look {
	char *path;
	uint64_t stamp; /* of the file's identity, size and times; 0 if there was none */
};

/* Set the first two; zero is right for the rest. Not thread-safe. */
struct sysroot {
	const char *folder;    /* "" for this machine's own root */
	struct inputs *inputs; /* lends descriptors when they run out */
	ARRAY(struct sysroot_look) looks;
	struct map seen; /* by the hash of a path */
};

/* Opens the regular file that the traced machine had at @path, or returns -1. */
int sysroot_open(struct sysroot *root, const char *path);

/* Appends the paths that were looked at, and how each was. */
void sysroot_save(const struct sysroot *root, struct text *out);

/*
 * Reads that back, so that it is saved again. Returns false if it makes no sense, or if any of the
 * files is no longer so.
 */
bool sysroot_is_unchanged(struct sysroot *root, struct reader *saved);

/* Forgets the paths. @root can be used again. */
void sysroot_clear(struct sysroot *root);
