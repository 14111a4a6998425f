#include "lib/lru.h"

#include <string.h>

#include "lib/macros.h"

void lru_init(struct lru *lru, size_t budget)
{
	memset(lru, 0, sizeof(*lru));
	pthread_mutex_init(&lru->lock, NULL);
	lru->budget = budget;
	lru->idle.older = lru->idle.newer = &lru->idle;
}

/* The link that points at the entry with @key, or at nothing. */
static struct lru_entry **link_to(struct lru *lru, uint64_t key)
{
	struct lru_entry **link = &lru->buckets[(key * HASH_SPREAD >> 40) % LRU_BUCKETS];

	while (*link && (*link)->key != key)
		link = &(*link)->same_bucket;
	return link;
}

static void trim(struct lru *lru, size_t budget)
{
	struct lru_entry *oldest = lru->idle.newer;

	while (lru->bytes > budget && oldest != &lru->idle) {
		struct lru_entry *next = oldest->newer;

		*link_to(lru, oldest->key) = oldest->same_bucket;
		lru->bytes -= oldest->bytes;
		oldest->destroy(oldest);
		oldest = next;
	}
	lru->idle.newer = oldest;
	oldest->older = &lru->idle;
}

void lru_free(struct lru *lru)
{
	trim(lru, 0);
	pthread_mutex_destroy(&lru->lock);
}

static struct lru_entry *hold(struct lru_entry *entry)
{
	if (entry && !entry->users++) {
		entry->older->newer = entry->newer;
		entry->newer->older = entry->older;
	}
	return entry;
}

struct lru_entry *lru_find(struct lru *lru, uint64_t key)
{
	pthread_mutex_lock(&lru->lock);

	struct lru_entry *entry = hold(*link_to(lru, key));

	pthread_mutex_unlock(&lru->lock);
	return entry;
}

struct lru_entry *lru_add(struct lru *lru, struct lru_entry *entry)
{
	pthread_mutex_lock(&lru->lock);

	struct lru_entry **link = link_to(lru, entry->key);

	if (*link) {
		entry->destroy(entry);
		entry = hold(*link);
	} else {
		entry->users = 1;
		entry->same_bucket = NULL;
		*link = entry;
		lru->bytes += entry->bytes;
		trim(lru, lru->budget);
	}
	pthread_mutex_unlock(&lru->lock);
	return entry;
}

void lru_release(struct lru *lru, struct lru_entry *entry)
{
	pthread_mutex_lock(&lru->lock);
	if (!--entry->users) {
		entry->older = lru->idle.older;
		entry->newer = &lru->idle;
		entry->older->newer = entry;
		lru->idle.older = entry;
	}
	pthread_mutex_unlock(&lru->lock);
}

void lru_drop(struct lru *lru, uint64_t key)
{
	pthread_mutex_lock(&lru->lock);

	struct lru_entry **link = link_to(lru, key), *entry = *link;

	if (entry && !entry->users) {
		hold(entry);
		*link = entry->same_bucket;
		lru->bytes -= entry->bytes;
		entry->destroy(entry);
	}
	pthread_mutex_unlock(&lru->lock);
}
