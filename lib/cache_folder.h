/*
 * The folder that holds indexes and unpacked archives, and its budget. Only entries with the
 * program's own names are ever counted or removed. One that any process is using stays.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* $XDG_CACHE_HOME/tracenav or ~/.cache/tracenav, to be freed; NULL if neither is set. */
char *cache_folder_path(void);

/* Marks an open file of the cache as in use, until @descriptor is closed. */
void cache_file_hold(int descriptor);

/*
 * An unpacked archive is a folder HASH.unpacked, which holds these two. The state file is empty
 * until the files are whole, and then starts with their size, as a uint64_t. Its modification time
 * is that of their last use, and its users hold locks on it.
 */
#define UNPACKED_SUFFIX ".unpacked"
#define UNPACKED_FILES "files"
#define UNPACKED_STATE "state"

/* Each is a lock on one byte of a file, and lasts until its descriptor is closed. */
enum cache_lock {
	CACHE_LOCK_USE,	   /* shared */
	CACHE_LOCK_REMOVE, /* excludes all use */
	CACHE_LOCK_FILL,   /* excludes only itself */
	CACHE_UNLOCK_FILL,
};

/* Never waits. On failure it sets errno, to EAGAIN if another has the lock. */
bool cache_lock(int descriptor, enum cache_lock lock);

/* Removes the least recently used entries, but never @keep, until the rest fit the budget. */
void cache_folder_prune(const char *folder, const char *keep);

struct cache_cleaning {
	uint64_t removed_bytes, used_bytes;
	uint32_t removed, in_use;
	int failure; /* the first errno, if something could not be removed */
};

/* Removes every entry that is not in use. */
struct cache_cleaning cache_folder_clean(const char *folder);
