/* The tasks, under their processes. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/chart.h"
#include "ui/draw/table_row.h"
#include "ui/model/navigate.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define EVENTS_PER_COLUMN 512
#define LEAST_ACTIVITY_COLUMNS 8

enum task_figure {
	TASKS_NAME,
	TASKS_EVENTS,
	TASKS_SPAN,
	TASKS_ON_CPU,
	TASKS_SWITCHES,
	TASKS_LATENCY,
	TASKS_FIGURES,
};

static const struct column all_columns[TASKS_FIGURES] = {
	{ N_("task"), COLUMN_TEXT, .figure = TASKS_NAME },
	{ N_("events"), COLUMN_COUNT, TASKS_EVENTS, 8, .flags = COLUMN_UNGROUPED },
	{ N_("span"), COLUMN_DURATION, TASKS_SPAN, 7, .flags = COLUMN_SHORT | COLUMN_PLAIN },
	{ N_("on CPU"), COLUMN_DURATION, TASKS_ON_CPU, 7, .flags = COLUMN_SHORT | COLUMN_PLAIN },
	{ N_("switches"), COLUMN_COUNT, TASKS_SWITCHES, 9, .flags = COLUMN_UNGROUPED },
	{ N_("max wait"), COLUMN_DURATION, TASKS_LATENCY, 8, .flags = COLUMN_SHORT },
};

struct tasks_pane {
	struct list list;
	struct task_table table;
	struct table figures;
	struct column columns[TASKS_FIGURES]; /* those that are shown, after the name */
	uint64_t stamp;
	enum task_figure order;
	uint32_t wanted; /* the task to select once the rows are there, or TASK_NONE */
	int32_t name_width;
	uint32_t last_column;
	struct timeline activity; /* a lane for each row on screen */
	size_t activity_top;
	bool activity_is_stale;
};

static int64_t figure_of(const struct task_totals *task, enum task_figure column)
{
	const int64_t figures[] = { 0,
				    (int64_t)task->events,
				    task->last_time - task->first_time,
				    task->on_cpu,
				    (int64_t)task->switches,
				    task->worst_wait };

	return figures[column];
}

static int compare_rows(const void *a, const void *b, void *order)
{
	const struct task_totals *left = a, *right = b;
	const int64_t difference = figure_of(right, *(enum task_figure *)order) -
				   figure_of(left, *(enum task_figure *)order);

	return difference ? COMPARE(difference, 0) : COMPARE(left->tid, right->tid);
}

static const struct task_totals *selected_task(const struct tasks_pane *tasks)
{
	return tasks->list.cursor < tasks->table.rows.count
		       ? &tasks->table.rows.items[tasks->list.cursor]
		       : NULL;
}

static void refresh_rows(struct tasks_pane *tasks)
{
	struct ui_context *ui = tasks->list.pane.ui;
	const struct selection selection = selection_get(ui->selection);
	const uint64_t stamp = ui->doc->progress.slices ^ selection_version(ui->selection, true)
								  << 40;

	if (tasks->stamp != stamp) {
		if (tasks->wanted == TASK_NONE && selected_task(tasks))
			tasks->wanted = selected_task(tasks)->task;
		task_table_fill_range(&tasks->table, ui->doc->index, &selection);
		if (tasks->order && tasks->table.rows.count)
			qsort_r(tasks->table.rows.items, tasks->table.rows.count,
				sizeof(struct task_totals), compare_rows, &tasks->order);
		tasks->list.count = tasks->table.rows.count;
		tasks->stamp = stamp;
		tasks->activity_is_stale = true;
	}
	for (size_t row = 0; tasks->wanted != TASK_NONE && row < tasks->list.count; row++) {
		if (tasks->table.rows.items[row].task == tasks->wanted)
			tasks->list.cursor = row;
	}
	tasks->wanted = TASK_NONE;
}

