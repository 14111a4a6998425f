/* The tasks pane: who ran, waited and slept, by thread and summed by process. */
#include <inttypes.h>

#include "lib/bisect.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/chart.h"
#include "ui/draw/table_row.h"
#include "ui/model/async_result.h"
#include "ui/model/navigate.h"
#include "ui/panes/panes.h"
#include "ui/panes/tasks/rows.h"
#include "ui/widgets/list.h"

#define EVENTS_PER_COLUMN 512
#define MOST_UNFOLDED_THREADS 50
#define LEAST_ACTIVITY_COLUMNS 8
#define TIME_FLAGS (COLUMN_SHORT | COLUMN_PLAIN)

static const struct column all_columns[TASKS_FIGURES] = {
	{ N_("task"), COLUMN_TEXT, .figure = TASKS_NAME },
	{ N_("events"), COLUMN_COUNT, TASKS_EVENTS, 8, .flags = COLUMN_UNGROUPED },
	{ N_("span"), COLUMN_DURATION, TASKS_SPAN, 7, .flags = TIME_FLAGS },
	{ N_("on CPU"), COLUMN_DURATION, TASKS_ON_CPU, 7, .flags = TIME_FLAGS },
	{ N_("switches"), COLUMN_COUNT, TASKS_SWITCHES, 9, .flags = COLUMN_UNGROUPED },
	{ N_("max wait"), COLUMN_DURATION, TASKS_MAX_WAIT, 9, .flags = COLUMN_SHORT },
	{ N_("runnable"), COLUMN_DURATION, TASKS_RUNNABLE, 9, .flags = TIME_FLAGS },
	{ N_("p99"), COLUMN_DURATION, TASKS_P99_WAIT, 6, .flags = COLUMN_SHORT },
	{ N_("asleep"), COLUMN_DURATION, TASKS_ASLEEP, 7, .flags = TIME_FLAGS },
	{ N_("preempt"), COLUMN_COUNT, TASKS_PREEMPTIONS, 8, .flags = 0 },
	{ N_("migr"), COLUMN_COUNT, TASKS_MIGRATIONS, 5, .flags = 0 },
};

/* The order of the columns, where every switch is recorded and where not. */
static const enum task_figure column_orders[2][TASKS_FIGURES - 1] = {
	{ TASKS_EVENTS, TASKS_ON_CPU, TASKS_RUNNABLE, TASKS_MAX_WAIT, TASKS_ASLEEP, TASKS_P99_WAIT,
	  TASKS_PREEMPTIONS, TASKS_MIGRATIONS, TASKS_SPAN, TASKS_SWITCHES },
	{ TASKS_ON_CPU, TASKS_RUNNABLE, TASKS_MAX_WAIT, TASKS_P99_WAIT, TASKS_ASLEEP,
	  TASKS_PREEMPTIONS, TASKS_MIGRATIONS, TASKS_EVENTS, TASKS_SPAN, TASKS_SWITCHES },
};

/* The worst instance of each figure that has one. */
static const struct {
	enum stretch_kind kind;
	const char *hint;
} instances[TASKS_FIGURES] = {
	[TASKS_ON_CPU] = { STRETCH_RUNNING, N_("longest run") },
	[TASKS_RUNNABLE] = { STRETCH_RUNNABLE, N_("longest wait") },
	[TASKS_MAX_WAIT] = { STRETCH_RUNNABLE, N_("longest wait") },
	[TASKS_P99_WAIT] = { STRETCH_RUNNABLE, N_("longest wait") },
	[TASKS_ASLEEP] = { STRETCH_ASLEEP, N_("longest sleep") },
	[TASKS_PREEMPTIONS] = { STRETCH_PREEMPTED, N_("longest pre-emption") },
	[TASKS_MIGRATIONS] = { STRETCH_MIGRATED, N_("slowest migration") },
};

struct tasks_pane {
	struct list list;
	const struct task_table *table; /* the document's, or else `of_range` */
	struct task_table of_range;
	struct async_result result; /* fills `times` */
	struct schedule_times times;
	struct task_rows rows;
	ARRAY(struct row_place) shown; /* the rows that are not folded away */
	struct map folded; /* by the first task of a process: 1 + whether the user has folded it */
	uint64_t stamp;
	bool rows_are_stale;
	uint32_t wanted; /* the task to select once the rows are there, or TASK_NONE */

