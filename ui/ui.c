#include "ui/ui.h"

#include <time.h>

#include "lib/i18n.h"
#include "lib/thread.h"
#include "ui/actions.h"
#include "ui/config.h"
#include "ui/filters.h"
#include "ui/format.h"
#include "ui/layout.h"
#include "ui/moves.h"

#define PROGRESS_MILLISECONDS 100
#define RETRY_MILLISECONDS 20
/* However fast keys come, the screen is drawn this often. */
#define MOST_INPUT_NANOSECONDS (100 * 1000 * 1000)

#define TYPE_AHEAD_NANOSECONDS (250 * 1000 * 1000)

struct ui {
	struct browser *sides[2], *active;
	struct pane *comparison;
	int64_t last_input; /* that came with no move under way */
	bool more_input;    /* curses may hold keys that a wait would not notice */
};

static void set_comparison(struct ui *ui, bool wanted)
{
	pane_free(ui->comparison);
	ui->comparison = wanted && ui->sides[1] ? diff_pane_new(ui->sides[0], ui->sides[1]) : NULL;
	for (size_t side = 0; side < COUNT_OF(ui->sides) && ui->sides[side]; side++)
		ui->sides[side]->tabs[TAB_DIFF] = ui->comparison;
}

/* The same event by its number if the trace has only grown, which is known once it is indexed. */
static void carry_cursor_over(struct browser *old, struct browser *new)
{
	const struct event *event = browser_event(old);

	if (event && old->previewing)
		jump_to_position(new,
				 (struct position){ .kind = POSITION_TIME, .value = event->time });
	else if (event)
		jump_to_same_event(new, event_number(old->set, event, old->at), event->time);
}

static void carry_over(struct browser *old, struct browser *new)
{
	const struct filters *filters = &old->filters;

	new->time_mode = old->time_mode == TIME_WALL_CLOCK && !new->set->to_unix.known
				 ? TIME_ABSOLUTE
				 : old->time_mode;
	new->time_mode_is_chosen = true;
	new->maximised = old->maximised;
	new->last_listing = old->last_listing;
	new->tab = old->tab;
	browser_say(new, "%s", _("reloaded"));
	browser_complain(new, filters_set_grep(new, filters->grep ? filters->grep : ""));
	browser_complain(new, filters_set_where(new, filters->where ? filters->where : ""));
	browser_complain(new, filters_set_search(new, filters->search ? filters->search : ""));
	filters_hide_routine(new, filters->filter.hide_routine);
	if (filters->filter.task != TASK_NONE)
		filters_set_task(
			new,
			catalog_add_task(new->set->catalog,
					 catalog_task(old->set->catalog, filters->filter.task)->key,
					 0));
	carry_cursor_over(old, new);
}

static void reload(struct ui *ui)
{
	struct browser *old = ui->active;
	struct trace_request requests[LIMIT_TRACES];
	struct trace_set *set;

	old->wants_reload = false;
	for (uint32_t i = 0; i < old->set->count; i++)
		requests[i] = (struct trace_request){ old->set->members[i].trace->path,
						      old->set->members[i].user_shift };

	struct error *error = trace_set_open(requests, old->set->count, &old->set->options, &set);

	if (error) {
		browser_complain(old, error);
		return;
	}
	set_comparison(ui, false);
	ui->active = ui->sides[old == ui->sides[1]] = browser_new(set, old->fold_loops);
	carry_over(old, ui->active);
	browser_free(old);
	set_comparison(ui, true);
}

/* A key typed ahead is meant for the place that the key before it leads to, if that comes soon. */
static void let_move_finish(const struct ui *ui)
{
	struct browser *browser = ui->active;

	while ((browser->errand.kind || job_is_out(&browser->seeker.job)) &&
	       monotonic_now() < ui->last_input + TYPE_AHEAD_NANOSECONDS) {
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
		browser_update(browser);
	}
}

static void take_input(struct ui *ui)
{
	const int64_t end = monotonic_now() + MOST_INPUT_NANOSECONDS;
	struct terminal_input input;

	while (!ui->active->wants_quit && terminal_read(&input)) {
		struct browser *browser = ui->active;

		if (input.kind == INPUT_KEY && key_action(input.key) != ACTION_CANCEL &&
		    key_action(input.key) != ACTION_QUIT)
			let_move_finish(ui);

		const bool was_waiting = browser->errand.kind || job_is_out(&browser->seeker.job);

		browser_input(browser, &input);
		ui->last_input = was_waiting ? ui->last_input : monotonic_now();
		if (browser->hand_over)
			ui->active = browser->hand_over;
		browser->hand_over = NULL;
		if (ui->active->wants_reload)
			reload(ui);
		browser_update(ui->active);
		if (monotonic_now() > end) {
			ui->more_input = true;
			return;
		}
	}
}

/* With nothing running it sleeps until the next key. */
static void run_loop(struct ui *ui)
{
	for (;;) {
		ui->more_input = ui->active->wants_another_turn = false;
		browser_update(ui->active);
		take_input(ui);
		if (ui->active->wants_quit || terminal_must_quit())
			return;

		struct browser *browser = ui->active;
		const bool was_busy = browser_is_busy(browser);

		layout_draw(browser);
		if (browser->wants_another_turn || browser->errand.kind)
			terminal_wait(ui->more_input ? 0 : RETRY_MILLISECONDS);
		else
			terminal_wait(ui->more_input			     ? 0
				      : was_busy || browser_is_busy(browser) ? PROGRESS_MILLISECONDS
									     : -1);
	}
}

static void apply_request(struct browser *browser, const struct ui_request *request)
{
	if (request->grep) {
		/* A pattern of its own that starts with '!' must not be taken for an inverted one.
		 */
		const char *prefix = request->ignore_case && regex_has_capitals(request->grep)
					     ? "(?i)"
				     : *request->grep == '!' ? "\\"
							     : "";

		browser_complain(browser,
				 filters_set_grep(browser, format_string("%s%s%s",
									 request->invert ? "!" : "",
									 prefix, request->grep)));
	}
	if (request->where)
		browser_complain(browser, filters_set_where(browser, request->where));
	if (request->at)
		jump_from_start(browser, *request->at);
	if (browser->previewing)
		browser_show(browser, TAB_EVENTS);
}

struct error *ui_run(const struct ui_request *request)
{
	struct config config;
	struct ui ui = { 0 };
	struct error *error = config_load(&config);

	if (!error)
		error = terminal_open(config.mouse);
	if (error) {
		trace_set_close(request->set);
		trace_set_close(request->compared);
		return error;
	}
	styles_start(request->ascii || config.ascii);
	ui.active = ui.sides[0] = browser_new(request->set, config.loops);
	ui.sides[1] = request->compared ? browser_new(request->compared, config.loops) : NULL;
	set_comparison(&ui, true);
	browser_show(ui.active, TAB_DIFF);
	apply_request(ui.active, request);
	run_loop(&ui);
	terminal_close();
	set_comparison(&ui, false);
	browser_free(ui.sides[0]);
	browser_free(ui.sides[1]);
	return NULL;
}