static void refresh_activity(struct tasks_pane *tasks, int32_t width)
{
	struct ui_context *ui = tasks->list.pane.ui;
	const struct summary *range = &tasks->table.summary;
	struct timeline *timeline = &tasks->activity;
	const size_t rows = MIN(tasks->list.count - tasks->list.top,
				(size_t)MAX(tasks->list.pane.area.height, 0));
	const uint32_t cells = width < LEAST_ACTIVITY_COLUMNS ? 0 : (uint32_t)width;

	if (!tasks->activity_is_stale && tasks->activity_top == tasks->list.top &&
	    timeline->columns == cells && timeline->lanes.count == rows)
		return;
	tasks->activity_is_stale = false;
	tasks->activity_top = tasks->list.top;
	timeline->start = range->start_time;
	timeline->span = range->end_time - range->start_time + 1;
	timeline->columns = cells;
	timeline->lanes.count = 0;
	for (size_t row = 0; row < rows; row++)
		*ARRAY_ADD(&timeline->lanes) =
			(struct lane){ .kind = LANE_EVENTS,
				       .id = tasks->table.rows.items[tasks->list.top + row].task,
				       .rows = 1 };
	timeline_fill(timeline, ui->doc->index, &ui->doc->whole.summary);
}

static bool is_shown(const struct tasks_pane *tasks, enum task_figure column)
{
	const struct ui_context *ui = tasks->list.pane.ui;

	if (column > tasks->last_column ||
	    (column == TASKS_SPAN && ui->doc->set->clock == CLOCK_KIND_NONE))
		return false;
	return column < TASKS_ON_CPU ||
	       (ui->doc->whole.has_schedule &&
		(column != TASKS_LATENCY || ui->doc->whole.summary.cpu_switches));
}

static struct datum get_figure(struct table *table, size_t row, uint32_t column)
{
	const struct tasks_pane *tasks = CONTAINER_OF(table, struct tasks_pane, figures);
	const int64_t figure = figure_of(&tasks->table.rows.items[row], column);

	if (column >= TASKS_ON_CPU && !tasks->table.rows.items[row].has_schedule)
		return datum_integer(false, 0);
	return datum_integer(figure || all_columns[column].type == COLUMN_COUNT, figure);
}

static void choose_columns(struct tasks_pane *tasks)
{
	struct column *next = tasks->columns;

	for (enum task_figure column = TASKS_EVENTS; column < TASKS_FIGURES; column++) {
		if (is_shown(tasks, column))
			*next++ = all_columns[column];
	}
	*next = (struct column){ 0 };
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct tasks_pane *tasks = (struct tasks_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct task_totals *task = &tasks->table.rows.items[row];
	const struct event *event = cursor_event(ui->cursor);
	const bool under_process =
		!tasks->order && task->pid != task->tid && row && task[-1].pid == task->pid;
	const char *label = format_task_heading(ui->doc, task->task, task->comm);

	pen_string(pen, STYLE_CURSOR,
		   event && event->task == task->task && !pen->capture ? glyph(GLYPH_FOLDED) : " ");
	if (under_process)
		pen_printf(pen, STYLE_FAINT, "%s ", glyph(GLYPH_BRANCH));
	pen_task(pen, style_of_name(STYLE_NAME, label), label,
		 tasks->name_width - 2 * under_process);
	draw_table_row(ui->doc, pen, &tasks->figures, row, tasks->columns);
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
	if (!pen->capture && row - tasks->activity_top < tasks->activity.lanes.count)
		draw_density(ui, pen, &tasks->activity,
			     &tasks->activity.lanes.items[row - tasks->activity_top], -1);
}

static void draw(struct pane *pane)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;
	struct ui_context *ui = pane->ui;
	const struct event *event = cursor_event(ui->cursor);
	struct pen pen = pen_in(pane->area, 1);

	/* Beside another pane it follows the cursor. */
	if (workspace_pane(ui->workspace) != pane && event)
		tasks->wanted = event->task;
	refresh_rows(tasks);
	draw_title(pane->area, 0,
		   format_string("%s%s",
				 format_string(P_("%s task", "%s tasks", tasks->list.count),
					       format_count(tasks->list.count)),
				 selection_range_state(ui->selection) == RANGE_SET
					 ? _(", in the range")
					 : ""));
	tasks->name_width = CLAMP(pane->area.width / 3 - 4, 18, 28);
	tasks->last_column = pane->area.width < 70 ? TASKS_SPAN : TASKS_FIGURES;
	pen_string(&pen, STYLE_PLAIN, " ");
	choose_columns(tasks);
	draw_heading(&pen, _(all_columns[TASKS_NAME].name), -tasks->name_width, false);
	draw_table_headings(&pen, tasks->columns, tasks->order);
	pen_repeat(&pen, STYLE_PLAIN, " ", 1);
	list_scroll(&tasks->list);
	refresh_activity(tasks, pen_room(&pen) - 1);
	if (tasks->activity.columns)
		pen_string(&pen, STYLE_FAINT, _("activity"));
	list_draw(&tasks->list);
}

