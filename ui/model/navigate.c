#include "ui/model/navigate.h"

#include "index/analysis/kept_child.h"
#include "index/query/interrupt.h"
#include "index/query/navigate.h"
#include "lib/i18n.h"
#include "ui/model/cursor_private.h"
#include "ui/model/format.h"

static bool is_to_sibling(enum action action)
{
	return action == ACTION_PREVIOUS_SIBLING || action == ACTION_NEXT_SIBLING;
}

/* What to say when @action finds nothing. */
static const char *failure_of(enum action action)
{
	return action == ACTION_PARENT		? _("this has no caller in the trace")
	       : is_to_sibling(action)		? _("there is no further sibling")
	       : action == ACTION_LONGEST_CHILD ? _("this makes no calls")
	       : action == ACTION_WAKER		? _("no earlier wake-up of this task is recorded")
						: _("no later wake-up by this task is recorded");
}

static void find_related(struct job *job)
{
	struct related_search *related = CONTAINER_OF(job, struct related_search, job);
	struct event_reader reader = { .index = related->index };

	event_reader_bypass_cache(&reader);
	if (related->action == ACTION_PARENT)
		related->found = find_kept_parent(&reader, related->cuts, related->from, job);
	else if (is_to_sibling(related->action))
		related->found = find_kept_sibling(&reader, related->cuts, related->from,
						   related->action == ACTION_PREVIOUS_SIBLING, job);
	else if (related->action == ACTION_LONGEST_CHILD && related->cuts)
		related->found =
			find_longest_kept_child(&reader, related->cuts, related->from, job);
	else if (related->action == ACTION_LONGEST_CHILD)
		related->found = find_longest_child(&reader, related->from, job);
	else if (related->action == ACTION_WAKER)
		related->found = find_waker(&reader, related->task, related->from, job);
	else
		related->found = find_wakee(&reader, related->from, job);
	event_reader_free(&reader);
}

bool navigate_is_pending(const struct cursor *cursor)
{
	return job_is_pending(&cursor->related.job);
}

/* The cursor is on a wake-up of @task. */
static void name_waker(struct cursor *cursor, uint32_t task)
{
	const char *interrupt = find_interrupt(&cursor->doc->reader, cursor->at);
	const struct event *event = cursor_event(cursor);

	if (interrupt)
		workspace_say(cursor->workspace, _("an interrupt (%s) woke %s here"), interrupt,
			      format_task(cursor->doc, task, 0));
	else
		workspace_say(cursor->workspace, _("%s woke %s here"),
			      format_task(cursor->doc, event->task, event->comm),
			      format_task(cursor->doc, task, 0));
}

void navigate_update(struct cursor *cursor)
{
	const struct related_search *related = &cursor->related;

	if (!jobs_collect(cursor->jobs, &cursor->related.job) || cursor->at != related->from)
		return;
	if (related->found == ORDINAL_NONE)
		workspace_say(cursor->workspace, "%s", failure_of(related->action));
	else if (is_to_sibling(related->action))
		cursor_move_to(cursor, related->found);
	else if (cursor_jump_to(cursor, related->found) && related->action == ACTION_WAKER)
		name_waker(cursor, related->task);
}

/*
 * At a switch away from an idle CPU, or at the one just jumped to, the task of interest is the
 * next.
 */
static uint32_t subject_of(const struct cursor *cursor, const struct event *event)
{
	const bool chosen = cursor->related.action == ACTION_WORST_WAKEUP &&
			    cursor->related.found == cursor->at;

	if (event->role == ROLE_SWITCH &&
	    (chosen || catalog_task(cursor->doc->set->catalog, event->task)->key.kind == TASK_IDLE))
		return event->other;
	return event->task;
}

static void start_search(struct cursor *cursor, enum action action, const struct event *event)
{
	const uint32_t task = subject_of(cursor, event);

	/* Why the interrupted task was running has nothing to do with this wake-up. */
	if (action == ACTION_WAKER && event->role == ROLE_WAKE && event_in_interrupt(event)) {
		workspace_say(cursor->workspace, "%s",
			      _("an interrupt made this wake-up, so the chain ends here"));
		return;
	}
	jobs_drop(cursor->jobs, &cursor->related.job);
	cursor->related =
		(struct related_search){ .job = { find_related, .label = label_computing },
					 .index = cursor->doc->index,
					 .cuts = selection_filter(cursor->selection)->cuts,
					 .action = action,
					 .from = cursor->at,
					 .task = task };
	jobs_start(cursor->jobs, &cursor->related.job);
	navigate_update(cursor);
}

