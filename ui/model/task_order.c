#include "ui/model/task_order.h"

#define MINOR_SHARE 100

/* Adjacent rows of the table. */
struct ranked_rows {
	int64_t figure;
	uint32_t first;
	uint32_t count : 31;
	bool is_idle : 1;
};

static int compare_ranks(const void *a, const void *b)
{
	const struct ranked_rows *left = a, *right = b;

	if (left->is_idle != right->is_idle)
		return left->is_idle ? 1 : -1;
	return left->figure != right->figure ? COMPARE(right->figure, left->figure)
					     : COMPARE(left->first, right->first);
}

void task_order_fill(struct task_order *order, const struct task_table *table,
		     const struct catalog *catalog, task_order_figure *figure, void *context)
{
	const uint32_t *tasks = table->tasks.items;
	ARRAY(struct ranked_rows) processes = { 0 }, threads = { 0 };

	for (uint32_t first = 0, count; first < table->tasks.count; first += count) {
		count = (uint32_t)task_table_threads(table, catalog, first);
		*ARRAY_ADD(&processes) =
			(struct ranked_rows){ figure(context, &tasks[first], count), first, count,
					      catalog_task(catalog, tasks[first])->key.kind ==
						      TASK_IDLE };
	}
	sort_items(processes.items, processes.count, sizeof(*processes.items), compare_ranks);
	order->count = 0;
	ARRAY_RESERVE(order, table->tasks.count);
	for (size_t i = 0; i < processes.count; i++) {
		const struct ranked_rows process = processes.items[i];

		threads.count = 0;
		for (uint32_t row = process.first; row < process.first + process.count; row++)
			*ARRAY_ADD(&threads) =
				(struct ranked_rows){ process.count > 1
							      ? figure(context, &tasks[row], 1)
							      : process.figure,
						      row, 1, false };
		sort_items(threads.items, threads.count, sizeof(*threads.items), compare_ranks);
		for (size_t j = 0; j < threads.count; j++)
			*ARRAY_ADD(order) = (struct ordered_task){
				tasks[threads.items[j].first], tasks[process.first],
				threads.items[j].figure < process.figure / MINOR_SHARE
			};
	}
	free(processes.items);
	free(threads.items);
}

size_t task_order_find(const struct task_order *order, uint32_t task)
{
	size_t place = 0;

	while (place < order->count && order->items[place].task != task)
		place++;
	return place;
}

size_t task_order_process(const struct task_order *order, size_t place)
{
	while (place && order->items[place - 1].process == order->items[place].process)
		place--;
	return place;
}
