/* What every task is doing just after the cursor's event. */
#include <inttypes.h>

#include "index/analysis/snapshot.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define HEADING UINT32_MAX
#define MOST_INDENT 12

struct stack_row {
	uint32_t moment; /* in the snapshot */
	uint32_t depth;	 /* or HEADING */
};

struct stacks_pane {
	struct list list;
	struct snapshot snapshot;
	uint64_t taken_at;
	ARRAY(struct stack_row) rows;
};

/* The cursor's task comes first, then those that want a CPU or are in a call, then the rest. */
static uint32_t rank_of(const struct task_moment *task, uint32_t cursor_task)
{
	const uint8_t state = task->status.state;

	if (task->task == cursor_task)
		return 0;
	return state == STATE_RUNNING || state == STATE_RUNNABLE || state == STATE_BLOCKED ? 1
	       : task->stack.count							   ? 2
											   : 3;
}

static void refresh_rows(struct stacks_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;
	const struct event *event = cursor_indexed_event(ui->cursor);

	if (!event || pane->taken_at == cursor_ordinal(ui->cursor))
		return;

	const uint32_t cursor_task = event->task;

	snapshot_take(&pane->snapshot, ui->doc->index, cursor_ordinal(ui->cursor));
	pane->taken_at = cursor_ordinal(ui->cursor);
	pane->rows.count = 0;
	for (uint32_t rank = 0; rank < 4; rank++) {
		for (uint32_t i = 0; i < pane->snapshot.tasks.count; i++) {
			const struct task_moment *task = &pane->snapshot.tasks.items[i];
			const bool rests =
				catalog_task(ui->doc->set->catalog, task->task)->key.kind ==
					TASK_IDLE &&
				task->status.state != STATE_RUNNING;

			if (rank_of(task, cursor_task) != rank || (rests && rank))
				continue;
			*ARRAY_ADD(&pane->rows) = (struct stack_row){ i, HEADING };
			for (uint32_t depth = 0; depth < task->stack.count; depth++) {
				if (!task->stack.items[depth].flags)
					*ARRAY_ADD(&pane->rows) = (struct stack_row){ i, depth };
			}
		}
	}
	pane->list.count = pane->rows.count;
}

static void draw_task(struct stacks_pane *pane, const struct task_moment *task, struct pen *pen)
{
	struct ui_context *ui = pane->list.pane.ui;
	const struct task_status *status = &task->status;
	const char *label = format_task_heading(
		ui->doc, task->task,
		status->comm ? status->comm
			     : catalog_task(ui->doc->set->catalog, task->task)->comm);

	pen_printf(pen, STYLE_HEADING, " %s  ", label);
	if (!status->state)
		return;
	pen_string(pen, style_of_state(status->state), _(task_state_name(status->state)));
	if (status->cpu != CPU_NONE)
		pen_printf(pen, STYLE_FAINT, _(" on CPU %u"),
			   trace_set_cpu_number(ui->doc->set, status->cpu));
	if (status->since != TIME_NONE)
		pen_printf(pen, STYLE_FAINT,
			   ui->doc->set->times_calls ? _(" for %s events") : _(" for %s"),
			   format_axis_length(ui->doc, pane->snapshot.time - status->since));
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct stacks_pane *pane = (struct stacks_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct stack_row *row = &pane->rows.items[number];
	const struct task_moment *task = &pane->snapshot.tasks.items[row->moment];

	if (row->depth == HEADING) {
		draw_task(pane, task, pen);
		return;
	}

	const struct stack_frame *frame = &task->stack.items[row->depth];
	const int64_t age = pane->snapshot.time - frame->start;

	pen_string(pen, STYLE_PLAIN, "  ");
	if (ui->doc->set->clock != CLOCK_KIND_NONE)
		pen_right(pen, style_of_duration(ui->doc, age), format_duration(ui->doc, age),
			  DURATION_COLUMNS);
	list_begin_text(list, pen);
	pen_repeat(pen, STYLE_PLAIN, " ", 1 + 2 * (int32_t)MIN(row->depth, MOST_INDENT));
	if (row->depth > MOST_INDENT)
		pen_printf(pen, STYLE_FAINT, "%" PRIu32 " ", row->depth);
	draw_call(ui, pen, frame->entry, &(struct call_facts){ .end = ORDINAL_NONE });
}

static void draw(struct pane *base)
{
	struct stacks_pane *pane = (struct stacks_pane *)base;

	refresh_rows(pane);
	if (cursor_preview(base->ui->cursor)) {
		draw_waiting(base->ui, base->area, NULL);
		return;
	}
	draw_title(base->area, 0, _("Every task's open calls at the cursor, with their age"));
	list_draw(&pane->list);
}

static const struct stack_frame *selected_frame(const struct stacks_pane *pane)
{
	const struct stack_row *row =
		pane->list.cursor < pane->list.count ? &pane->rows.items[pane->list.cursor] : NULL;

	return row && row->depth != HEADING
		       ? &pane->snapshot.tasks.items[row->moment].stack.items[row->depth]
		       : NULL;
}

/* On a heading, goes to the task's latest event. */
static bool act(struct pane *base, enum action action)
{
	struct stacks_pane *pane = (struct stacks_pane *)base;
	struct ui_context *ui = base->ui;

	refresh_rows(pane);
	if (action != ACTION_OPEN)
		return list_act(base, action);
	if (selected_frame(pane))
		cursor_jump_and_show(ui->cursor, selected_frame(pane)->entry);
	else if (pane->list.cursor < pane->list.count)
		cursor_jump_and_show(
			ui->cursor,
			find_in_task(&ui->doc->reader,
				     pane->snapshot.tasks
					     .items[pane->rows.items[pane->list.cursor].moment]
					     .task,
				     UINT32_MAX, 0, cursor_ordinal(ui->cursor) + 1, true));
	return true;
}

static uint32_t selected_name(struct pane *base)
{
	const struct stack_frame *frame = selected_frame((struct stacks_pane *)base);

	return frame ? frame->function : 0;
}

static void detail(struct pane *base, struct pen *pen)
{
	(void)base;
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("go there") },
					       { ACTION_SEARCH, N_("search") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static void free_members(struct pane *base)
{
	snapshot_free(&((struct stacks_pane *)base)->snapshot);
	free(((struct stacks_pane *)base)->rows.items);
}

struct pane *stacks_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.name = selected_name,
		.guide = &stacks_guide,
	};
	struct stacks_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->taken_at = ORDINAL_NONE;
	return &pane->list.pane;
}
