/*
 * An archive's files in the cache, unpacked by the first process that needs them. Others wait for
 * it, and if it is killed the next one starts afresh. cache_folder.h has the layout.
 */
#pragma once

#include "lib/extract.h"

struct unpacked {
	char *folder; /* that holds the files */
	struct extract_report report;
	int state; /* private: its lock keeps the files in the cache */
};

/*
 * Finds or makes the files of the archive at @path, which messages call @name. @content is a hash
 * of all its bytes if the file itself will not outlast the process; else NULL. @watcher may be
 * NULL.
 */
struct error *unpacked_open(struct unpacked *unpacked, const char *path, const char *name,
			    const uint64_t *content, copy_watcher *watcher);

/* Only after success. The files stay in the cache, which may now remove them. */
void unpacked_close(struct unpacked *unpacked);
