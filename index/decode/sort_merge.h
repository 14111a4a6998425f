/*
 * Reads an indexed slice of a trace that has many streams. A heap of thousands is slow, but the
 * index tells how much each stream gives. So they are decoded one after another, on any number of
 * threads, and then sorted into the order of merge.h.
 */
#pragma once

#include "index/decode/sieve.h"
#include "index/decode/slice.h"
#include "loaders/trace_set.h"

struct sort_merger;

/* It uses up to @threads at a time, the caller's included. */
struct sort_merger *sort_merger_new(const struct trace_set *set, size_t read_size,
				    uint32_t threads);
void sort_merger_free(struct sort_merger *sorter);

/*
 * Fills the empty @slice, which has the room, with the events of @list; with fewer if streams have
 * lost some. The other threads start at once, and the caller's joins them in sort_merger_finish().
 */
void sort_merger_begin(struct sort_merger *sorter, struct extent_list *list, struct slice *slice);
void sort_merger_finish(struct sort_merger *sorter);

/*
 * In place of those two: fills @slice, which has room for all the events of @list, with those that
 * @sieve keeps. Returns false if that gives up, or if a stream ends too soon.
 */
bool sort_merger_sift(struct sort_merger *sorter, struct extent_list *list, struct sieve *sieve,
		      struct slice *slice);
