/*
 * The files of a trace. Each is a snapshot: it ends where it ended when it was added. Only regular
 * files are ever opened, read-only, and descriptors are recycled, so any number can be in use.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/block.h"
#include "lib/error.h"

struct input {
	char *path;
	uint64_t size;
	uint64_t device, inode;
	int64_t modified, changed; /* in Unix nanoseconds */
	/* The rest is private. */
	struct inputs *owner;
	int descriptor;
	uint32_t readers;
};

struct inputs {
	pthread_mutex_t lock;
	ARRAY(struct input *) files;
	ARRAY(struct input *) open; /* those that keep a descriptor */
	size_t most_open;	    /* by all sets together */
	size_t overflows;
	atomic_bool failed;
};

void inputs_init(struct inputs *inputs);
void inputs_free(struct inputs *inputs);

/* Adds the regular file at @path without opening it. @inputs owns the result. Thread-safe. */
struct error *inputs_add(struct inputs *inputs, const char *path, struct input **input);

/*
 * Grows the process's table of descriptors for the files added so far. Once there are threads, each
 * doubling of that table stalls them for ten milliseconds or more.
 */
void inputs_make_room(struct inputs *inputs);

/* A hash of the identity, size and times of one file, and of every file added so far. */
uint64_t input_stamp(const struct input *input);
uint64_t inputs_fingerprint(struct inputs *inputs);

/* The total size, and the latest change time in Unix nanoseconds. */
uint64_t inputs_size(struct inputs *inputs);
int64_t inputs_last_change(struct inputs *inputs);

/* Whether any file on disk is neither the one that was added, nor that one grown longer. */
bool inputs_changed(struct inputs *inputs);

/*
 * Whether the system has refused a read, as for want of descriptors or permission, or with an I/O
 * error. The next run may fare better, so nothing that was concluded in this one should be kept.
 */
bool inputs_failed(const struct inputs *inputs);

/*
 * Opens a regular file that is not one of the trace's, such as a traced program, for reading. If
 * descriptors have run out it takes one from the trace's files. Returns -1 with errno set if it
 * fails; if the file is there, that counts for inputs_failed(). Thread-safe.
 */
int inputs_open_other(struct inputs *inputs, const char *path);

/*
 * Reads up to @size bytes at @offset and returns how many there were. Thread-safe. After a short
 * read errno says why, and is 0 if the file ends there.
 */
size_t input_read(struct input *input, uint64_t offset, void *into, size_t size);

/* The same into a new block, whose size says how many bytes there were. */
struct block *input_read_block(struct input *input, uint64_t offset, size_t size);

/* Reads a whole file of at most LIMIT_METADATA_BYTES. A NUL follows its last byte. */
struct error *input_read_all(struct input *input, struct block **block);