	struct table figures; /* of `drawn` */
	struct task_row drawn;
	ARRAY(enum task_figure) offered; /* the columns after the name */
	size_t left, right;		 /* those of them that are on screen */
	enum task_figure order, figure;	 /* the sorted and the selected one, once they are chosen */
	bool is_sorted;			 /* by the user */
	int32_t name_width;

	struct timeline activity; /* a lane for each row on screen */
	size_t activity_top;
	bool activity_is_stale;
};

static bool is_main_pane(const struct tasks_pane *tasks)
{
	return workspace_pane(tasks->list.pane.ui->workspace) == &tasks->list.pane;
}

static void compute_times(struct job *job)
{
	struct tasks_pane *tasks = CONTAINER_OF(job, struct tasks_pane, result.job);

	schedule_times_fill(&tasks->times, tasks->result.index, &tasks->result.selection, job);
}

/* NULL while they are not known. */
static const struct schedule_times *times_of(const struct tasks_pane *tasks)
{
	return tasks->result.ready &&
			       tasks->result.version ==
				       selection_version(tasks->list.pane.ui->selection, true)
		       ? &tasks->times
		       : NULL;
}

/* Past the last row, one of TASK_NONE with no threads. */
static struct task_row row_at(const struct tasks_pane *tasks, size_t row)
{
	return row < tasks->shown.count
		       ? task_rows_get(&tasks->rows, times_of(tasks), tasks->shown.items[row])
		       : (struct task_row){ .task = TASK_NONE };
}

/* Beside another pane it has only what the index gives at once. */
static void offer_columns(struct tasks_pane *tasks)
{
	const struct document *doc = tasks->list.pane.ui->doc;
	const enum task_figure *order = column_orders[doc->whole.summary.cpu_switches > 0];

	tasks->offered.count = 0;
	for (size_t i = 0; i < COUNT_OF(column_orders[0]); i++) {
		if ((order[i] != TASKS_SPAN || doc->set->clock != CLOCK_KIND_NONE) &&
		    (order[i] < TASKS_ON_CPU || doc->whole.has_schedule) &&
		    (order[i] <= TASKS_SWITCHES || is_main_pane(tasks)))
			*ARRAY_ADD(&tasks->offered) = order[i];
	}
	if (!tasks->is_sorted && tasks->order != tasks->offered.items[0]) {
		tasks->order = tasks->figure = tasks->offered.items[0];
		tasks->rows_are_stale = true;
	}
}

/* Where @figure is among the columns; 0 if it is not. */
static size_t place_of(const struct tasks_pane *tasks, enum task_figure figure)
{
	size_t place = tasks->offered.count - 1;

	while (place && tasks->offered.items[place] != figure)
		place--;
	return place;
}

/* Of the process at @place. Unasked, a crowd of threads is folded if it would hide others. */
static bool is_folded(const struct tasks_pane *tasks, size_t place)
{
	const uint64_t chosen = map_get(&tasks->folded, tasks->rows.order.items[place].process);
	const size_t threads = task_rows_threads(&tasks->rows, place);

	if (chosen)
		return chosen - 1;
	return threads > MOST_UNFOLDED_THREADS && threads < tasks->rows.order.count;
}

static void list_rows(struct tasks_pane *tasks)
{
	tasks->shown.count = 0;
	for (uint32_t first = 0, threads; first < tasks->rows.order.count; first += threads) {
		threads = (uint32_t)task_rows_threads(&tasks->rows, first);
		*ARRAY_ADD(&tasks->shown) = (struct row_place){ first, threads > 1 };
		if (threads == 1 || is_folded(tasks, first))
			continue;
		for (uint32_t place = first; place < first + threads; place++)
			*ARRAY_ADD(&tasks->shown) = (struct row_place){ place, false };
	}
	tasks->list.count = tasks->shown.count;
	tasks->activity_is_stale = true;
}

