#include "index/decode/running_totals.h"

#include "index/decode/calls_inline.h"

enum saved_call_flag {
	SAVED_CALL_UNSEEN = 1 << 0,
	SAVED_CALL_WAIT = 1 << 1,
};

/* The tracker and the report's walker count a call's children by different rules, so both go in. */
static void put_frames(const struct stack *stack, struct text *row)
{
	size_t height = stack->count;

	while (height && !stack->items[height - 1].children)
		height--;
	for (size_t depth = 0; depth < height; depth++)
		text_varint(row, (uint64_t)stack->items[depth].children);
}

static void put_calls(const struct call_stack *stack, struct text *row)
{
	for (size_t depth = 0; depth < stack->calls.count; depth++) {
		const struct call *call = &stack->calls.items[depth];

		text_varint(row, (uint64_t)call->start);
		text_varint(row, (uint64_t)call->children);
		text_varint(row, call->function);
		text_varint(row, (call->unseen ? SAVED_CALL_UNSEEN : 0) |
					 (call->wait ? SAVED_CALL_WAIT : 0));
	}
}

struct saved_table {
	struct text rows, row;
	size_t count;
};

/* Ends the row under way, which is left out if it is empty. */
static void end_row(struct saved_table *table, uint32_t task)
{
	if (!table->row.length)
		return;
	text_varint(&table->rows, task);
	text_sized(&table->rows, table->row.data, table->row.length);
	table->row.length = 0;
	table->count++;
}

static void end_table(struct saved_table *table, struct text *out)
{
	text_varint(out, table->count);
	text_append(out, table->rows.data, table->rows.length);
	text_free(&table->rows);
	text_free(&table->row);
}

void running_totals_save(const struct reporter *reporter, const struct trace_state *state,
			 struct text *out)
{
	const struct call_walker *walker = &reporter->walker;
	struct saved_table frames = { 0 }, calls = { 0 };

	report_encode(&reporter->report, out);
	for (uint32_t task = 0; task < state->tasks.count; task++) {
		put_frames(&trace_state_peek(state, task)->stack, &frames.row);
		end_row(&frames, task);
	}
	end_table(&frames, out);
	for (uint32_t task = 0; task < walker->tasks.count; task++) {
		put_calls(&walker->tasks.items[task], &calls.row);
		end_row(&calls, task);
	}
	end_table(&calls, out);
}

static bool load_report(struct reporter *reporter, struct reader *in)
{
	struct report *report = &reporter->report;
	const bool sound = report_decode(report, reporter->walker.set->catalog, in);

	for (uint32_t row = 0; sound && row < report->rows.count; row++) {
		struct name_totals *totals = &report->rows.items[row];

		totals->min = totals->calls ? totals->min : INT64_MAX;
		ARRAY_RESERVE(&reporter->rows, (size_t)totals->name + 1);
		reporter->rows.items[totals->name] = row + 1;
	}
	return sound;
}

static bool load_frames(struct stack *stack, struct reader row)
{
	for (size_t depth = 0; depth < stack->count && reader_left(&row); depth++)
		stack->items[depth].children = (int64_t)reader_varint(&row);
	return !row.failed && !reader_left(&row);
}

static bool load_calls(struct call_walker *walker, uint32_t task, struct reader row)
{
	struct call_stack *stack = call_walker_stack(walker, task);

	while (reader_left(&row)) {
		struct call call = { .start = (int64_t)reader_varint(&row) };

		call.children = (int64_t)reader_varint(&row);
		call.function = (uint32_t)reader_varint(&row);

		const uint64_t flags = reader_varint(&row);

		call.unseen = flags & SAVED_CALL_UNSEEN;
		call.wait = flags & SAVED_CALL_WAIT;
		call.selected = !call.unseen;
		if (row.failed || call.function >= walker->set->catalog->name_count ||
		    stack->calls.count == LIMIT_CALL_DEPTH)
			return false;
		call_stack_push(walker, walker->handlers, stack, task, call, NULL);
	}
	return true;
}

bool running_totals_load(struct reporter *reporter, struct trace_state *state, struct reader *in)
{
	const uint32_t tasks = reporter->walker.set->catalog->task_count;
	bool sound = load_report(reporter, in);

	for (uint64_t count = reader_varint(in); sound && count; count--) {
		const uint64_t task = reader_varint(in);

		sound = !in->failed && task < tasks &&
			load_frames(&trace_state_task(state, (uint32_t)task)->stack,
				    reader_sized(in));
	}
	for (uint64_t count = reader_varint(in); sound && count; count--) {
		const uint64_t task = reader_varint(in);

		sound = !in->failed && task < tasks &&
			load_calls(&reporter->walker, (uint32_t)task, reader_sized(in));
	}
	return sound && !in->failed;
}
