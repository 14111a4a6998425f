/*
 * A new file that gets its name only once it is whole. Where the file system allows, it has no name
 * at all until then, so that even a killed program leaves nothing behind.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Where it does not, a killed program leaves a file whose name starts with this. */
#define DRAFT_PREFIX ".tracenav-"

#define MODE_PRIVATE 0600
#define MODE_SHARED 0666 /* less the umask */

struct draft {
	int descriptor;	 /* open for reading and writing, or -1 */
	char *temporary; /* private: its path, while it has a temporary one */
};

/* Makes an empty file in @folder. On failure it sets errno, and @draft is closed. */
bool draft_create(struct draft *draft, const char *folder, mode_t mode);

/* Makes it @path, in the same folder, in one step. It stays open. On failure it sets errno. */
bool draft_publish(struct draft *draft, const char *path);

/* Removes its temporary name, if it has one, so it must not be published. It stays open. */
void draft_disown(struct draft *draft);

/* Closes it, unless it is closed, and removes it unless it was published. */
void draft_close(struct draft *draft);

/*
 * Opens a new file that will never have a name, in the cache folder or else in $TMPDIR. Returns -1
 * with errno set if it fails.
 */
int create_scratch_file(void);
