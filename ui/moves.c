#include "ui/moves.h"

#include "index/kinship.h"
#include "lib/i18n.h"
#include "ui/filters.h"
#include "ui/format.h"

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

static void jump_back(struct browser *browser)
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

static void seek_relative(struct job *job)
{
	struct seeker *seeker = CONTAINER_OF(job, struct seeker, job);
	struct cursor cursor = { .index = seeker->index };

	cursor_read_alone(&cursor);
	if (seeker->action == ACTION_LONGEST_CHILD)
		seeker->found = find_longest_child(&cursor, seeker->from, &job->control);
	else if (seeker->action == ACTION_WAKER)
		seeker->found = find_waker(&cursor, seeker->task, seeker->from, &job->control);
	else
		seeker->found = find_wakee(&cursor, seeker->from, &job->control);
	cursor_free(&cursor);
}

static void collect_relative(struct browser *browser)
{
	const struct seeker *seeker = &browser->seeker;

	if (!job_collect(&browser->seeker.job) || browser->at != seeker->from)
		return;
	if (jump_to(browser, seeker->found) && seeker->action == ACTION_WAKER) {
		const struct event *event = browser_event(browser);

		browser_say(browser, _("%s woke %s here"),
			    format_task(browser, event->task, event->comm),
			    format_task(browser, seeker->task, 0));
	} else if (seeker->found == ORDINAL_NONE) {
		browser_say(browser, "%s",
			    seeker->action == ACTION_LONGEST_CHILD ? _("this makes no calls")
			    : seeker->action == ACTION_WAKER
				    ? _("no earlier wake-up of this task is recorded")
				    : _("no later wake-up by this task is recorded"));
	}
}

/* At a switch away from an idle CPU, or at the one just jumped to, the task of interest is the
 * next. */
static uint32_t subject_of(const struct browser *browser, const struct event *event)
{
	const bool chosen = browser->seeker.action == ACTION_WORST_WAKEUP &&
			    browser->seeker.found == browser->at;

	if (event->role == ROLE_SWITCH &&
	    (chosen || catalog_task(browser->set->catalog, event->task)->key.kind == TASK_IDLE))
		return event->other;
	return event->task;
}

static void start_seeking(struct browser *browser, enum action action, const struct event *event)
{
	const uint32_t task = subject_of(browser, event);

	job_cancel(&browser->seeker.job);
	browser->seeker = (struct seeker){
		.index = browser->index, .action = action, .from = browser->at, .task = task
	};
	job_start(&browser->jobs, &browser->seeker.job, seek_relative);
	collect_relative(browser);
}

void jump_to_worst_wakeup(struct browser *browser, const struct task_totals *task)
{
	if (!task || !task->worst_latency) {
		browser_say(browser, "%s", _("no wake-up of this task is recorded"));
		return;
	}
	job_cancel(&browser->seeker.job);
	browser->seeker =
		(struct seeker){ .action = ACTION_WORST_WAKEUP, .found = task->worst_latency_at };
	browser_say(browser, _("%s waited %s for a CPU until this switch; %s goes to its wake-up"),
		    format_task(browser, task->task, task->comm),
		    format_span(browser, task->worst_latency), action_key(ACTION_WAKER));
	jump_and_show(browser, task->worst_latency_at);
}

static const struct task_totals *totals_of(const struct browser *browser, uint32_t task)
{
	for (size_t i = 0; i < browser->whole.rows.count; i++) {
		if (browser->whole.rows.items[i].task == task)
			return &browser->whole.rows.items[i];
	}
	return NULL;
}

static bool has_draws(const struct event_search *search, const struct summary *summary)
{
	(void)search;
	return summary->draws;
}

static bool is_draw(const struct event_search *search, const struct event *event)
{
	(void)search;
	return event->role == ROLE_DRAW;
}

static uint64_t find_draw(struct browser *browser, bool backward)
{
	const struct event_search search = { .possible = has_draws, .matches = is_draw };

	return find_event(&browser->cursor, &search, backward ? 0 : browser->at + 1,
			  backward ? browser->at : ORDINAL_NONE, backward);
}

/* Backward, the start of this frame comes before that of the one before. */
static uint64_t find_frame_start(struct browser *browser, bool backward)
{
	if (!browser->set->has_frames || (backward && !browser->at))
		return ORDINAL_NONE;

	const uint64_t frame = cursor_frame(&browser->cursor, browser->at - backward) + !backward;
	const uint64_t end = frame ? find_frame_end(&browser->cursor, frame - 1) : 0;

	return !frame ? 0 : end < browser->progress.events - 1 ? end + 1 : ORDINAL_NONE;
}

static void jump_or_say(struct browser *browser, uint64_t ordinal, const char *otherwise)
{
	if (!jump_to(browser, ordinal))
		browser_say(browser, "%s", otherwise);
}

static void step_or_say(struct browser *browser, uint64_t ordinal, const char *otherwise)
{
	if (ordinal == ORDINAL_NONE)
		browser_say(browser, "%s", otherwise);
	else
		move_to(browser, ordinal);
}

static bool move_from_event(struct browser *browser, enum action action, const struct event *event)
{
	struct cursor *cursor = &browser->cursor;

	switch (action) {
	case ACTION_PARENT:
		jump_or_say(browser, find_parent(cursor, browser->at),
			    _("this has no caller in the trace"));
		return true;
	case ACTION_OTHER_END:
		jump_or_say(browser, find_partner(cursor, browser->at),
			    _("this has no other end in the trace"));
		return true;
	case ACTION_PREVIOUS_SIBLING:
	case ACTION_NEXT_SIBLING:
		step_or_say(browser,
			    find_sibling(cursor, browser->at, action == ACTION_PREVIOUS_SIBLING),
			    _("there is no further sibling"));
		return true;
	case ACTION_PREVIOUS_DRAW:
	case ACTION_NEXT_DRAW:
		step_or_say(browser, find_draw(browser, action == ACTION_PREVIOUS_DRAW),
			    _("there is no further draw"));
		return true;
	case ACTION_PREVIOUS_FRAME:
	case ACTION_NEXT_FRAME:
		step_or_say(browser, find_frame_start(browser, action == ACTION_PREVIOUS_FRAME),
			    _("there is no further frame"));
		return true;
	case ACTION_LONGEST_CHILD:
	case ACTION_WAKER:
	case ACTION_WAKEE:
		start_seeking(browser, action, event);
		return true;
	case ACTION_WORST_WAKEUP:
		jump_to_worst_wakeup(browser, totals_of(browser, subject_of(browser, event)));
		return true;
	default:
		return false;
	}
}

bool moves_act(struct browser *browser, enum action action)
{
	const struct event *event = browser->previewing ? NULL : browser_event(browser);

	if (action == ACTION_BACK)
		jump_back(browser);
	return action == ACTION_BACK || (event && move_from_event(browser, action, event));
}

void moves_update(struct browser *browser)
{
	struct errand errand = browser->errand;

	collect_relative(browser);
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
