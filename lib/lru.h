/* A cache with a budget in bytes, which drops the least recently used entry first. Thread-safe. */
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#define LRU_BUCKETS 4096

/* Embed it in what is cached, and set the first three members. */
struct lru_entry {
	uint64_t key;
	size_t bytes;
	void (*destroy)(struct lru_entry *entry);
	struct lru_entry *older, *newer, *same_bucket;
	uint32_t users;
};

struct lru {
	pthread_mutex_t lock;
	size_t bytes, budget;
	struct lru_entry idle; /* the ring of entries that nobody uses; only these are dropped */
	struct lru_entry *buckets[LRU_BUCKETS];
};

void lru_init(struct lru *lru, size_t budget);

/* Every entry must have been released. */
void lru_free(struct lru *lru);

/* The entry with @key, held until lru_release(); or NULL. */
struct lru_entry *lru_find(struct lru *lru, uint64_t key);

/* Adds @entry and holds it. If its key is there already, destroys it and returns the other. */
struct lru_entry *lru_add(struct lru *lru, struct lru_entry *entry);

void lru_release(struct lru *lru, struct lru_entry *entry);

/* Drops the entry with @key now, if there is one that nobody uses. */
void lru_drop(struct lru *lru, uint64_t key);
