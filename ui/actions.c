#include "ui/actions.h"

#include <curses.h>

#include "lib/i18n.h"
#include "ui/bars.h"
#include "ui/clipboard.h"
#include "ui/cut_keys.h"
#include "ui/draw/event_row.h"
#include "ui/editor.h"
#include "ui/layout.h"
#include "ui/model/navigate.h"
#include "ui/model/row_settings.h"
#include "ui/panes/graphics/graphics.h"
#include "ui/panes/minimap.h"
#include "ui/panes/panes.h"
#include "ui/panes/why.h"
#include "ui/prompts.h"
#include "ui/save.h"

#define WHEEL_ROWS 3

static void turn_tab(struct ui_context *ui, uint32_t step)
{
	enum tab tab = ui->workspace->tab;

	do
		tab = (tab + step) % TAB_COUNT;
	while (!ui->workspace->tabs[tab]);
	workspace_show(ui->workspace, tab);
}

static void mark_range(struct ui_context *ui)
{
	const enum range_state state = selection_range_state(ui->selection);
	uint64_t from, to;

	if (!cursor_indexed_event(ui->cursor))
		return;
	if (state == RANGE_NONE) {
		selection_set_range(ui->selection, RANGE_MARKING, cursor_ordinal(ui->cursor));
		workspace_say(ui->workspace,
			      _("move to the other end of the range, and press %s again"),
			      action_key(ACTION_RANGE));
		return;
	}
	if (state == RANGE_SET) {
		selection_set_range(ui->selection, RANGE_NONE, 0);
		workspace_say(ui->workspace, "%s", _("the range is cleared"));
		return;
	}
	selection_range(ui->selection, &from, &to);

	/* A range of one call is that call from its entry to its exit. */
	const uint64_t partner =
		to - from == 1 ? find_partner(&ui->doc->reader, from) : ORDINAL_NONE;

	selection_set_range(ui->selection, RANGE_SET,
			    partner != ORDINAL_NONE ? partner : cursor_ordinal(ui->cursor));
	workspace_say(ui->workspace,
		      _("tasks, graph, report and export now cover this range; %s clears it"),
		      action_key(ACTION_RANGE));
}

static void toggle_bookmark(struct ui_context *ui)
{
	const struct event *event = cursor_indexed_event(ui->cursor);
	struct text label = { 0 };

	if (!event)
		return;

	const uint64_t number = event_number(ui->doc->set, event, cursor_ordinal(ui->cursor));
	const bool exists = bookmarks_find(cursor_bookmarks(ui->cursor), number, event->time);

	event_row_text(ui->doc->set, event, &label);
	if (exists)
		workspace_say(ui->workspace, "%s", _("the bookmark is removed"));
	else
		workspace_say(ui->workspace, _("the bookmark is set; %s lists them"),
			      action_key(ACTION_BOOKMARKS));
	workspace_complain(ui->workspace,
			   bookmarks_change(cursor_bookmarks(ui->cursor), number, event->time,
					    exists ? NULL : text_terminate(&label)));
	text_free(&label);
}

static void cycle_time_mode(struct ui_context *ui)
{
	static const char *const names[] = { N_("times count from the start"),
					     N_("times are as the trace records them"),
					     N_("times are wall-clock times") };

	if (ui->doc->set->clock == CLOCK_KIND_NONE) {
		workspace_say(ui->workspace, "%s", _("this trace has no clock"));
		return;
	}
	ui->doc->time_mode = (ui->doc->time_mode + 1) % (ui->doc->set->to_unix.known ? 3 : 2);
	workspace_say(ui->workspace, "%s", _(names[ui->doc->time_mode]));
}

static void toggle_wrap(struct ui_context *ui)
{
	row_settings_set_wrap(!row_settings_wrap());
	workspace_say(ui->workspace, "%s",
		      row_settings_wrap() ? _("long rows of the events and the tree are wrapped")
					  : _("long rows are cut"));
}

static void cancel(struct ui_context *ui)
{
	struct matches *shown = selection_shown(ui->selection);
	const bool counting = shown && matches_status(shown).running;
	const bool working = jobs_busy(ui->jobs) || counting || cursor_pending(ui->cursor);

	if (counting)
		matches_stop_counting(shown);
	while (jobs_busy(ui->jobs))
		jobs_drop(ui->jobs, jobs_busy(ui->jobs));
	cursor_cancel_pending(ui->cursor);
	if (working)
		workspace_say(ui->workspace, "%s", _("cancelled"));
	else if (selection_range_state(ui->selection) == RANGE_MARKING)
		selection_set_range(ui->selection, RANGE_NONE, 0);
	else if (ui->workspace->overlays.count)
		workspace_pop(ui->workspace);
	else if (selection_line(ui->selection, LINE_SEARCH))
		error_free(selection_set_line(ui->selection, LINE_SEARCH, ""));
}

static uint32_t selected_name(struct ui_context *ui)
{
	struct pane *pane = workspace_pane(ui->workspace);

	return pane->operations->name ? pane->operations->name(pane) : cursor_name(ui->cursor);
}

