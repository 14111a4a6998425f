#include "ui/model/navigate.h"

#include "index/query/navigate.h"
#include "lib/i18n.h"
#include "ui/model/format.h"
#include "ui/model/cursor.h"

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

void relatives_update(struct browser *browser)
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

/*
 * At a switch away from an idle CPU, or at the one just jumped to, the task of interest is the
 * next.
 */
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
	relatives_update(browser);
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

static bool has_draws(const struct event_search *search, const struct visit *visit)
{
	(void)search;
	return visit->summary->draws;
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

bool relatives_act(struct browser *browser, enum action action)
{
	const struct event *event = browser_indexed_event(browser);
	struct cursor *cursor = &browser->cursor;

	if (!event)
		return false;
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
