#include "index/decode/slice.h"

void slice_clear(struct slice *slice)
{
	slice->events.count = 0;
	slice->changes.count = 0;
	block_list_clear(&slice->blocks);
}

void slice_reserve(struct slice *slice, size_t events)
{
	if (slice->events.items && events < slice->events.capacity &&
	    events + 2 >= slice->events.capacity / 2)
		return;
	/* A slice may end with one event more than its like. */
	slice->events.capacity = events + 2;
	free(slice->events.items);
	slice->events.items = xrealloc(NULL, slice->events.capacity, sizeof(struct event));
	prefault(slice->events.items, slice->events.capacity * sizeof(struct event));
}

void slice_free(struct slice *slice)
{
	free(slice->events.items);
	free(slice->partners.items);
	free(slice->changes.items);
	block_list_free(&slice->blocks);
	*slice = (struct slice){ 0 };
}

size_t slice_bytes(const struct slice *slice)
{
	return slice->events.capacity * sizeof(struct event) +
	       slice->partners.capacity * sizeof(uint32_t) +
	       slice->changes.capacity * sizeof(struct state_change) + slice->blocks.bytes;
}

struct reader extent_resume_point(const struct extent_list *list, const struct extent *extent)
{
	return reader_of(extent->resume_size ? list->resumes.data + extent->resume_at : NULL,
			 extent->resume_size, false);
}

void extent_list_clear(struct extent_list *list)
{
	list->extents.count = 0;
	list->resumes.length = 0;
	list->names.count = 0;
}

void extent_list_free(struct extent_list *list)
{
	free(list->extents.items);
	text_free(&list->resumes);
	free(list->names.items);
	*list = (struct extent_list){ 0 };
}
