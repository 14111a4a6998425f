#include "ui/actions.h"

#include <curses.h>

#include "lib/i18n.h"
#include "ui/bars.h"
#include "ui/draw/event_row.h"
#include "ui/model/selection.h"
#include "ui/layout.h"
#include "ui/panes/minimap.h"
#include "ui/model/cursor.h"
#include "ui/clipboard.h"
#include "ui/model/navigate.h"
#include "ui/save.h"

#define WHEEL_ROWS 3

static struct error *accept_position(struct browser *browser, const char *line)
{
	const struct pane *pane = browser_pane(browser);
	struct position position;

	if (!*skip_spaces(line))
		return NULL;

	struct error *error = position_parse(line, browser->set, &position);

	if (error)
		return error;
	jump_to_position(browser, position);
	if (browser->previewing)
		browser_show(browser, TAB_EVENTS);
	else if (!pane->operations->lists_events && pane != browser->tabs[TAB_TIMELINE])
		browser_show_cursor(browser);
	return NULL;
}

static const struct prompt_kind position_prompt = {
	.label = N_("Go to: "),
	.hint = N_("A timestamp, @4.13, +1.5ms, -2s, 12:30:01, 90%, #NUMBER or fFRAME."),
	.history = "position",
	.accept = accept_position,
};

static void turn_tab(struct browser *browser, uint32_t step)
{
	enum tab tab = browser->tab;

	do
		tab = (tab + step) % TAB_COUNT;
	while (!browser->tabs[tab]);
	browser_show(browser, tab);
}

static void mark_range(struct browser *browser)
{
	if (!browser_indexed_event(browser))
		return;
	if (browser->range.state == RANGE_NONE) {
		browser->range.state = RANGE_MARKING;
		browser->range.anchor = browser->at;
		browser_say(browser, _("move to the other end of the range, and press %s again"),
			    action_key(ACTION_RANGE));
		return;
	}
	browser->range.state = browser->range.state == RANGE_MARKING ? RANGE_SET : RANGE_NONE;
	browser->range.end = browser->at;
	browser->selection_version++;
	if (browser->range.state == RANGE_NONE) {
		browser_say(browser, "%s", _("the range is cleared"));
		return;
	}

	/* A range of one call is that call from its entry to its exit. */
	const uint64_t partner = browser->at == browser->range.anchor
					 ? find_partner(&browser->cursor, browser->at)
					 : ORDINAL_NONE;

	if (partner != ORDINAL_NONE)
		browser->range.end = partner;
	browser_say(browser,
		    _("tasks, graph, report and export now cover this range; %s clears it"),
		    action_key(ACTION_RANGE));
}

static void toggle_bookmark(struct browser *browser)
{
	const struct event *event = browser_indexed_event(browser);
	struct text label = { 0 };

	if (!event)
		return;

	const uint64_t number = event_number(browser->set, event, browser->at);
	const bool exists = bookmarks_find(&browser->bookmarks, number, event->time);

	event_text(browser->set, event, &label);
	if (exists)
		browser_say(browser, "%s", _("the bookmark is removed"));
	else
		browser_say(browser, _("the bookmark is set; %s lists them"),
			    action_key(ACTION_BOOKMARKS));
	browser_complain(browser, bookmarks_change(&browser->bookmarks, number, event->time,
						   exists ? NULL : text_terminate(&label)));
	text_free(&label);
}

static void cycle_time_mode(struct browser *browser)
{
	static const char *const names[] = { N_("times count from the start"),
					     N_("times are as the trace records them"),
					     N_("times are wall-clock times") };

	if (browser->set->clock == CLOCK_KIND_NONE) {
		browser_say(browser, "%s", _("this trace has no clock"));
		return;
	}
	browser->time_mode = (browser->time_mode + 1) % (browser->set->to_unix.known ? 3 : 2);
	browser_say(browser, "%s", _(names[browser->time_mode]));
}

static void cancel(struct browser *browser)
{
	struct matches *shown = browser->filters.shown;
	const bool counting = shown && matches_status(shown).running;
	const bool working = jobs_cancel(&browser->jobs, false) || counting || browser->errand.kind;

	if (counting)
		matches_stop_counting(shown);
	browser->errand.kind = ERRAND_NONE;
	if (working)
		browser_say(browser, "%s", _("cancelled"));
	else if (browser->range.state == RANGE_MARKING)
		browser->range.state = RANGE_NONE;
	else if (browser->overlays.count)
		browser_pop(browser);
	else if (browser->filters.search)
		error_free(filters_set_search(browser, ""));
}

static uint32_t selected_name(struct browser *browser)
{
	struct pane *pane = browser_pane(browser);

	return pane->operations->name ? pane->operations->name(pane) : browser_name(browser);
}

static void toggle_task(struct browser *browser)
{
	const struct event *event = browser_event(browser);

	filters_set_task(browser, browser->filters.filter.task == TASK_NONE && event ? event->task
										     : TASK_NONE);
}

static void toggle_routine(struct browser *browser)
{
	if (!browser->whole.summary.routine && !browser->filters.filter.hide_routine) {
		browser_say(browser, "%s", _("this trace has no routine queries"));
		return;
	}
	filters_hide_routine(browser, !browser->filters.filter.hide_routine);
}

static void act_on_name(struct browser *browser, enum action action)
{
	const uint32_t name = selected_name(browser);

	if (name && action == ACTION_CALLERS) {
		browser_push(browser, callers_pane_new(browser, name));
	} else if (name) {
		browser_show(browser, TAB_EVENTS);
		filters_show_name(browser, name);
	}
}

