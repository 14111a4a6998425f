#include "loaders/apitrace/labels.h"

#include <xxhash.h>

void labels_init(struct labels *labels, struct catalog *catalog)
{
	*labels = (struct labels){ .catalog = catalog };
	pthread_mutex_init(&labels->lock, NULL);
}

void labels_free(struct labels *labels)
{
	map_free(&labels->admitted);
	pthread_mutex_destroy(&labels->lock);
}

static bool admit(struct labels *labels, uint64_t hash)
{
	pthread_mutex_lock(&labels->lock);
	if (labels->admitted.count < LIMIT_APITRACE_LABELS)
		map_set(&labels->admitted, hash, true);

	const bool admitted = map_get(&labels->admitted, hash);

	pthread_mutex_unlock(&labels->lock);
	return admitted;
}

uint32_t labels_name(struct labels *labels, struct label_cache *cache, const char *bytes,
		     size_t size)
{
	const size_t length = size ? strnlen(bytes, MIN(size, LIMIT_APITRACE_LABEL_BYTES)) : 0;

	if (!length)
		return 0;

	const uint64_t hash = XXH3_64bits(bytes, length);
	const size_t slot = hash % LABEL_CACHE_SLOTS;

	if (cache->slots[slot].hash != hash) {
		cache->slots[slot].hash = hash;
		cache->slots[slot].name =
			admit(labels, hash) ? catalog_add_name(labels->catalog, bytes, length) : 0;
	}
	return cache->slots[slot].name;
}

void labels_save(struct labels *labels, struct text *out)
{
	const struct map *admitted = &labels->admitted;

	pthread_mutex_lock(&labels->lock);

	/* Below the limit every label will be admitted again, in whatever order they come. */
	const bool full = admitted->count == LIMIT_APITRACE_LABELS;

	text_varint(out, full ? admitted->count : 0);
	for (size_t i = 0; full && i < admitted->capacity; i++) {
		if (admitted->slots[i].value)
			text_varint(out, admitted->slots[i].key);
	}
	pthread_mutex_unlock(&labels->lock);
}

bool labels_load(struct labels *labels, struct reader *saved)
{
	for (uint64_t count = reader_varint(saved); count && !saved->failed; count--) {
		const uint64_t hash = reader_varint(saved);

		if (!saved->failed)
			admit(labels, hash);
	}
	return !saved->failed;
}
