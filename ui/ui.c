#include "ui/ui.h"

#include <time.h>

#include "lib/clock.h"
#include "lib/restart.h"
#include "ui/actions.h"
#include "ui/follow.h"
#include "ui/layout.h"
#include "ui/model/navigate.h"
#include "ui/openers.h"
#include "ui/panes/panes.h"
#include "ui/reload.h"
#include "ui/screen.h"

#define PROGRESS_MILLISECONDS 100
#define RETRY_MILLISECONDS 20
/* However fast keys come, the screen is drawn this often. */
#define MOST_INPUT_NANOSECONDS (100 * 1000 * 1000)

#define WORK_PER_TURN 150000 /* see node_work() */
#define TYPE_AHEAD_NANOSECONDS (250 * 1000 * 1000)

struct main_loop {
	struct browser *sides[2], *active;
	struct pane *comparison;
	struct browser_follower follow;
	int64_t last_input; /* that came with no move under way */
	bool more_input;    /* curses may hold keys that a wait would not notice */
};

static void set_comparison(struct main_loop *loop, bool wanted)
{
	pane_free(loop->comparison);
	loop->comparison = wanted && loop->sides[1]
				   ? diff_pane_new(&loop->sides[0]->ui, &loop->sides[1]->ui)
				   : NULL;
	for (size_t side = 0; side < COUNT_OF(loop->sides) && loop->sides[1]; side++) {
		loop->sides[side]->workspace.tabs[TAB_DIFF] = loop->comparison;
		loop->sides[0]->ui.sides[side] = loop->sides[1]->ui.sides[side] =
			&loop->sides[side]->ui;
	}
}

static void reload(struct main_loop *loop)
{
	struct browser *old = loop->active;

	old->wants_reload = false;

	struct browser *new = browser_reload(old);

	if (!new)
		return;
	set_comparison(loop, false);
	loop->active = loop->sides[old == loop->sides[1]] = new;
	browser_free(old);
	set_comparison(loop, true);
}

/* The selection goes along to the other side of a comparison, but each side has its own tasks. */
static void hand_over(struct main_loop *loop)
{
	struct ui_context *from = &loop->active->ui, *to = from->workspace->hand_over;
	struct selection_step step = step_copy(selection_step(from->selection), 0);

	step.task = selection_step(to->selection)->task;
	workspace_complain(to->workspace, selection_push(to->selection, step));
	from->workspace->hand_over = NULL;
	loop->active = CONTAINER_OF(to, struct browser, ui);
}

static bool move_is_under_way(const struct browser *browser)
{
	return cursor_pending(browser->ui.cursor) || navigate_is_pending(browser->ui.cursor);
}

/* A key typed ahead is meant for the place that the key before it leads to, if that comes soon. */
static void let_move_finish(const struct main_loop *loop)
{
	struct browser *browser = loop->active;

	while (move_is_under_way(browser) &&
	       monotonic_now() < loop->last_input + TYPE_AHEAD_NANOSECONDS) {
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
		browser_update(browser);
	}
}

static void take_input(struct main_loop *loop)
{
	const int64_t end = monotonic_now() + MOST_INPUT_NANOSECONDS;
	struct terminal_input input;

	while (!loop->active->wants_quit && terminal_read(&input)) {
		struct browser *browser = loop->active;

		if (input.kind == INPUT_KEY && input_action(&input) != ACTION_CANCEL &&
		    input_action(&input) != ACTION_QUIT)
			let_move_finish(loop);

		const bool was_waiting = move_is_under_way(browser);

		browser->ui.doc->turn.patience = WORK_PER_TURN;
		follow_pass_input(&loop->follow, browser, &input);
		loop->last_input = was_waiting ? loop->last_input : monotonic_now();
		if (browser->workspace.hand_over)
			hand_over(loop);
		if (loop->active->wants_reload)
			reload(loop);
		browser_update(loop->active);
		if (monotonic_now() > end) {
			loop->more_input = true;
			return;
		}
	}
}

/* Patience grows, since a screen's slices need not all fit the cache at once. */
static void begin_turn(struct browser *browser)
{
	struct document *doc = browser->ui.doc;

	doc->turn = (struct turn){ .patience = MAX(doc->turn.patience, WORK_PER_TURN) +
					       (doc->turn.drew_in_part ? doc->reader.work : 0) };
	doc->reader.work = 0;
	browser_update(browser);
}

/* If the index proves damaged, the program starts again at this event. */
static void note_place(const struct ui_context *ui)
{
	const struct event *event = cursor_indexed_event(ui->cursor);

	if (event) {
		restart_begin_step();
		restart_end_step(event_number(ui->doc->set, event, cursor_ordinal(ui->cursor)));
	}
}

