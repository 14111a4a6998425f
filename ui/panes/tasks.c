/* The tasks, under their processes. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/chart.h"
#include "ui/model/selection.h"
#include "ui/widgets/list.h"
#include "ui/model/cursor.h"
#include "ui/model/navigate.h"

#define EVENTS_PER_COLUMN 512
#define LEAST_ACTIVITY_COLUMNS 8

enum column {
	COLUMN_TASK,
	COLUMN_EVENTS,
	COLUMN_SPAN,
	COLUMN_ON_CPU,
	COLUMN_SWITCHES,
	COLUMN_LATENCY,
	COLUMN_COUNT,
};

static const struct {
	const char *heading;
	int32_t width;
} columns[COLUMN_COUNT] = {
	{ N_("task"), 0 },   { N_("events"), 8 },   { N_("span"), 7 },
	{ N_("on CPU"), 7 }, { N_("switches"), 9 }, { N_("wake-up"), 8 },
};

struct tasks_pane {
	struct list list;
	struct task_table table;
	uint64_t stamp;
	enum column order;
	uint32_t wanted; /* the task to select once the rows are there, or TASK_NONE */
	int32_t name_width;
	uint32_t last_column;
	struct timeline activity; /* a lane for each row on screen */
	size_t activity_top;
	bool activity_is_stale;
};

static int64_t figure_of(const struct task_totals *task, enum column column)
{
	const int64_t figures[] = { 0,
				    (int64_t)task->events,
				    task->last_time - task->first_time,
				    task->on_cpu,
				    (int64_t)task->switches,
				    task->worst_latency };

	return figures[column];
}

static int compare_rows(const void *a, const void *b, void *order)
{
	const struct task_totals *left = a, *right = b;
	const int64_t difference =
		figure_of(right, *(enum column *)order) - figure_of(left, *(enum column *)order);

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
	struct browser *browser = tasks->list.pane.browser;
	const struct selection selection = browser_selection(browser);
	const uint64_t stamp = browser->progress.slices ^ browser->selection_version << 40;

	if (tasks->stamp != stamp) {
		if (tasks->wanted == TASK_NONE && selected_task(tasks))
			tasks->wanted = selected_task(tasks)->task;
		task_table_fill(&tasks->table, browser->index, selection.from, selection.to);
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
	struct browser *browser = tasks->list.pane.browser;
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
	timeline_fill(timeline, browser->index, &browser->whole.summary);
}

static bool is_shown(const struct tasks_pane *tasks, enum column column)
{
	const struct browser *browser = tasks->list.pane.browser;

	if (column > tasks->last_column ||
	    (column == COLUMN_SPAN && browser->set->clock == CLOCK_KIND_NONE))
		return false;
	return column < COLUMN_ON_CPU ||
	       (browser->whole.has_schedule &&
		(column != COLUMN_LATENCY || browser->whole.summary.cpu_switches));
}

static const char *format_figure(const struct browser *browser, const struct task_totals *task,
				 enum column column)
{
	const int64_t figure = figure_of(task, column);

	if (column == COLUMN_EVENTS || column == COLUMN_SWITCHES)
		return figure < 100000000 ? format_string("%" PRId64, figure)
					  : format_short_count((uint64_t)figure);
	return figure ? format_short_span(browser, figure) : "";
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct tasks_pane *tasks = (struct tasks_pane *)list;
	struct browser *browser = list->pane.browser;
	const struct task_totals *task = &tasks->table.rows.items[row];
	const struct event *event = browser_event(browser);
	const bool under_process =
		!tasks->order && task->pid != task->tid && row && task[-1].pid == task->pid;
	const char *label = format_task_heading(browser, task->task, task->comm);

	pen_string(pen, STYLE_CURSOR,
		   event && event->task == task->task && !pen->capture ? glyph(GLYPH_FOLDED) : " ");
	if (under_process)
		pen_printf(pen, STYLE_FAINT, "%s ", glyph(GLYPH_BRANCH));
	pen_task(pen, style_of_name(STYLE_NAME, label), label,
		 tasks->name_width - 2 * under_process);
	for (enum column column = COLUMN_EVENTS; column < COLUMN_COUNT; column++) {
		if (is_shown(tasks, column))
			pen_right(pen,
				  column == COLUMN_LATENCY
					  ? style_of_span(browser, task->worst_latency)
					  : STYLE_PLAIN,
				  format_figure(browser, task, column), columns[column].width);
	}
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
	if (!pen->capture && row - tasks->activity_top < tasks->activity.lanes.count)
		draw_density(browser, pen, &tasks->activity,
			     &tasks->activity.lanes.items[row - tasks->activity_top], -1);
}

static void draw(struct pane *pane)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;
	struct browser *browser = pane->browser;
	const struct event *event = browser_event(browser);
	struct pen pen = pen_in(pane->area, 1);

	/* Beside another pane it follows the cursor. */
	if (browser_pane(browser) != pane && event)
		tasks->wanted = event->task;
	refresh_rows(tasks);
	draw_title(pane->area, 0,
		   format_string("%s%s",
				 format_string(P_("%s task", "%s tasks", tasks->list.count),
					       format_count(tasks->list.count)),
				 browser->range.state == RANGE_SET ? _(", in the range") : ""));
	tasks->name_width = CLAMP(pane->area.width / 3 - 4, 18, 28);
	tasks->last_column = pane->area.width < 70 ? COLUMN_SPAN : COLUMN_COUNT;
	pen_string(&pen, STYLE_PLAIN, " ");
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		if (is_shown(tasks, column))
			draw_heading(&pen, _(columns[column].heading),
				     column ? columns[column].width : -tasks->name_width,
				     column && column == tasks->order);
	}
	pen_repeat(&pen, STYLE_PLAIN, " ", 1);
	list_scroll(&tasks->list);
	refresh_activity(tasks, pen_room(&pen) - 1);
	if (tasks->activity.columns)
		pen_string(&pen, STYLE_FAINT, _("activity"));
	list_draw(&tasks->list);
}

