/* The index file: checksummed records that are appended while others are read. Thread-safe. */
#pragma once

#include "lib/draft.h"
#include "loaders/loader.h"

#define FILE_SEGMENTS 2

struct index_file {
	struct store store;
	/* The rest is private. */
	pthread_mutex_t lock;
	char *folder, *name;
	/* When a disk fills up, later records go to the next place: the cache, then TMPDIR. */
	struct {
		struct draft draft;
		uint64_t start;
	} segments[FILE_SEGMENTS];
	uint32_t segment;
	struct text overflow; /* the last records, once both are full */
	uint64_t size;
};

/* Opens the published file called @name if it was made for @identity, and finds its root record. */
struct index_file *index_file_open(const char *name, uint64_t identity, struct store_key *root);

/* Starts a file that can later be published as @name; with NULL, one that cannot. Never fails. */
struct index_file *index_file_create(const char *name);

/* Gives the file its name, atomically. Returns false if it is not whole in the cache folder. */
bool index_file_publish(struct index_file *file, uint64_t identity, struct store_key root);

/* Removes the published file from the cache. It stays readable through @file. */
void index_file_discard(struct index_file *file);

/* Where it is or would be published, to be freed; NULL if nowhere. */
char *index_file_path(const struct index_file *file);
uint64_t index_file_size(struct index_file *file);
void index_file_close(struct index_file *file);