/* Selects the row of @task or, if it is folded away or @wants_process, that of its process. */
static void select_task(struct tasks_pane *tasks, uint32_t task, bool wants_process)
{
	const struct task_order *order = &tasks->rows.order;
	const struct row_place *shown = tasks->shown.items;
	const size_t place = task_order_find(order, task);

	if (place == order->count)
		return;
	if (wants_process) {
		const size_t first = task_order_process(order, place);

		tasks->list.cursor = BISECT(at, tasks->shown.count, shown[at].place < first);
	} else {
		tasks->list.cursor = BISECT(at, tasks->shown.count, shown[at].place <= place) - 1;
	}
}

static void choose_table(struct tasks_pane *tasks, const struct selection *selection)
{
	struct document *doc = tasks->list.pane.ui->doc;
	const bool is_whole = !selection->from && selection->to == ORDINAL_NONE &&
			      !selection->has_start && !selection->has_end;

	tasks->table = is_whole ? &doc->whole : &tasks->of_range;
	if (is_whole)
		task_table_free(&tasks->of_range);
	else
		task_table_fill_range(&tasks->of_range, doc->index, selection);
}

static void refresh_rows(struct tasks_pane *tasks)
{
	struct ui_context *ui = tasks->list.pane.ui;
	const struct selection selection = selection_get(ui->selection);
	const uint64_t stamp = ui->doc->progress.slices ^ selection_version(ui->selection, true)
								  << 40;
	const struct task_row selected = row_at(tasks, tasks->list.cursor);

	offer_columns(tasks);
	if (is_main_pane(tasks) && ui->doc->progress.complete && ui->doc->whole.has_schedule)
		tasks->rows_are_stale |=
			async_result_update(&tasks->result, ui, compute_times) == READY_JUST_NOW;
	if (tasks->stamp != stamp || tasks->rows_are_stale) {
		/* The top row stays the top row when more is known. */
		const uint32_t task = tasks->list.cursor ? selected.task : TASK_NONE;

		if (tasks->stamp != stamp)
			choose_table(tasks, &selection);
		task_rows_fill(&tasks->rows, tasks->table, ui->doc->set->catalog, times_of(tasks),
			       tasks->order);
		list_rows(tasks);
		select_task(tasks, task, selected.threads > 1);
		tasks->stamp = stamp;
		tasks->rows_are_stale = false;
	}
	if (tasks->wanted != TASK_NONE)
		select_task(tasks, tasks->wanted, false);
	tasks->wanted = TASK_NONE;
}

static void refresh_activity(struct tasks_pane *tasks, int32_t width)
{
	struct ui_context *ui = tasks->list.pane.ui;
	const struct summary *range = &tasks->table->summary;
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
	/* A process has its first thread's id, and a task's last lane is the one that is filled. */
	for (size_t row = 0; row < rows; row++)
		*ARRAY_ADD(&timeline->lanes) =
			(struct lane){ .kind = LANE_EVENTS,
				       .id = row_at(tasks, tasks->list.top + row).task,
				       .rows = 1 };
	timeline_fill(timeline, ui->doc->index, &ui->doc->whole);
}

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	const struct tasks_pane *tasks = CONTAINER_OF(table, struct tasks_pane, figures);
	const int64_t value = tasks->drawn.figures[figure];

	(void)row;
	if (figure >= TASKS_RUNNABLE && job_is_pending(&tasks->result.job))
		return datum_text(glyph(GLYPH_ELLIPSIS));
	return datum_integer(value != FIGURE_UNKNOWN, value);
}

/* Scrolls the columns sideways, so that the selected one is among those that fit in @room. */
static void fit_columns(struct tasks_pane *tasks, int32_t room)
{
	const size_t selected = is_main_pane(tasks) ? place_of(tasks, tasks->figure) : 0;

	for (tasks->left = MIN(tasks->left, selected);; tasks->left++) {
		int32_t left = room;

		for (tasks->right = tasks->left; tasks->right < tasks->offered.count;
		     tasks->right++) {
			left -= all_columns[tasks->offered.items[tasks->right]].width + 1;
			if (left < 0 && tasks->right > tasks->left)
				break;
		}
		if (selected < tasks->right)
			return;
	}
}