void navigate_to_worst_wakeup(struct cursor *cursor, struct task_totals task)
{
	if (!task.worst_wait) {
		workspace_say(cursor->workspace, "%s",
			      _("no wait of this task for a CPU is recorded"));
		return;
	}

	const char *name = format_task(cursor->doc, task.task, task.comm);
	const char *wait = format_duration(cursor->doc, task.worst_wait);

	jobs_drop(cursor->jobs, &cursor->related.job);
	cursor->related =
		(struct related_search){ .action = ACTION_WORST_WAKEUP,
					 .found = task.worst_wait_is_open ? ORDINAL_NONE
									  : task.worst_wait_at };
	if (task.worst_wait_is_open)
		workspace_say(cursor->workspace,
			      _("%s had waited %s for a CPU when the trace ended"), name, wait);
	else if (task.worst_latency && task.worst_latency_at == task.worst_wait_at)
		workspace_say(cursor->workspace,
			      _("%s waited %s for a CPU until this switch; %s goes to its wake-up"),
			      name, wait, action_key(ACTION_WAKER));
	else
		workspace_say(cursor->workspace,
			      _("%s was pre-empted, and waited %s for a CPU until this switch"),
			      name, wait);
	cursor_jump_and_show(cursor, task.worst_wait_at);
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

static uint64_t find_draw(struct cursor *cursor, bool backward)
{
	const struct event_search search = { .possible = has_draws, .matches = is_draw };

	return find_event(&cursor->doc->reader, &search, backward ? 0 : cursor->at + 1,
			  backward ? cursor->at : ORDINAL_NONE, backward);
}

/* Backward, the start of this frame comes before that of the one before. */
static uint64_t find_frame_start(struct cursor *cursor, bool backward)
{
	if (!cursor->doc->set->has_frames || (backward && !cursor->at))
		return ORDINAL_NONE;

	const uint64_t frame = frame_at(&cursor->doc->reader, cursor->at - backward) + !backward;
	const uint64_t end = frame ? find_frame_end(&cursor->doc->reader, frame - 1) : 0;

	return !frame ? 0 : end < cursor->doc->progress.events - 1 ? end + 1 : ORDINAL_NONE;
}

static void jump_or_say(struct cursor *cursor, uint64_t ordinal, const char *otherwise)
{
	if (!cursor_jump_to(cursor, ordinal))
		workspace_say(cursor->workspace, "%s", otherwise);
}

static void step_or_say(struct cursor *cursor, uint64_t ordinal, const char *otherwise)
{
	if (ordinal == ORDINAL_NONE)
		workspace_say(cursor->workspace, "%s", otherwise);
	else
		cursor_move_to(cursor, ordinal);
}

bool navigate_act(struct cursor *cursor, enum action action)
{
	const struct event *event = cursor_indexed_event(cursor);
	struct event_reader *reader = &cursor->doc->reader;

	if (!event)
		return false;
	/* What the cuts keep may lie far away. */
	if (selection_filter(cursor->selection)->cuts &&
	    (action == ACTION_PARENT || is_to_sibling(action))) {
		start_search(cursor, action, event);
		return true;
	}
	switch (action) {
	case ACTION_PARENT:
		jump_or_say(cursor, find_parent(reader, cursor->at), failure_of(action));
		return true;
	case ACTION_OTHER_END:
		jump_or_say(cursor, find_partner(reader, cursor->at),
			    _("this has no other end in the trace"));
		return true;
	case ACTION_PREVIOUS_SIBLING:
	case ACTION_NEXT_SIBLING:
		step_or_say(cursor,
			    find_sibling(reader, cursor->at, action == ACTION_PREVIOUS_SIBLING),
			    failure_of(action));
		return true;
	case ACTION_PREVIOUS_DRAW:
	case ACTION_NEXT_DRAW:
		step_or_say(cursor, find_draw(cursor, action == ACTION_PREVIOUS_DRAW),
			    _("there is no further draw"));
		return true;
	case ACTION_PREVIOUS_FRAME:
	case ACTION_NEXT_FRAME:
		step_or_say(cursor, find_frame_start(cursor, action == ACTION_PREVIOUS_FRAME),
			    _("there is no further frame"));
		return true;
	case ACTION_LONGEST_CHILD:
	case ACTION_WAKER:
	case ACTION_WAKEE:
		start_search(cursor, action, event);
		return true;
	case ACTION_WORST_WAKEUP:
		navigate_to_worst_wakeup(
			cursor, task_table_find(&cursor->doc->whole, subject_of(cursor, event)));
		return true;
	default:
		return false;
	}
}
