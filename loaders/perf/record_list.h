/* Copies of records in memory, each with its time. They are sorted without being moved. */
#pragma once

#include "loaders/perf/perf.h"

struct listed_record {
	uint64_t time;
	uint32_t at, size; /* in the list's bytes */
};

/* Zero is an empty one. It holds less than 4 GiB. */
struct record_list {
	ARRAY(struct listed_record) records;
	struct text bytes;
};

/* Makes a record of the list's bytes from @at on. */
static inline void record_list_end(struct record_list *list, uint64_t time, size_t at)
{
	*ARRAY_ADD(&list->records) =
		(struct listed_record){ time, (uint32_t)at, (uint32_t)(list->bytes.length - at) };
}

static inline void record_list_add(struct record_list *list, uint64_t time, struct span bytes)
{
	const size_t at = list->bytes.length;

	text_append(&list->bytes, bytes.data, bytes.length);
	record_list_end(list, time, at);
}

static inline struct span record_list_bytes(const struct record_list *list,
					    const struct listed_record *record)
{
	return span_of(list->bytes.data + record->at, record->size);
}

/* The memory that its records take, and that sorting them adds. */
static inline size_t record_list_size(const struct record_list *list)
{
	return list->bytes.length + 2 * list->records.count * sizeof(struct listed_record);
}

/* By time. Records of one time keep their order. Fastest if they lie in few ascending stretches. */
void record_list_sort(struct record_list *list);

void record_list_clear(struct record_list *list);
void record_list_free(struct record_list *list);