/* The headings if @row is SIZE_MAX. A row that is copied has every column. */
static void draw_figures(struct tasks_pane *tasks, size_t row, struct pen *pen)
{
	for (size_t place = pen->capture ? 0 : tasks->left;
	     place < (pen->capture ? tasks->offered.count : tasks->right); place++) {
		const struct column columns[2] = { all_columns[tasks->offered.items[place]] };

		pen->underline = is_main_pane(tasks) && columns[0].figure == tasks->figure &&
				 (row == SIZE_MAX || row == tasks->list.cursor);
		if (row == SIZE_MAX)
			draw_table_headings(pen, columns, tasks->order);
		else
			draw_table_row(tasks->list.pane.ui->doc, pen, &tasks->figures, row,
				       columns);
	}
	pen->underline = false;
}

static void draw_process_name(struct tasks_pane *tasks, const struct task_row *row, struct pen *pen)
{
	const struct document *doc = tasks->list.pane.ui->doc;
	const struct task_totals *first = &row->totals;
	const char *count = format_string("%s%zu", glyph(GLYPH_TIMES), row->threads);
	const char *label = first->tid == first->pid
				    ? format_task_heading(doc, first->task, first->comm)
				    : format_string(_("process-%" PRId64), first->pid);

	pen_task(pen, STYLE_STRONG, label, tasks->name_width - string_width(count) - 1);
	pen_left(pen, STYLE_FAINT, count, string_width(count));
}

static void draw_row(struct list *list, size_t at, struct pen *pen)
{
	struct tasks_pane *tasks = (struct tasks_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct task_row *row = &tasks->drawn;

	tasks->drawn = row_at(tasks, at);

	const struct event *event = cursor_event(ui->cursor);
	const bool is_cursors = event && event->task == row->task && row->threads == 1;
	const char *label = format_task_heading(ui->doc, row->task, row->totals.comm);

	pen_string(pen, STYLE_CURSOR, is_cursors && !pen->capture ? glyph(GLYPH_FOLDED) : " ");
	if (row->is_in_process)
		pen_printf(pen, STYLE_FAINT, "%s ", glyph(GLYPH_BRANCH));
	if (row->threads > 1)
		draw_process_name(tasks, row, pen);
	else
		pen_task(pen, style_of_name(STYLE_NAME, label), label,
			 tasks->name_width - 2 * row->is_in_process);
	draw_figures(tasks, at, pen);
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
	if (!pen->capture && row->threads == 1 &&
	    at - tasks->activity_top < tasks->activity.lanes.count)
		draw_density(ui, pen, &tasks->activity,
			     &tasks->activity.lanes.items[at - tasks->activity_top], -1);
}

static const char *format_title(const struct tasks_pane *tasks)
{
	const size_t count = tasks->table->tasks.count;
	const uint64_t left_out =
		times_of(tasks) && is_main_pane(tasks) ? tasks->times.left_out : 0;

	return format_string(
		"%s%s%s", format_string(P_("%s task", "%s tasks", count), format_count(count)),
		selection_range_state(tasks->list.pane.ui->selection) == RANGE_SET
			? _(", in the range")
			: "",
		left_out ? format_string(P_("; %s state has no known length",
					    "; %s states have no known length", left_out),
					 format_count(left_out))
			 : "");
}

static void draw(struct pane *pane)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;
	struct ui_context *ui = pane->ui;
	const struct event *event = cursor_event(ui->cursor);
	/* With every switch recorded, the figures say more than the activity. */
	const bool favours_figures = ui->doc->whole.summary.cpu_switches && is_main_pane(tasks);
	struct pen pen = pen_in(pane->area, 1);

	/* Beside another pane it follows the cursor. */
	if (!is_main_pane(tasks) && event)
		tasks->wanted = event->task;
	refresh_rows(tasks);
	draw_title(pane->area, 0, format_title(tasks));
	tasks->name_width = CLAMP(pane->area.width / 4 - 1, 18, 28);
	pen_string(&pen, STYLE_PLAIN, " ");
	draw_heading(&pen, _(all_columns[TASKS_NAME].name), -tasks->name_width,
		     tasks->order == TASKS_NAME);
	fit_columns(tasks, pen_room(&pen) - (favours_figures ? 1 : LEAST_ACTIVITY_COLUMNS + 2));
	draw_figures(tasks, SIZE_MAX, &pen);
	pen_repeat(&pen, STYLE_FAINT,
		   tasks->right < tasks->offered.count && is_main_pane(tasks)
			   ? glyph(GLYPH_ELLIPSIS)
			   : " ",
		   1);
	list_scroll(&tasks->list);
	refresh_activity(tasks, pen_room(&pen) - 1);
	if (tasks->activity.columns)
		pen_string(&pen, STYLE_FAINT, _("activity"));
	list_draw(&tasks->list);
}

