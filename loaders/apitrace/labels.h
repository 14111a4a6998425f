/*
 * The labels of debug groups, as names in the catalog. Some programs put a counter in each, so only
 * the first LIMIT_APITRACE_LABELS distinct ones count. Every reader has been preceded by one that
 * met all earlier labels, so which those are does not depend on the order of reading.
 */
#pragma once

#include "loaders/catalog.h"

#define LABEL_CACHE_SLOTS 256

/* Thread-safe. */
struct labels {
	struct catalog *catalog;
	pthread_mutex_t lock;
	struct map admitted; /* hashes of labels */
};

/* Spares one reader the locks. Zero is an empty one. */
struct label_cache {
	struct {
		uint64_t hash;
		uint32_t name;
	} slots[LABEL_CACHE_SLOTS];
};

void labels_init(struct labels *labels, struct catalog *catalog);
void labels_free(struct labels *labels);

/* Returns the name for the label in these raw bytes; 0 if it is empty or one too many. */
uint32_t labels_name(struct labels *labels, struct label_cache *cache, const char *bytes,
		     size_t size);

/* For the index. Loading returns false if the bytes are damaged. */
void labels_save(struct labels *labels, struct text *out);
bool labels_load(struct labels *labels, struct reader *saved);