static void show(struct pane *pane)
{
	const struct event *event = browser_event(pane->browser);

	((struct tasks_pane *)pane)->wanted = event ? event->task : TASK_NONE;
}

static void narrow(struct browser *browser, const struct task_totals *task)
{
	const struct event *event = browser_event(browser);

	if (browser->filters.filter.task == task->task) {
		filters_set_task(browser, TASK_NONE);
		return;
	}
	if (!task->events) {
		browser_say(browser, "%s", _("this task has no events of its own"));
		return;
	}
	if (!event || event->task != task->task)
		jump_to(browser, browser->at > task->first && browser->at < task->last
					 ? browser->at
					 : task->first);
	filters_set_task(browser, task->task);
	browser_say(browser, _("showing only %s; %s shows all tasks again"),
		    format_task(browser, task->task, task->comm), action_key(ACTION_ALL_TASKS));
	browser_show_cursor(browser);
}

static bool act(struct pane *pane, enum action action)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;

	refresh_rows(tasks);

	const struct task_totals *task = selected_task(tasks);

	if (action == ACTION_OPEN && task) {
		narrow(pane->browser, task);
	} else if (action == ACTION_WORST_WAKEUP) {
		jump_to_worst_wakeup(pane->browser, task);
	} else if (action == ACTION_SORT) {
		do
			tasks->order = (tasks->order + 1) % COLUMN_COUNT;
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
	const bool wakes = pane->browser->whole.summary.cpu_switches;

	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("show only this task") },
					       { ACTION_SORT, N_("sort") },
					       { ACTION_SEARCH, N_("search") },
					       { wakes ? ACTION_WORST_WAKEUP : ACTION_NONE,
						 N_("to its worst wake-up") },
					       { 0 } });
}

static void free_members(struct pane *pane)
{
	task_table_free(&((struct tasks_pane *)pane)->table);
	timeline_free(&((struct tasks_pane *)pane)->activity);
}

struct pane *tasks_pane_new(struct browser *browser)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.show = show,
		.mouse = list_mouse,
		.copy = list_copy,
		.detail = detail,
	};
	struct tasks_pane *tasks = list_new(browser, &operations, sizeof(*tasks), draw_row, 2);

	tasks->wanted = TASK_NONE;
	tasks->last_column = COLUMN_COUNT;
	tasks->activity.events_per_column = EVENTS_PER_COLUMN;
	return &tasks->list.pane;
}