static bool open_pane_or_prompt(struct browser *browser, enum action action)
{
	static const struct {
		enum action action;
		struct pane *(*pane)(struct browser *browser);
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
	};

	for (size_t i = 0; i < COUNT_OF(openers); i++) {
		if (openers[i].action != action)
			continue;
		if (openers[i].pane)
			browser_push(browser, openers[i].pane(browser));
		else
			prompt_open(&browser->prompt, openers[i].prompt, "");
		return true;
	}
	return false;
}

static bool run_simple_action(struct browser *browser, enum action action)
{
	static void (*const handlers[ACTION_COUNT])(struct browser * browser) = {
		[ACTION_LAST] = jump_to_end,
		[ACTION_BACK] = jump_back,
		[ACTION_BOOKMARK] = toggle_bookmark,
		[ACTION_RANGE] = mark_range,
		[ACTION_ALL_TASKS] = toggle_task,
		[ACTION_ROUTINE] = toggle_routine,
		[ACTION_CANCEL] = cancel,
		[ACTION_TIME_MODE] = cycle_time_mode,
		[ACTION_COPY_ROW] = copy_row,
		[ACTION_COPY_COMMAND] = copy_command,
		[ACTION_EDIT_SOURCE] = edit_source,
		[ACTION_EXPORT] = transfer_export,
	};

	if (handlers[action])
		handlers[action](browser);
	return handlers[action];
}

static void act_anywhere(struct browser *browser, enum action action)
{
	struct pane *timeline = browser->tabs[TAB_TIMELINE];

	if (action >= ACTION_EVENTS && action <= ACTION_DIFF)
		browser_show(browser, (enum tab)(action - ACTION_EVENTS));
	else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE)
		turn_tab(browser, action == ACTION_NEXT_PANE ? 1 : TAB_COUNT - 1);
	else if (action == ACTION_MAXIMISE)
		browser->maximised = !browser->maximised;
	else if (action == ACTION_CLOSE && browser->overlays.count)
		browser_pop(browser);
	else if (action == ACTION_CLOSE || action == ACTION_QUIT)
		browser->wants_quit = action == ACTION_QUIT || !transfer_is_in_the_way(browser);
	else if (action == ACTION_FIRST && jump_to(browser, 0))
		land_on_shown_event(browser, 0, false);
	else if (action == ACTION_OPEN && browser_event(browser))
		browser_push(browser, inspector_pane_new(browser, false));
	else if (action == ACTION_SEARCH_NEXT || action == ACTION_SEARCH_PREVIOUS)
		search_events(browser, action == ACTION_SEARCH_PREVIOUS);
	else if (action == ACTION_CALLERS || action == ACTION_THIS_VALUE)
		act_on_name(browser, action);
	else if (action == ACTION_RELOAD)
		browser->wants_reload = !transfer_is_in_the_way(browser);
	else if (action == ACTION_REDRAW)
		clearok(curscr, TRUE);
	else if (action == ACTION_SAVE_BLOB)
		browser_say(browser,
			    _("select a blob or a string in the inspector first; %s opens it"),
			    action_key(ACTION_OPEN));
	else if (action >= ACTION_ZOOM_IN && action <= ACTION_FIT &&
		 browser_pane(browser)->operations->lists_events) {
		if (!layout_of(browser).strip.height)
			browser_show(browser, TAB_TIMELINE);
		layout_place_panes(browser);
		timeline->operations->act(timeline, action);
	}
}

static void act(struct browser *browser, enum action action)
{
	struct pane *pane = browser_pane(browser);

	if (!pane->operations->act(pane, action) && !relatives_act(browser, action) &&
	    !open_pane_or_prompt(browser, action) && !run_simple_action(browser, action))
		act_anywhere(browser, action);
}

static bool give_mouse(struct pane *pane, struct rect area, const struct terminal_input *input)
{
	return rect_holds(area, input->y, input->x) && pane->operations->mouse &&
	       pane->operations->mouse(pane, input->kind, input->y - area.y, input->x - area.x);
}

static void use_mouse(struct browser *browser, const struct terminal_input *input)
{
	const struct layout layout = layout_of(browser);

	if (give_mouse(browser_pane(browser), layout.main, input) ||
	    give_mouse(browser->tabs[TAB_TIMELINE], layout.strip, input) ||
	    give_mouse(browser->tabs[TAB_TASKS], layout.tasks, input))
		return;
	if (input->kind != INPUT_CLICK) {
		for (uint32_t row = 0; row < WHEEL_ROWS; row++)
			act(browser, input->kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
	} else if (rect_holds(layout.minimap, input->y, input->x)) {
		minimap_click(browser, input->x);
	} else if (rect_holds(layout.title, input->y, input->x) &&
		   title_tab_at(browser, layout.title, input->x) != TAB_COUNT) {
		browser_show(browser, title_tab_at(browser, layout.title, input->x));
	}
}

void browser_input(struct browser *browser, const struct terminal_input *input)
{
	layout_place_panes(browser);
	if (input->kind == INPUT_RESIZE)
		return;
	free(browser->message);
	browser->message = NULL;
	if (browser->prompt.kind && input->kind == INPUT_KEY)
		prompt_key(&browser->prompt, browser, input->key);
	else if (browser->prompt.kind)
		return;
	else if (input->kind != INPUT_KEY)
		use_mouse(browser, input);
	else if (input_action(input))
		act(browser, input_action(input));
	else
		browser_say(browser, _("that key does nothing here; %s lists the keys"),
			    action_key(ACTION_HELP));
}
