/* Turns a trace as it was sent, down a pipe or in an archive, into a path that a loader can open.
 */
#pragma once

#include "lib/pipe_copy.h"
#include "loaders/packed.h"

/* Where a trace came from, if the loader does not read it under the name that the user gave. */
struct origin {
	char *name;		/* as the user gave it */
	char *path;		/* what the loader opens */
	char *file;		/* the user's own file that holds it; NULL for a pipe */
	struct pipe_copy *pipe; /* if it came through one; else NULL */
	struct packing packing;
};

/*
 * Finds the @loader for what the user called @name. Sets @origin, or makes it NULL if @name itself
 * is to be opened. Unless it is followed, a pipe is first read to its end, and an archive unpacked,
 * while the `watcher` of
 * @options is kept informed. Only the main thread may be the first to open a pipe.
 */
struct error *origin_open(const char *name, const struct open_options *options,
			  struct origin **origin, const struct loader **loader);
void origin_close(struct origin *origin);

/*
 * Starts copying what the user called @name if it can be read only once, and stores that @pipe or
 * else NULL. If it is to be @followed, that also goes for the kernel's files, such as trace_pipe.
 */
struct error *origin_start_pipe(const char *name, bool followed, struct pipe_copy **pipe);

/* The path of what the user called @name, if that is no pipe. */
const char *origin_file(const char *name);

/* A name that opens the same trace from any folder, if there is one; else `name`. To be freed. */
char *origin_whole_name(const struct origin *origin);

/* What tells this trace from others in later runs, to be freed. NULL for a pipe that is open. */
char *origin_key(const struct origin *origin);
