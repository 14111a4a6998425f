/* The events that were recorded: their layouts, ids and names. */
#pragma once

#include "loaders/perf/perf.h"

/*
 * Adds the perf_event_attr in @bytes, whose records carry one of the @ids. Returns false if that
 * passes LIMIT_PERF_EVENTS or LIMIT_PERF_IDS.
 */
bool perf_add_attribute(struct perf_file *file, struct reader bytes, struct reader ids);

/* The attribute that has @id, or NULL. */
static inline struct perf_attribute *perf_attribute_of(const struct perf_file *file, uint64_t id)
{
	const uint64_t number = map_get(&file->attribute_numbers, id);

	return number ? &file->attributes.items[number - 1] : NULL;
}

/* Gives every attribute its names and its class, once the features have been read. */
void perf_name_attributes(struct perf_file *file);

/* Steps over a string of a feature, which is a length and that many bytes, and returns it. */
struct span perf_read_string(struct reader *reader);

static inline struct reader perf_feature(const struct perf_file *file, enum perf_feature feature)
{
	return reader_of(file->features[feature].data, file->features[feature].length,
			 file->big_endian);
}
