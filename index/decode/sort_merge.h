/*
 * Reads an indexed slice of a trace that has many streams. A heap of thousands is slow, but the
 * index tells how much each stream gives. So they are decoded one after another, on any number of
 * threads, and then sorted into the order of merge.h.
 */
#pragma once

#include "index/decode/slice.h"
#include "loaders/trace_set.h"

struct gatherer;

/* It uses up to @threads at a time, the caller's included. */
struct gatherer *gatherer_new(const struct trace_set *set, size_t read_size, uint32_t threads);
void gatherer_free(struct gatherer *gatherer);

/*
 * Fills the empty @slice, which has the room, with the events of @list; with fewer if streams have
 * lost some. The other threads start at once, and the caller's joins them in gatherer_finish().
 */
void gatherer_begin(struct gatherer *gatherer, struct extent_list *list, struct slice *slice);
void gatherer_finish(struct gatherer *gatherer);
