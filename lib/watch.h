/* Tells when files are written, made, moved or removed, through inotify. For one thread at a time.
 */
#pragma once

#include <stdint.h>

#include "lib/error.h"
#include "lib/map.h"
#include "lib/memory.h"

struct watched_name {
	int folder; /* inotify's number for it */
	char *name;
};

/* Set `descriptor` to -1; zero is right for the rest. */
struct watch {
	int descriptor; /* can be read once something may have changed; -1 until a path is added */
	ARRAY(struct watched_name) names;
	struct map whole; /* the numbers of those in which every change counts */
};

/*
 * Watches the file at @path, or the folder and all below it that are not hidden, and also for
 * another to take its name. Call it again after each change, so that new folders are added. It is
 * no error if nothing is there.
 */
struct error *watch_add(struct watch *watch, const char *path);

/* Never waits. Returns whether something has changed since the last call. */
bool watch_take(struct watch *watch);

void watch_free(struct watch *watch);
