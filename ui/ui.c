#include "ui/ui.h"

#include <time.h>

#include "lib/thread.h"
#include "ui/actions.h"
#include "ui/model/config.h"
#include "ui/model/selection.h"
#include "ui/model/format.h"
#include "ui/layout.h"
#include "ui/model/cursor.h"
#include "ui/reload.h"

#define PROGRESS_MILLISECONDS 100
#define RETRY_MILLISECONDS 20
/* However fast keys come, the screen is drawn this often. */
#define MOST_INPUT_NANOSECONDS (100 * 1000 * 1000)

#define WORK_PER_TURN 150000 /* see node_work() */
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

static void reload(struct ui *ui)
{
	struct browser *old = ui->active;

	old->wants_reload = false;

	struct browser *new = browser_reload(old);

	if (!new)
		return;
	set_comparison(ui, false);
	ui->active = ui->sides[old == ui->sides[1]] = new;
	browser_free(old);
	set_comparison(ui, true);
}

static bool move_is_under_way(const struct browser *browser)
{
	return browser->errand.kind || job_is_out(&browser->seeker.job);
}

/* A key typed ahead is meant for the place that the key before it leads to, if that comes soon. */
static void let_move_finish(const struct ui *ui)
{
	struct browser *browser = ui->active;

	while (move_is_under_way(browser) &&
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

		if (input.kind == INPUT_KEY && input_action(&input) != ACTION_CANCEL &&
		    input_action(&input) != ACTION_QUIT)
			let_move_finish(ui);

		const bool was_waiting = move_is_under_way(browser);

		browser->patience = WORK_PER_TURN;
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

/* Patience grows, since a screen's slices need not all fit the cache at once. */
static void begin_turn(struct browser *browser)
{
	browser->patience = MAX(browser->patience, WORK_PER_TURN);
	if (browser->drew_in_part)
		browser->patience += browser->cursor.work;
	browser->cursor.work = 0;
	browser->wants_another_turn = browser->drew_in_part = false;
	browser_update(browser);
}

/* In milliseconds. With nothing running it lasts until the next key. */
static int32_t pause_after_turn(struct browser *browser, bool was_busy)
{
	/* Drawing without a pause would take a core from the first pass. */
	if (browser->drew_in_part)
		return browser->progress.complete ? 0 : RETRY_MILLISECONDS;
	if (browser->wants_another_turn || browser->errand.kind)
		return RETRY_MILLISECONDS;
	return was_busy || browser_is_busy(browser) ? PROGRESS_MILLISECONDS : -1;
}

static void run_loop(struct ui *ui)
{
	for (;;) {
		ui->more_input = false;
		begin_turn(ui->active);
		take_input(ui);
		if (ui->active->wants_quit || terminal_must_quit())
			return;

		struct browser *browser = ui->active;
		const bool was_busy = browser_is_busy(browser);
		const uint32_t problems = browser->set->catalog->problem_count;

		layout_draw(browser);
		/* Drawing decodes, and may come upon damage after the banner has had its turn. */
		browser->wants_another_turn |= browser->set->catalog->problem_count != problems;
		terminal_wait(ui->more_input ? 0 : pause_after_turn(browser, was_busy));
	}
}

static void apply_request(struct browser *browser, const struct ui_request *request)
{
	if (request->grep) {
		/*
		 * A pattern of its own that starts with '!' must not be taken for an inverted one.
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
