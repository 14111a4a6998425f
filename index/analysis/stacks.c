#include "index/analysis/stacks.h"

static struct datum get_of_call(struct table *table, size_t row, uint32_t figure)
{
	struct stacks_table *stacks = CONTAINER_OF(table, struct stacks_table, calls);
	const struct stack_frame *frame = &stacks->frames.items[row];
	const struct event *entry = event_at(&stacks->reader, frame->entry);

	switch (figure) {
	case STACKS_NAME:
		return datum_text(catalog_name(table->set->catalog, frame->function)->text);
	case STACKS_NUMBER:
		return datum_integer(true, (int64_t)event_number(table->set, entry, frame->entry));
	case STACKS_TIME:
		return datum_integer(true, frame->start);
	case STACKS_AGE:
		return datum_integer(table->set->clock != CLOCK_KIND_NONE,
				     stacks->snapshot.time - frame->start);
	default:
		stacks->text.length = 0;
		if (figure == STACKS_LINE && event_symbol(table->set, entry))
			event_row_text(table->set, entry, &stacks->text);
		else
			event_text(table->set, entry, &stacks->text);
		return datum_text(text_terminate(&stacks->text));
	}
}

static struct datum list_calls(struct stacks_table *stacks, const struct stack *stack)
{
	stacks->frames.count = 0;
	for (size_t depth = 0; depth < stack->count; depth++) {
		if (!stack->items[depth].flags &&
		    event_at(&stacks->reader, stack->items[depth].entry))
			*ARRAY_ADD(&stacks->frames) = stack->items[depth];
	}
	stacks->calls = (struct table){ stacks->tasks.set, stacks->frames.count, get_of_call };
	return (struct datum){ true, .table = &stacks->calls };
}

static struct datum get_of_task(struct table *table, size_t row, uint32_t figure)
{
	struct stacks_table *stacks = CONTAINER_OF(table, struct stacks_table, tasks);
	const struct task_moment *moment = &stacks->snapshot.tasks.items[row];
	const struct task *task = catalog_task(table->set->catalog, moment->task);

	switch (figure) {
	case STACKS_TASK:
		stacks->text.length = 0;
		catalog_task_label(table->set->catalog, moment->task, moment->status.comm,
				   &stacks->text);
		return datum_text(text_terminate(&stacks->text));
	case STACKS_TID:
		return datum_integer(task->key.kind != TASK_STANDIN, task_tid(task));
	case STACKS_HOST:
		return datum_text(task->key.kind == TASK_STANDIN
					  ? NULL
					  : trace_set_host_name(table->set, task->key.machine));
	case STACKS_STATE:
		return datum_text(task_state_name(moment->status.state));
	case STACKS_SINCE:
		return datum_integer(moment->status.state && moment->status.since != TIME_NONE,
				     moment->status.since);
	case STACKS_CPU:
		return datum_integer(moment->status.cpu != CPU_NONE,
				     trace_set_cpu_number(table->set, moment->status.cpu));
	default:
		return list_calls(stacks, &moment->stack);
	}
}

void stacks_table_fill(struct stacks_table *stacks, struct index *index, uint64_t ordinal)
{
	*stacks = (struct stacks_table){ .reader.index = index };
	if (ordinal != ORDINAL_NONE)
		snapshot_take(&stacks->snapshot, index, ordinal);
	stacks->tasks =
		(struct table){ index_set(index), stacks->snapshot.tasks.count, get_of_task };
}

void stacks_table_free(struct stacks_table *stacks)
{
	event_reader_release(&stacks->reader);
	snapshot_free(&stacks->snapshot);
	free(stacks->frames.items);
	text_free(&stacks->text);
}
