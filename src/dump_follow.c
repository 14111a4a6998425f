#include "src/dump_follow.h"

#include <inttypes.h>

#include "lib/clock.h"
#include "lib/i18n.h"
#include "src/output.h"

#define WAIT_NANOSECONDS (LIMIT_FOLLOW_WAIT_MILLISECONDS * (NANOSECONDS_PER_SECOND / 1000))

static void take_edition(struct following *following)
{
	struct session *session = following->session;
	struct arrivals *arrivals = &following->arrivals;
	const uint64_t events = index_progress(session->index).events;
	const char *name = trace_name(session->set->members[0].trace);

	arrivals_move(arrivals, session->index);
	if (arrivals->has_restarted) {
		output_error(
			error_new(_("%s: the trace was cut or replaced; starting again"), name));
		following->free_reach = following->held_reach = INT64_MIN;
	}
	if (arrivals->passed)
		output_error(error_new(P_("%s: %" PRIu64 " event came too late to be printed",
					  "%s: %" PRIu64 " events came too late to be printed",
					  arrivals->passed),
				       name, arrivals->passed));
	/* A recorder may keep writing packets that hold no event. */
	if (!events || events != following->events || arrivals->has_restarted)
		following->changed_at = monotonic_now();
	following->events = events;
}

/* Returns false if there is neither a new edition nor one to print more of. */
static bool wait_for_news(struct following *following)
{
	struct session *session = following->session;

	while (!follower_has_ended(session->follower)) {
		const int64_t deadline = following->is_holding
						 ? following->changed_at + WAIT_NANOSECONDS
						 : FOLLOW_FOREVER;
		struct edition next;
		struct error *error = follower_next(
			session->follower, &(struct index_options){ .earlier = session->index },
			deadline, &next);

		if (next.set) {
			following->error = session_replace(session, next);
			if (!following->error)
				take_edition(following);
			return !following->error;
		}
		if (follower_has_ended(session->follower))
			following->error = error;
		else if (error)
			output_error(error);
		if (monotonic_now() >= deadline)
			return true;
	}
	return following->is_holding;
}

/*
 * The end of what can be printed now. Another stream may yet bring an earlier event, and a last one
 * may get more lines, so each is held until it has waited for that or nothing more has come.
 */
static uint64_t find_horizon(struct following *following)
{
	struct session *session = following->session;
	const struct index_progress progress = index_progress(session->index);
	const int64_t now = monotonic_now();

	following->is_holding = !follower_has_ended(session->follower) &&
				now < following->changed_at + WAIT_NANOSECONDS;
	if (now >= following->held_at + WAIT_NANOSECONDS) {
		/* By now a problem that is still there is not just a file that was being written.
		 */
		if (following->held_at)
			session_tell_problems(session);
		following->free_reach = following->held_at ? following->held_reach : INT64_MIN;
		following->held_reach = progress.reach;
		following->held_at = now;
	}
	if (!following->is_holding) {
		session_tell_problems(session);
		following->held_at = 0;
		return progress.events;
	}

	if (!progress.events)
		return 0;

	struct event_reader reader = { .index = session->index };
	const bool has_rivals = session->set->stream_count > 1 || session->set->needs_preparing;
	uint64_t horizon =
		MIN(has_rivals ? find_time(&reader, following->free_reach) : ORDINAL_NONE,
		    progress.events - 1);

	/* A layout may print an entry and the exit right after it as one line. */
	if (horizon && event_at(&reader, horizon)->kind == EVENT_EXIT &&
	    event_at(&reader, horizon - 1)->kind == EVENT_ENTER)
		horizon--;
	event_reader_release(&reader);
	return horizon;
}

/* A position such as -1s or 100% counts in the first edition that reaches it, and then stays. */
static void find_range(struct following *following)
{
	struct session *session = following->session;
	struct selection *selection = &session->selection;
	const uint64_t events = index_progress(session->index).events;
	const uint64_t horizon = find_horizon(following);

	if (following->has_from && session->set->clock != CLOCK_KIND_NONE)
		session->from = (struct position){ POSITION_TIME, .value = following->from };
	selection->from = 0;
	selection->to = ORDINAL_NONE;
	session_find_range(session);
	if (following->has_from && session->set->clock == CLOCK_KIND_NONE)
		selection->from = (uint64_t)following->from;
	if (!following->has_from && session->options->values[OPTION_FROM] &&
	    selection->from < events) {
		following->has_from = true;
		following->from = time_at(session->index, selection->from);
		arrivals_take(&following->arrivals, selection->from);
	}
	following->is_last_range = selection->to < events && selection->to <= horizon;
	selection->from = MAX(selection->from, arrivals_start(&following->arrivals));
	selection->to = following->range_end = MIN(selection->to, horizon);
}

bool following_next(struct following *following)
{
	struct session *session = following->session;

	if (!following->arrivals.index) {
		session_finish_index(session);
		take_edition(following);
	} else {
		arrivals_take(&following->arrivals, following->range_end);
		if (following->is_late && !following->has_said_late)
			output_error(
				error_new("%s", _("some events were written late, and are printed "
						  "after later ones")));
		following->has_said_late = following->is_late;
		if (following->is_last_range || !wait_for_news(following))
			return false;
	}
	find_range(following);
	return true;
}

void following_narrow(struct following *following, const struct piece *piece, uint8_t *selected)
{
	const struct arrivals *arrivals = &following->arrivals;

	arrivals_narrow(arrivals, piece->slice_number, selected);
	for (size_t at = piece->begin;
	     arrivals->has_taken && arrivals->streams.count > 1 && at < piece->end; at++) {
		if (selected[at] && piece->slice->events.items[at].time < arrivals->reach)
			following->is_late = true;
	}
}
