/* What reading a pipe and unpacking an archive have in common: progress, a limit, and failures. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/error.h"

/* A watcher is called at least this often, unless the disk itself keeps the program waiting. */
#define COPY_WATCH_MILLISECONDS 20

enum copy_stage {
	COPY_READING,	/* a pipe, whose size is unknown */
	COPY_WAITING,	/* for another process that is unpacking the same archive */
	COPY_UNPACKING, /* the only stage with a `percent` */
};

struct copy_status {
	enum copy_stage stage;
	const char *name; /* as the user gave it */
	uint64_t bytes;	  /* written so far */
	uint32_t percent;
};

/* Shows @status, if it is time to. Returns false to have the work given up. */
typedef bool copy_watcher(const struct copy_status *status);

/* "unpacking 41%, 1.2 GiB", translated, to be freed. */
char *copy_caption(const struct copy_status *status);

/* The most bytes that one pipe or archive may yield: TRACENAV_UNPACK_MIB, or LIMIT_UNPACKED_MIB. */
uint64_t copy_limit(void);

/* Writes all @size bytes at @offset. On failure it sets errno. */
bool copy_write(int descriptor, const void *bytes, size_t size, uint64_t offset);

/* The errors for a copy of @name that passed the limit, was given up, or failed with @cause. */
struct error *copy_too_large(const char *name);
struct error *copy_cancelled(const char *name);
struct error *copy_failed(const char *name, int cause);