static void show(struct pane *pane)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;
	const struct event *event = cursor_event(pane->ui->cursor);

	/* The first event's task is there by chance, and an idle one would scroll the busy ones
	 * away. */
	const bool matters =
		event && cursor_ordinal(pane->ui->cursor) &&
		catalog_task(pane->ui->doc->set->catalog, event->task)->key.kind != TASK_IDLE;

	tasks->wanted = matters ? event->task : TASK_NONE;
	if (tasks->result.job.cancelled && !tasks->result.ready)
		async_result_reset(&tasks->result);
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

static void go_to_stretch(struct ui_context *ui, enum stretch_kind kind,
			  const struct stretch_totals *worst)
{
	const char *name = format_task(ui->doc, worst->longest_task, 0);
	const char *length = format_duration(ui->doc, worst->longest);

	if (kind == STRETCH_RUNNABLE || kind == STRETCH_PREEMPTED) {
		navigate_to_worst_wakeup(
			ui->cursor,
			(struct task_totals){ .task = worst->longest_task,
					      .worst_wait = worst->longest,
					      .worst_wait_at = worst->longest_at,
					      .worst_latency =
						      worst->longest_was_woken ? worst->longest : 0,
					      .worst_latency_at = worst->longest_at });
		return;
	}
	if (kind == STRETCH_RUNNING)
		workspace_say(ui->workspace, _("%s ran for %s from this switch"), name, length);
	else if (kind == STRETCH_ASLEEP)
		workspace_say(ui->workspace, _("%s slept for %s from this switch"), name, length);
	else if (worst->longest)
		workspace_say(ui->workspace, _("%s came to this CPU after a wait of %s"), name,
			      length);
	else
		workspace_say(ui->workspace, _("%s came to this CPU from another"), name);
	cursor_jump_and_show(ui->cursor, worst->longest_at);
}

static void go_to_worst(struct tasks_pane *tasks, const struct task_row *row, enum action action)
{
	struct ui_context *ui = tasks->list.pane.ui;
	const enum task_figure figure = action == ACTION_LARGEST ? tasks->figure : TASKS_MAX_WAIT;

	if (!instances[figure].hint) {
		workspace_say(ui->workspace, "%s", _("this column has no worst instance"));
	} else if (times_of(tasks)) {
		const struct stretch_totals worst = task_row_stretches(
			row, &tasks->rows, &tasks->times, instances[figure].kind);

		if (worst.has_longest || instances[figure].kind == STRETCH_RUNNABLE)
			go_to_stretch(ui, instances[figure].kind, &worst);
		else
			workspace_say(ui->workspace, "%s", _("none is recorded for this task"));
	} else if (!ui->doc->whole.has_schedule ||
		   (figure == TASKS_MAX_WAIT && row->threads == 1)) {
		navigate_to_worst_wakeup(ui->cursor, row->totals);
	} else {
		if (tasks->result.job.cancelled)
			async_result_reset(&tasks->result);
		cursor_retry_later(ui->cursor, action);
	}
}

static void set_folded(struct tasks_pane *tasks, size_t place, bool folded)
{
	if (task_rows_threads(&tasks->rows, place) > 1)
		map_set(&tasks->folded, tasks->rows.order.items[place].process,
			1 + (uint64_t)folded);
}

static void fold(struct tasks_pane *tasks, const struct task_row *row, enum action action)
{
	const bool folds = action == ACTION_OPEN
				   ? !is_folded(tasks, row->place)
				   : action == ACTION_FOLD || action == ACTION_FOLD_ALL;

	set_folded(tasks, row->place, folds);
	for (size_t i = 0; action >= ACTION_FOLD_ALL && i < tasks->rows.order.count; i++)
		set_folded(tasks, i, folds);
	list_rows(tasks);
	select_task(tasks, row->task, row->threads > 1);
}

