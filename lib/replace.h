/*
 * Writes a file so that it appears whole or not at all: the bytes go beside the target, which is
 * replaced at the end. A device or a pipe cannot be replaced, and is written directly.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "lib/error.h"

/* All private. */
struct replacement {
	const char *path;
	char *target;	 /* what `path` leads to; NULL if it is written directly */
	char *temporary; /* NULL while the new file has no name */
	const atomic_bool *cancelled;
	int descriptor;
	int failure; /* the errno of the first step that failed */
	bool existed;
};

/*
 * @path must outlast @file. A wait for a pipe ends once @cancelled, which may be NULL, is set.
 * Unless this fails, end with replacement_commit() or replacement_abandon().
 */
struct error *replacement_open(struct replacement *file, const char *path,
			       const atomic_bool *cancelled);

/* Returns false if there is no point in going on; replacement_commit() then says why. */
bool replacement_write(struct replacement *file, const void *bytes, size_t size);

/* Puts the new file in place or, on failure, leaves the old one. A closed pipe is no failure. */
struct error *replacement_commit(struct replacement *file);

/* Leaves the old file as it was. */
void replacement_abandon(struct replacement *file);

/* The folder that holds @path, to be freed. */
char *folder_of(const char *path);
