#include "ui/model/cursor.h"

#include "lib/i18n.h"
#include "ui/model/selection.h"

void move_to(struct browser *browser, uint64_t ordinal)
{
	browser->at = ordinal;
	browser->previewing = false;
	browser->errand.kind = ERRAND_NONE;
	/* The index may have come further since this turn began. */
	browser->wants_another_turn |= ordinal >= browser->progress.events;
}

static void remember_place(struct browser *browser)
{
	const uint32_t count = browser->jump_count;

	if (count && browser->jumps[count - 1].at == browser->at &&
	    browser->jumps[count - 1].tab == browser->tab)
		return;
	if (count == JUMPS_KEPT)
		memmove(browser->jumps, browser->jumps + 1,
			--browser->jump_count * sizeof(browser->jumps[0]));
	browser->jumps[browser->jump_count].at = browser->at;
	browser->jumps[browser->jump_count++].tab = browser->tab;
}

bool jump_to(struct browser *browser, uint64_t ordinal)
{
	if (ordinal == ORDINAL_NONE)
		return false;
	if (ordinal != browser->at || !browser_pane(browser)->operations->lists_events)
		remember_place(browser);
	move_to(browser, ordinal);
	return true;
}

void jump_and_show(struct browser *browser, uint64_t ordinal)
{
	if (jump_to(browser, ordinal))
		browser_show_cursor(browser);
}

void jump_back(struct browser *browser)
{
	if (!browser->jump_count) {
		browser_say(browser, "%s", _("there is no earlier jump"));
		return;
	}
	browser->jump_count--;
	move_to(browser, browser->jumps[browser->jump_count].at);
	browser_show(browser, browser->jumps[browser->jump_count].tab);
}

static bool show_preview(struct browser *browser, int64_t time)
{
	browser->previewing =
		browser->progress.events &&
		preview_load(&browser->preview, browser->set, browser->progress.start, time);
	return browser->previewing;
}

/* How many events just before the preview's cursor share its time. */
static size_t ties_before(const struct preview *preview)
{
	const struct event *events = preview->slice.events.items;
	size_t ties = 0;

	while (ties < preview->at &&
	       events[preview->at - ties - 1].time == events[preview->at].time)
		ties++;
	return ties;
}

void move_in_preview(struct browser *browser, int64_t rows)
{
	struct preview *preview = &browser->preview;
	const int64_t margin = 100, target = (int64_t)preview->at + rows,
		      count = (int64_t)preview->slice.events.count;

	preview->at = (size_t)CLAMP(target, 0, count - 1);
	if ((target < margin && !preview->at_start) ||
	    (target > count - margin && !preview->at_end)) {
		const size_t ties = ties_before(preview);

		if (show_preview(browser, preview->slice.events.items[preview->at].time))
			preview->at = MIN(preview->at + ties, preview->slice.events.count - 1);
	}
}

static void leave_preview_if_indexed(struct browser *browser)
{
	const int64_t time = browser_event(browser)->time;

	if (browser->progress.complete || browser->progress.reach > time) {
		const uint64_t first =
			MIN(find_time(&browser->cursor, time), browser->progress.events - 1);

		move_to(browser,
			MIN(first + ties_before(&browser->preview), browser->progress.events - 1));
	}
}

/* Shows the place at once if the streams can be bisected. */
static bool preview_position(struct browser *browser, const struct errand *errand)
{
	struct landmarks landmarks = { browser->progress.start, TIME_NONE, errand->origin };
	int64_t start, time;

	if (browser->filters.shown || !browser->progress.events)
		return false;
	if (browser->end_estimate == TIME_NONE &&
	    !find_span_unindexed(browser->set, &start, &browser->end_estimate)) {
		browser->end_estimate = TIME_NONE;
		return false;
	}
	landmarks.end = browser->end_estimate;
	if (!position_time(browser->set, &errand->position, &landmarks, &time) ||
	    !show_preview(browser, MIN(time, landmarks.end)))
		return false;
	if (time > landmarks.end)
		browser->preview.at = browser->preview.slice.events.count - 1;
	if (time > landmarks.end && !errand->quiet)
		browser_say(browser, "%s",
			    _("that is after the end of the trace; this is the last event"));
	return true;
}