/* After the last column comes the order of the tids. */
static void sort_by_next(struct tasks_pane *tasks)
{
	const size_t next = tasks->order == TASKS_NAME ? 0 : place_of(tasks, tasks->order) + 1;

	tasks->order = next < tasks->offered.count ? tasks->offered.items[next] : TASKS_NAME;
	tasks->figure = tasks->order == TASKS_NAME ? tasks->figure : tasks->order;
	tasks->is_sorted = tasks->rows_are_stale = true;
	tasks->list.cursor = 0;
}

static bool act(struct pane *pane, enum action action)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;

	refresh_rows(tasks);

	const struct task_row row = row_at(tasks, tasks->list.cursor);
	const size_t place = place_of(tasks, tasks->figure);

	if (!row.threads)
		return list_act(pane, action);
	if (action == ACTION_OPEN && row.threads == 1)
		narrow(pane->ui, &row.totals);
	else if (action == ACTION_OPEN || (action >= ACTION_FOLD && action <= ACTION_UNFOLD_ALL))
		fold(tasks, &row, action);
	else if (action == ACTION_WORST_WAKEUP || action == ACTION_LARGEST)
		go_to_worst(tasks, &row, action);
	else if (action == ACTION_SORT)
		sort_by_next(tasks);
	else if (action == ACTION_LEFT)
		tasks->figure = tasks->offered.items[place - (place > 0)];
	else if (action == ACTION_RIGHT)
		tasks->figure = tasks->offered.items[MIN(place + 1, tasks->offered.count - 1)];
	else
		return list_act(pane, action);
	return true;
}

static void detail(struct pane *pane, struct pen *pen)
{
	const struct tasks_pane *tasks = (const struct tasks_pane *)pane;
	const struct task_row row = row_at(tasks, tasks->list.cursor);
	const char *worst = instances[tasks->figure].hint;

	draw_hints(pen,
		   (const struct hint[]){ { worst ? ACTION_LARGEST : ACTION_NONE, worst }, { 0 } });
	draw_hints(pen, (const struct hint[]){ { ACTION_RIGHT, N_("next column") },
					       { ACTION_SORT, N_("sort") },
					       { ACTION_OPEN, row.threads > 1
								      ? N_("fold or unfold")
								      : N_("show only this task") },
					       { ACTION_SEARCH, N_("search") },
					       { 0 } });
}

static void free_members(struct pane *pane)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;

	async_result_reset(&tasks->result);
	schedule_times_free(&tasks->times);
	task_table_free(&tasks->of_range);
	timeline_free(&tasks->activity);
	map_free(&tasks->folded);
	task_rows_free(&tasks->rows);
	free(tasks->shown.items);
	free(tasks->offered.items);
}

static void carry_over(struct pane *pane, const struct pane *old)
{
	struct tasks_pane *tasks = (struct tasks_pane *)pane;
	const struct tasks_pane *before = (const struct tasks_pane *)old;
	const struct task_row selected = row_at(before, before->list.cursor);

	list_carry_over(pane, old);
	tasks->order = before->order;
	tasks->figure = before->figure;
	tasks->is_sorted = before->is_sorted;
	tasks->left = before->left;
	for (size_t i = 0; i < before->folded.capacity; i++) {
		const struct map_slot *slot = &before->folded.slots[i];

		if (slot->value)
			map_set(&tasks->folded,
				document_same_task(pane->ui->doc, old->ui->doc,
						   (uint32_t)slot->key),
				slot->value);
	}
	if (before->list.cursor && selected.threads == 1)
		tasks->wanted = document_same_task(pane->ui->doc, old->ui->doc, selected.task);
}

struct pane *tasks_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.show = show,
		.carry_over = carry_over,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
	};
	struct tasks_pane *tasks = list_new(ui, &operations, sizeof(*tasks), draw_row, 2);

	tasks->wanted = TASK_NONE;
	tasks->table = &tasks->of_range;
	tasks->figures = (struct table){ ui->doc->set, .get = get_figure };
	tasks->activity.events_per_column = EVENTS_PER_COLUMN;
	return &tasks->list.pane;
}
