/* Finds the trace in an archive or a compressed file that no loader reads as it is. */
#pragma once

#include "lib/unpacked.h"
#include "loaders/loader.h"

/* The archives that were unpacked to reach a trace, outermost first. Zero is none. */
struct packing {
	struct packing_layer {
		struct unpacked files;
		char *name; /* of the archive, for messages */
	} layers[LIMIT_ARCHIVE_NESTING];
	uint32_t count;
	char *file;   /* the outermost, as a path */
	char *member; /* the trace's path through the archives, if it has a name there; or NULL */
};

/*
 * Does the work of identify_format(), and unpacks what stands in the way. @path, which the user
 * calls @name, may go on inside an archive, as in "runs.zip/second". It is replaced by what the
 * loader is to open. @content is that of unpacked_open(). Close @packing even after a failure.
 */
struct error *packing_open(struct packing *packing, char **path, const char *name,
			   const uint64_t *content, copy_watcher *watcher,
			   const struct loader **loader);
void packing_close(struct packing *packing);

/* For a file that is still arriving: identify_format(), and an error if it would need unpacking. */
struct error *packing_put_off(const char *path, const struct loader **loader);

/* Reports the archives' damage, and what was left out of them. */
void packing_report(const struct packing *packing, struct catalog *catalog);

/* Adds to @error, which may be NULL, any such trouble as its likely cause. Returns the result. */
struct error *packing_explain(const struct packing *packing, struct error *error);
