#include "lib/block.h"

#include <string.h>

struct block *block_new(size_t size)
{
	struct block *block = xmalloc(sizeof(*block) + size + BLOCK_SLACK);

	atomic_init(&block->references, 1);
	block->size = size;
	memset(block->data + size, 0, BLOCK_SLACK);
	return block;
}

void block_unref(struct block *block)
{
	if (block && atomic_fetch_sub_explicit(&block->references, 1, memory_order_acq_rel) == 1)
		free(block);
}

void block_list_add(struct block_list *list, struct block *block)
{
	if (list->blocks.count && list->blocks.items[list->blocks.count - 1] == block)
		return;
	*ARRAY_ADD(&list->blocks) = block_ref(block);
	list->bytes += block->size;
}

void block_list_take(struct block_list *list, struct block_list *from)
{
	for (size_t i = 0; i < from->blocks.count; i++)
		*ARRAY_ADD(&list->blocks) = from->blocks.items[i];
	list->bytes += from->bytes;
	from->blocks.count = 0;
	from->bytes = 0;
}

void block_list_clear(struct block_list *list)
{
	for (size_t i = 0; i < list->blocks.count; i++)
		block_unref(list->blocks.items[i]);
	list->blocks.count = 0;
	list->bytes = 0;
}

void block_list_free(struct block_list *list)
{
	block_list_clear(list);
	free(list->blocks.items);
	*list = (struct block_list){ 0 };
}