static void show(struct pane *pane)
{
	const struct event *event = cursor_event(pane->ui->cursor);

	((struct tasks_pane *)pane)->wanted = event ? event->task : TASK_NONE;
}

static void narrow(struct ui_context *ui, const struct task_totals *task)
{
	const struct event *event = cursor_event(ui->cursor);

	if (selection_filter(ui->selection)->task == task->task) {
		selection_set_task(ui->selection, TASK_NONE);
		return;
	}
	if (!task->events) {
		workspace_say(ui->workspace, "%s", _("this task has no events of its own"));
		return;
	}
	if (!event || event->task != task->task)
		cursor_jump_to(ui->cursor, cursor_ordinal(ui->cursor) > task->first &&
							   cursor_ordinal(ui->cursor) < task->last
						   ? cursor_ordinal(ui->cursor)
						   : task->first);
	selection_set_task(ui->selection, task->task);
	workspace_say(ui->workspace, _("showing only %s; %s shows all tasks again"),
		      format_task(ui->doc, task->task, task->comm), action_key(ACTION_ALL_TASKS));
	workspace_show_cursor(ui->workspace);
}

static bool act(struct pane *pane, enum action action)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;

	refresh_rows(tasks);

	const struct task_totals *task = selected_task(tasks);

	if (action == ACTION_OPEN && task) {
		narrow(pane->ui, task);
	} else if (action == ACTION_WORST_WAKEUP) {
		navigate_to_worst_wakeup(pane->ui->cursor, task);
	} else if (action == ACTION_SORT) {
		do
			tasks->order = (tasks->order + 1) % TASKS_FIGURES;
		while (!is_shown(tasks, tasks->order));
		tasks->stamp = 0;
		refresh_rows(tasks);
		tasks->list.cursor = 0;
	} else {
		return list_act(pane, action);
	}
	return true;
}

static void detail(struct pane *pane, struct pen *pen)
{
	const bool wakes = pane->ui->doc->whole.summary.cpu_switches;

	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("show only this task") },
					       { ACTION_SORT, N_("sort") },
					       { ACTION_SEARCH, N_("search") },
					       { wakes ? ACTION_WORST_WAKEUP : ACTION_NONE,
						 N_("to its longest wait") },
					       { 0 } });
}

static void free_members(struct pane *pane)
{
	task_table_free(&((struct tasks_pane *)pane)->table);
	timeline_free(&((struct tasks_pane *)pane)->activity);
}

struct pane *tasks_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.show = show,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
	};
	struct tasks_pane *tasks = list_new(ui, &operations, sizeof(*tasks), draw_row, 2);

	tasks->wanted = TASK_NONE;
	tasks->last_column = TASKS_FIGURES;
	tasks->figures = (struct table){ ui->doc->set, .get = get_figure };
	tasks->activity.events_per_column = EVENTS_PER_COLUMN;
	return &tasks->list.pane;
}