/* In milliseconds. With nothing running it lasts until the next key. */
static int32_t pause_after_turn(struct browser *browser, bool is_busy)
{
	/* Drawing without a pause would take a core from the first pass. */
	if (browser->ui.doc->turn.drew_in_part)
		return browser->ui.doc->progress.complete ? 0 : RETRY_MILLISECONDS;
	if (browser->ui.doc->turn.wants_another || cursor_pending(browser->ui.cursor))
		return RETRY_MILLISECONDS;
	return is_busy ? PROGRESS_MILLISECONDS : -1;
}

/* Gives a successor its turn out of sight. Returns how soon it needs the next, as above. */
static int32_t follow_traces(struct main_loop *loop)
{
	struct browser *next = follow_update(&loop->follow, loop->active);

	if (!next)
		return follow_is_impatient(&loop->follow) ? PROGRESS_MILLISECONDS : -1;
	begin_turn(next);

	const bool was_busy = follow_successor_is_busy(&loop->follow);

	layout_compose(next);

	const int32_t pause =
		pause_after_turn(next, was_busy || follow_successor_is_busy(&loop->follow));

	if (pause >= 0)
		return pause;
	loop->active = loop->sides[0] = follow_take_over(&loop->follow, loop->active);
	begin_turn(loop->active);
	return -1;
}

static void run_loop(struct main_loop *loop)
{
	for (;;) {
		loop->more_input = false;
		begin_turn(loop->active);
		take_input(loop);
		if (loop->active->wants_quit || terminal_must_quit())
			return;

		const int32_t follow_pause = follow_traces(loop);
		struct browser *browser = loop->active;
		const bool was_busy = browser_is_busy(browser);
		const uint32_t problems = browser->ui.doc->set->catalog->problem_count;

		layout_draw(browser);
		note_place(&browser->ui);
		/* Drawing decodes, and may come upon damage after the banner has had its turn. */
		browser->ui.doc->turn.wants_another |=
			browser->ui.doc->set->catalog->problem_count != problems;

		const int32_t pause =
			loop->more_input
				? 0
				: pause_after_turn(browser, was_busy || browser_is_busy(browser));

		/* Without their signs, a pause that has no end is the longest. */
		terminal_wait((int32_t)MIN((uint32_t)pause, (uint32_t)follow_pause));
	}
}

static void apply_request(struct ui_context *ui, const struct ui_request *request)
{
	const char *line = request->options->values[OPTION_OPEN];
	uint64_t number;

	workspace_complain(ui->workspace, selection_apply(ui->selection, request->options));
	if (restart_is_second_run(&number) && number)
		cursor_jump_from_start(
			ui->cursor, (struct position){ POSITION_NUMBER, .value = (int64_t)number });
	else if (request->at)
		cursor_jump_from_start(ui->cursor, *request->at);
	else if (request->follower)
		cursor_jump_to_end(ui->cursor);
	else if (selection_request(ui->selection)->has_from)
		cursor_jump_from_start(ui->cursor, selection_request(ui->selection)->from);
	if (cursor_preview(ui->cursor) || request->follower)
		workspace_show(ui->workspace, TAB_EVENTS);
	if (request->options->values[OPTION_CALLS])
		workspace_complain(ui->workspace, calls_pane_open(ui, request->options));
	if (line)
		workspace_complain(ui->workspace,
				   error_prefix(run_command_line(ui, line), "--open"));
}

static struct browser *open_side(struct trace_set *set, const struct config *config)
{
	struct browser *browser = browser_new((struct edition){ .set = set }, config->loops);

	browser->shows_hints = config->hints;
	return browser;
}

struct error *ui_run(const struct ui_request *request)
{
	struct config config;
	struct main_loop loop = { .follow = { request->follower, .is_pinned = !request->at } };
	struct error *error = screen_start(&config);

	if (error) {
		trace_set_close(request->set);
		trace_set_close(request->compared);
		return error;
	}
	pool_favour_main_thread();
	loop.active = loop.sides[0] = open_side(request->set, &config);
	loop.sides[1] = request->compared ? open_side(request->compared, &config) : NULL;
	set_comparison(&loop, true);
	workspace_show(&loop.active->workspace, TAB_DIFF);
	apply_request(&loop.active->ui, request);
	run_loop(&loop);
	follow_end(&loop.follow);
	screen_stop();
	/* One of these may be reading both runs. */
	while (loop.active->workspace.overlays.count)
		workspace_pop(&loop.active->workspace);
	set_comparison(&loop, false);
	browser_free(loop.sides[0]);
	browser_free(loop.sides[1]);
	return NULL;
}
