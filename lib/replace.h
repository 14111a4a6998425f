/*
 * Writes a file so that it appears whole or not at all: the bytes go beside the target, which is
 * replaced at the end. A device or a pipe cannot be replaced, and is written directly.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/draft.h"
#include "lib/error.h"

enum replacement_flags {
	REPLACEMENT_PRIVATE =
		1 << 0, /* a new file is for its owner alone; an old one keeps its mode */
	REPLACEMENT_QUICK = 1 << 1, /* never wait for the disk, which can take seconds */
};

/* All private. */
struct replacement {
	const char *path;
	char *target; /* what `path` leads to; NULL if it is written directly */
	struct draft draft;
	const atomic_bool *cancelled;
	uint32_t flags;
	int failure; /* the errno of the first step that failed */
	bool existed;
};

/*
 * @path must outlast @file. A wait for a pipe ends once @cancelled, which may be NULL, is set.
 * Unless this fails, end with replacement_commit() or replacement_abandon().
 */
struct error *replacement_open(struct replacement *file, const char *path, uint32_t flags,
			       const atomic_bool *cancelled);

/* Returns false if there is no point in going on; replacement_commit() then says why. */
bool replacement_write(struct replacement *file, const void *bytes, size_t size);

/* Puts the new file in place or, on failure, leaves the old one. A closed pipe is no failure. */
struct error *replacement_commit(struct replacement *file);

/* Leaves the old file as it was. */
void replacement_abandon(struct replacement *file);