static void toggle_task(struct ui_context *ui)
{
	const struct event *event = cursor_event(ui->cursor);

	selection_set_task(ui->selection,
			   selection_filter(ui->selection)->task == TASK_NONE && event ? event->task
										       : TASK_NONE);
}

static void toggle_routine(struct ui_context *ui)
{
	if (!ui->doc->whole.summary.routine && !selection_filter(ui->selection)->hide_routine) {
		workspace_say(ui->workspace, "%s", _("this trace has no routine queries"));
		return;
	}
	selection_hide_routine(ui->selection, !selection_filter(ui->selection)->hide_routine);
}

static void undo(struct ui_context *ui)
{
	if (!selection_undo(ui->selection))
		workspace_say(ui->workspace, "%s", _("there is nothing to undo"));
}

/* Filters for the events whose name or function is @id. */
static void show_name(struct ui_context *ui, uint32_t id)
{
	const struct name *name = catalog_name(ui->doc->set->catalog, id);
	const struct event *event = cursor_event(ui->cursor);
	struct text line = { 0 };

	/* The row of a table may stand for calls, for plain events, or for both. */
	if (!event || event->name == id || event->function != id) {
		text_string(&line, "name == ");
		expression_quote(name->text, name->length, &line);
	}
	if (!event || event->name != id) {
		text_string(&line, line.length ? " || function == " : "function == ");
		expression_quote(name->text, name->length, &line);
	}
	workspace_complain(ui->workspace,
			   selection_set_line(ui->selection, LINE_WHERE, text_terminate(&line)));
	text_free(&line);
}

static void act_on_name(struct ui_context *ui, enum action action)
{
	const uint32_t name = selected_name(ui);

	if (name && action == ACTION_CALLERS) {
		workspace_push(ui->workspace, callers_pane_new(ui, name));
	} else if (name) {
		workspace_show(ui->workspace, TAB_EVENTS);
		show_name(ui, name);
	}
}

static bool open_pane_or_prompt(struct ui_context *ui, enum action action)
{
	static const struct {
		enum action action;
		struct pane *(*pane)(struct ui_context *ui);
		const struct prompt_kind *prompt;
	} openers[] = {
		{ ACTION_INFO, info_pane_new, NULL },
		{ ACTION_HELP, help_pane_new, NULL },
		{ ACTION_STACKS, stacks_pane_new, NULL },
		{ ACTION_BOOKMARKS, bookmarks_pane_new, NULL },
		{ ACTION_GO_TO, NULL, &position_prompt },
		{ ACTION_SEARCH, NULL, &search_prompt },
		{ ACTION_GREP, NULL, &grep_prompt },
		{ ACTION_WHERE, NULL, &where_prompt },
		{ ACTION_COMMAND, NULL, &command_prompt },
		{ ACTION_PLOT, NULL, &plot_prompt },
		{ ACTION_LANE, NULL, &lane_prompt },
	};

	for (size_t i = 0; i < COUNT_OF(openers); i++) {
		if (openers[i].action != action)
			continue;
		if (openers[i].pane)
			workspace_push(ui->workspace, openers[i].pane(ui));
		else
			prompt_open(&ui->workspace->prompt, openers[i].prompt, ui, "");
		return true;
	}
	return false;
}

static void show_state(struct ui_context *ui)
{
	workspace_complain(ui->workspace, state_pane_open(ui));
}

static void show_life(struct ui_context *ui)
{
	if (cursor_indexed_event(ui->cursor))
		workspace_complain(ui->workspace,
				   life_pane_open(ui, cursor_ordinal(ui->cursor), NULL, 0));
}

static bool run_simple_action(struct ui_context *ui, enum action action)
{
	static void (*const handlers[ACTION_COUNT])(struct ui_context * ui) = {
		[ACTION_STATE] = show_state,	    [ACTION_LIFE] = show_life,
		[ACTION_WHY] = why_pane_open_here,  [ACTION_BOOKMARK] = toggle_bookmark,
		[ACTION_RANGE] = mark_range,	    [ACTION_ALL_TASKS] = toggle_task,
		[ACTION_ROUTINE] = toggle_routine,  [ACTION_UNDO] = undo,
		[ACTION_CANCEL] = cancel,	    [ACTION_TIME_MODE] = cycle_time_mode,
		[ACTION_COPY_ROW] = copy_row,	    [ACTION_COPY_COMMAND] = copy_command,
		[ACTION_EDIT_SOURCE] = edit_source, [ACTION_COLUMNS] = columns_prompt_open,
		[ACTION_WRAP] = toggle_wrap,
	};

	if (handlers[action])
		handlers[action](ui);
	return handlers[action];
}

static void save_blob(struct browser *browser)
{
	struct ui_context *ui = &browser->ui;
	struct pane *pane = workspace_pane(ui->workspace);
	uint64_t ordinal, number;

	if (pane->operations->blob && pane->operations->blob(pane, &ordinal, &number))
		saver_save_value(browser->saver, ordinal, number);
	else
		workspace_say(ui->workspace,
			      _("select a blob or a string in the inspector first; %s opens it"),
			      action_key(ACTION_OPEN));
}

