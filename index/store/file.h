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
	uint64_t pruned_size; /* when the cache was last pruned for it */
	uint32_t users, claims;
	bool has_name;
};

/* Opens the published file called @name if it was made for @identity, and finds its root record. */
struct index_file *index_file_open(const char *name, uint64_t identity, struct store_key *root);

/* Starts a file that can later be published as @name; with NULL, one that cannot. Never fails. */
struct index_file *index_file_create(const char *name);

/* Returns @file, which then takes one more index_file_close(). */
struct index_file *index_file_share(struct index_file *file);

/*
 * A file that may have a name is appended to only between these two. The first returns false if
 * another process is doing that; the second must then not be called.
 */
bool index_file_claim(struct index_file *file);
void index_file_release(struct index_file *file);

/* Whether its name is that of another file, which some process has claimed. */
bool index_file_has_rival(const struct index_file *file);

/*
 * Makes @root the file's root, and gives the file its name if it has none yet; each in one step.
 * Returns false if it is not whole in the cache folder.
 */
bool index_file_publish(struct index_file *file, uint64_t identity, struct store_key root);
bool index_file_is_published(struct index_file *file);

/* Removes the published file from the cache. It stays readable through @file. */
void index_file_discard(struct index_file *file);

/* Where it is or would be published, to be freed; NULL if nowhere. */
char *index_file_path(const struct index_file *file);
uint64_t index_file_size(struct index_file *file);
void index_file_close(struct index_file *file);