static void run_position_errand(struct browser *browser)
{
	const struct errand errand = browser->errand;
	uint64_t ordinal;
	const enum landing landing =
		position_find(&browser->cursor, &errand.position, errand.origin, false, &ordinal);

	if (landing == LANDING_PENDING) {
		if (!errand.previewed && preview_position(browser, &errand))
			browser->errand.kind = ERRAND_NONE;
		browser->errand.previewed = browser->progress.events;
		return;
	}
	if (errand.checks_time && time_at(browser->index, ordinal) != errand.origin) {
		browser->errand = (struct errand){ .kind = ERRAND_POSITION,
						   .position = { .kind = POSITION_TIME,
								 .value = errand.origin } };
		run_position_errand(browser);
		return;
	}
	browser->errand.kind = ERRAND_NONE;
	if (landing == LANDING_AFTER && !ordinal)
		return;
	if (landing != LANDING_INSIDE && !errand.quiet)
		browser_say(
			browser, "%s",
			landing == LANDING_AFTER
				? _("that is after the end of the trace; this is the last event")
				: _("that is before the start of the trace; this is the first "
				    "event"));
	ordinal -= landing == LANDING_AFTER;
	move_to(browser, ordinal);
	/* An event named by its number is shown even if the filter would hide it. */
	if (errand.position.kind != POSITION_NUMBER)
		land_on_shown_event(browser, ordinal, landing == LANDING_AFTER);
}

/* Looks one way from `from`, and then the other way or, in a search, on from the far end. */
static enum found look_both_ways(struct browser *browser, struct matches *matches,
				 uint64_t *ordinal)
{
	struct errand *errand = &browser->errand;

	for (;; errand->wrapped = true) {
		const bool below = errand->backward != errand->wrapped;
		const bool backward = errand->kind == ERRAND_SEARCH ? errand->backward : below;
		const enum found found = matches_find(matches, TASK_NONE, below ? 0 : errand->from,
						      below ? errand->from : ORDINAL_NONE, backward,
						      browser->deadline, ordinal);

		if (found != FOUND_NONE || errand->wrapped)
			return found;
	}
}

static void run_match_errand(struct browser *browser)
{
	const bool searching = browser->errand.kind == ERRAND_SEARCH;
	struct matches *matches =
		searching ? filters_search_matches(browser) : browser->filters.shown;
	uint64_t ordinal;
	const enum found found = matches ? look_both_ways(browser, matches, &ordinal) : FOUND_NONE;

	if (found == FOUND_PENDING)
		return;
	browser->errand.kind = ERRAND_NONE;
	if (searching && found == FOUND_NONE)
		browser_complain(browser, filters_search_failure(browser));
	else if (searching && browser->errand.wrapped)
		browser_say(browser, "%s",
			    browser->errand.backward ? _("the search went on from the end")
						     : _("the search went on from the start"));
	if (found == FOUND && searching)
		jump_to(browser, ordinal);
	else if (found == FOUND)
		move_to(browser, ordinal);
}

static void start_position_errand(struct browser *browser, struct errand errand)
{
	errand.kind = ERRAND_POSITION;
	browser->errand = errand;
	remember_place(browser);
	run_position_errand(browser);
}

void jump_to_position(struct browser *browser, struct position position)
{
	const struct event *event = browser_event(browser);

	start_position_errand(
		browser,
		(struct errand){ .position = position, .origin = event ? event->time : TIME_NONE });
}

void jump_from_start(struct browser *browser, struct position position)
{
	start_position_errand(browser,
			      (struct errand){ .position = position, .origin = TIME_NONE });
}

void jump_to_same_event(struct browser *browser, uint64_t number, int64_t time)
{
	start_position_errand(
		browser,
		(struct errand){ .position = { .kind = POSITION_NUMBER,
					       .value = (int64_t)MIN(number, INT64_MAX - 1) },
				 .origin = time,
				 .checks_time = browser->set->clock != CLOCK_KIND_NONE });
}

void jump_to_end(struct browser *browser)
{
	start_position_errand(
		browser, (struct errand){ .position = { .kind = POSITION_TIME, .value = INT64_MAX },
					  .quiet = true });
}

void land_on_shown_event(struct browser *browser, uint64_t from, bool backward)
{
	browser->errand = (struct errand){ .kind = ERRAND_LANDING,
					   .from = from + backward,
					   .backward = backward };
	run_match_errand(browser);
}

void search_events(struct browser *browser, bool backward)
{
	browser->errand = (struct errand){ .kind = ERRAND_SEARCH,
					   .from = browser->at + !backward,
					   .backward = backward };
	if (!browser->previewing)
		run_match_errand(browser);
}

void retry_later(struct browser *browser, enum action action)
{
	browser->errand = (struct errand){ .kind = ERRAND_ACTION, .action = action };
}

void moves_update(struct browser *browser)
{
	struct errand errand = browser->errand;

	if (browser->previewing) {
		leave_preview_if_indexed(browser);
		if (errand.kind == ERRAND_SEARCH || errand.kind == ERRAND_LANDING)
			errand.from =
				browser->at + (errand.backward == (errand.kind == ERRAND_LANDING));
		browser->errand = errand;
	}
	if (browser->errand.kind == ERRAND_POSITION) {
		run_position_errand(browser);
	} else if (browser->errand.kind == ERRAND_ACTION) {
		struct pane *pane = browser_pane(browser);

		browser->errand.kind = ERRAND_NONE;
		pane->operations->act(pane, errand.action);
	} else if (browser->errand.kind != ERRAND_NONE && !browser->previewing) {
		run_match_errand(browser);
	}
}