static void act_anywhere(struct browser *browser, enum action action)
{
	struct ui_context *ui = &browser->ui;
	struct pane *timeline = ui->workspace->tabs[TAB_TIMELINE];

	if (action >= ACTION_EVENTS && action <= ACTION_DIFF)
		workspace_show(ui->workspace, (enum tab)(action - ACTION_EVENTS));
	else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE)
		turn_tab(ui, action == ACTION_NEXT_PANE ? 1 : TAB_COUNT - 1);
	else if (action == ACTION_MAXIMISE)
		browser->maximised = !browser->maximised;
	else if (action == ACTION_CLOSE && ui->workspace->overlays.count)
		workspace_pop(ui->workspace);
	else if (action == ACTION_CLOSE || action == ACTION_QUIT)
		browser->wants_quit = action == ACTION_QUIT || !saver_is_in_the_way(browser->saver);
	else if (action == ACTION_FIRST && cursor_jump_to(ui->cursor, 0))
		cursor_land_on_shown(ui->cursor, 0, false);
	else if (action == ACTION_OPEN && cursor_event(ui->cursor))
		workspace_push(ui->workspace, inspector_pane_new(ui, false));
	else if (action == ACTION_SEARCH_NEXT || action == ACTION_SEARCH_PREVIOUS)
		search_in_pane(ui, action == ACTION_SEARCH_PREVIOUS);
	else if (action == ACTION_CALLERS || action == ACTION_THIS_VALUE)
		act_on_name(ui, action);
	else if (action == ACTION_RELOAD)
		browser->wants_reload = !saver_is_in_the_way(browser->saver);
	else if (action == ACTION_REDRAW)
		clearok(curscr, TRUE);
	else if (action == ACTION_LAST)
		cursor_jump_to_end(ui->cursor);
	else if (action == ACTION_BACK)
		cursor_jump_back(ui->cursor);
	else if (action == ACTION_EXPORT)
		saver_export(browser->saver);
	else if (action == ACTION_SAVE_BLOB)
		save_blob(browser);
	else if (action >= ACTION_ZOOM_IN && action <= ACTION_FIT &&
		 workspace_pane(ui->workspace)->operations->lists_events) {
		if (!layout_of(browser).strip.height)
			workspace_show(ui->workspace, TAB_TIMELINE);
		layout_place_panes(browser);
		timeline->operations->act(timeline, action);
	}
}

static void act(struct browser *browser, enum action action)
{
	struct ui_context *ui = &browser->ui;
	struct pane *pane = workspace_pane(ui->workspace);

	if (!pane->operations->act(pane, action) && !navigate_act(ui->cursor, action) &&
	    !open_pane_or_prompt(ui, action) && !run_simple_action(ui, action) &&
	    !cut_keys_act(ui, action))
		act_anywhere(browser, action);
}

static bool give_mouse(struct pane *pane, struct rect area, const struct terminal_input *input)
{
	return rect_holds(area, input->y, input->x) && pane->operations->mouse &&
	       pane->operations->mouse(pane, input->kind, input->y - area.y, input->x - area.x);
}

static void use_mouse(struct browser *browser, const struct terminal_input *input)
{
	struct ui_context *ui = &browser->ui;
	const struct layout layout = layout_of(browser);

	if (give_mouse(workspace_pane(ui->workspace), layout.main, input) ||
	    give_mouse(ui->workspace->tabs[TAB_TIMELINE], layout.strip, input) ||
	    give_mouse(ui->workspace->tabs[TAB_TASKS], layout.tasks, input))
		return;
	if (input->kind != INPUT_CLICK) {
		for (uint32_t row = 0; row < WHEEL_ROWS; row++)
			act(browser, input->kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
	} else if (rect_holds(layout.minimap, input->y, input->x)) {
		minimap_click(browser->minimap, ui, input->x);
	} else if (rect_holds(layout.title, input->y, input->x) &&
		   title_tab_at(ui, layout.title, input->x) != TAB_COUNT) {
		workspace_show(ui->workspace, title_tab_at(ui, layout.title, input->x));
	}
}

void browser_input(struct browser *browser, const struct terminal_input *input)
{
	struct ui_context *ui = &browser->ui;

	layout_place_panes(browser);
	if (input->kind == INPUT_RESIZE)
		return;
	cursor_settle(ui->cursor);
	free(ui->workspace->message);
	ui->workspace->message = NULL;
	if (ui->workspace->prompt.kind && input->kind == INPUT_KEY)
		prompt_key(&ui->workspace->prompt, input->key);
	else if (ui->workspace->prompt.kind)
		return;
	else if (input->kind != INPUT_KEY)
		use_mouse(browser, input);
	else if (input_action(input))
		act(browser, input_action(input));
	else
		workspace_say(ui->workspace, _("that key does nothing here; %s lists the keys"),
			      action_key(ACTION_HELP));
}
