#include "ui/model/cursor.h"

#include "lib/i18n.h"
#include "ui/model/cursor_private.h"

struct cursor *cursor_new(struct document *doc, struct ui_selection *selection, struct jobs *jobs,
			  struct workspace *workspace)
{
	struct cursor *cursor = xmalloc(sizeof(*cursor));

	*cursor = (struct cursor){ doc, selection, jobs, workspace, .at = 0 };
	workspace_complain(workspace, bookmarks_open(&cursor->bookmarks, doc->set));
	return cursor;
}

void cursor_free(struct cursor *cursor)
{
	jobs_drop(cursor->jobs, &cursor->related.job);
	bookmarks_free(&cursor->bookmarks);
	slice_free(&cursor->preview.slice);
	free(cursor);
}

uint64_t cursor_ordinal(const struct cursor *cursor)
{
	return cursor->at;
}

const struct preview *cursor_preview(const struct cursor *cursor)
{
	return cursor->previewing ? &cursor->preview : NULL;
}

struct bookmarks *cursor_bookmarks(struct cursor *cursor)
{
	return &cursor->bookmarks;
}

enum pending_kind cursor_pending(const struct cursor *cursor)
{
	return cursor->pending.kind;
}

void cursor_cancel_pending(struct cursor *cursor)
{
	cursor->pending.kind = PENDING_NONE;
}

const struct event *cursor_event(struct cursor *cursor)
{
	if (cursor->previewing)
		return &cursor->preview.slice.events.items[cursor->preview.at];
	return event_at(&cursor->doc->reader, cursor->at);
}

const struct event *cursor_indexed_event(struct cursor *cursor)
{
	return cursor->previewing ? NULL : cursor_event(cursor);
}

uint32_t cursor_name(struct cursor *cursor)
{
	const struct event *event = cursor_event(cursor);

	return !event					     ? 0
	       : event_bounds_call(event) && event->function ? event->function
							     : event->name;
}

void cursor_move_to(struct cursor *cursor, uint64_t ordinal)
{
	cursor->at = ordinal;
	cursor->is_placed = true;
	selection_follow(cursor->selection, ordinal);
	cursor->previewing = false;
	cursor->pending.kind = PENDING_NONE;
	/* The index may have come further since this turn began. */
	cursor->doc->turn.wants_another |= ordinal >= cursor->doc->progress.events;
}

bool cursor_is_unplaced(const struct cursor *cursor)
{
	return !cursor->is_placed && !cursor->previewing && !cursor->pending.kind;
}

void cursor_propose(struct cursor *cursor, uint64_t ordinal)
{
	cursor_move_to(cursor, ordinal);
	cursor->is_placed = false;
	cursor->start = ordinal;
}

bool cursor_is_at_start(const struct cursor *cursor)
{
	return !cursor->at || cursor->at == cursor->start;
}

void cursor_settle(struct cursor *cursor)
{
	cursor->is_placed = true;
}

static void remember_place(struct cursor *cursor)
{
	const uint32_t count = cursor->jump_count;

	if (count && cursor->jumps[count - 1].at == cursor->at &&
	    cursor->jumps[count - 1].tab == cursor->workspace->tab)
		return;
	if (count == JUMPS_KEPT)
		memmove(cursor->jumps, cursor->jumps + 1,
			--cursor->jump_count * sizeof(cursor->jumps[0]));
	cursor->jumps[cursor->jump_count].at = cursor->at;
	cursor->jumps[cursor->jump_count++].tab = cursor->workspace->tab;
}

bool cursor_jump_to(struct cursor *cursor, uint64_t ordinal)
{
	if (ordinal == ORDINAL_NONE)
		return false;
	if (ordinal != cursor->at || !workspace_pane(cursor->workspace)->operations->lists_events)
		remember_place(cursor);
	cursor_move_to(cursor, ordinal);
	return true;
}

void cursor_jump_and_show(struct cursor *cursor, uint64_t ordinal)
{
	if (cursor_jump_to(cursor, ordinal))
		workspace_show_cursor(cursor->workspace);
}

void cursor_jump_back(struct cursor *cursor)
{
	if (!cursor->jump_count) {
		workspace_say(cursor->workspace, "%s", _("there is no earlier jump"));
		return;
	}
	cursor->jump_count--;

	/* A trace that was reloaded may have shrunk. */
	const struct index_progress *progress = &cursor->doc->progress;
	const uint64_t last = progress->complete ? MAX(progress->events, 1) - 1 : ORDINAL_NONE;

	cursor_move_to(cursor, MIN(cursor->jumps[cursor->jump_count].at, last));
	workspace_show(cursor->workspace, cursor->jumps[cursor->jump_count].tab);
}

void cursor_copy_jumps(struct cursor *cursor, const struct cursor *old)
{
	memcpy(cursor->jumps, old->jumps, sizeof(cursor->jumps));
	cursor->jump_count = old->jump_count;
}

static bool show_preview(struct cursor *cursor, int64_t time)
{
	cursor->previewing =
		cursor->doc->progress.events &&
		preview_load(&cursor->preview, cursor->doc->set, cursor->doc->progress.start, time);
	return cursor->previewing;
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

void cursor_move_in_preview(struct cursor *cursor, int64_t rows)
{
	struct preview *preview = &cursor->preview;
	const int64_t margin = 100, target = (int64_t)preview->at + rows,
		      count = (int64_t)preview->slice.events.count;

	preview->at = (size_t)CLAMP(target, 0, count - 1);
	if ((target < margin && !preview->at_start) ||
	    (target > count - margin && !preview->at_end)) {
		const size_t ties = ties_before(preview);

		if (show_preview(cursor, preview->slice.events.items[preview->at].time))
			preview->at = MIN(preview->at + ties, preview->slice.events.count - 1);
	}
}

static void leave_preview_if_indexed(struct cursor *cursor)
{
	const int64_t time = cursor_event(cursor)->time;

	if (cursor->doc->progress.complete || cursor->doc->progress.reach > time) {
		const uint64_t first = MIN(find_time(&cursor->doc->reader, time),
					   cursor->doc->progress.events - 1);

		cursor_move_to(cursor, MIN(first + ties_before(&cursor->preview),
					   cursor->doc->progress.events - 1));
	}
}

/* Shows the place at once if the streams can be bisected. */
static bool preview_position(struct cursor *cursor, const struct pending_move *pending)
{
	struct landmarks landmarks = { cursor->doc->progress.start, TIME_NONE, pending->origin };
	int64_t start, time;

	if (selection_shown(cursor->selection) || !cursor->doc->progress.events)
		return false;
	if (cursor->doc->end_estimate == TIME_NONE &&
	    !find_span_unindexed(cursor->doc->set, &start, &cursor->doc->end_estimate)) {
		cursor->doc->end_estimate = TIME_NONE;
		return false;
	}
	landmarks.end = cursor->doc->end_estimate;
	if (!position_time(cursor->doc->set, &pending->position, &landmarks, &time) ||
	    !show_preview(cursor, MIN(time, landmarks.end)))
		return false;
	if (time > landmarks.end)
		cursor->preview.at = cursor->preview.slice.events.count - 1;
	if (time > landmarks.end && !pending->quiet)
		workspace_say(cursor->workspace, "%s",
			      _("that is after the end of the trace; this is the last event"));
	return true;
}

static void run_position_move(struct cursor *cursor)
{
	const struct pending_move pending = cursor->pending;
	uint64_t ordinal;
	const enum landing landing = position_find(&cursor->doc->reader, &pending.position,
						   pending.origin, false, &ordinal);

	if (landing == LANDING_PENDING) {
		if (!pending.previewed && preview_position(cursor, &pending))
			cursor->pending.kind = PENDING_NONE;
		cursor->pending.previewed = cursor->doc->progress.events;
		return;
	}
	if (pending.checks_time && time_at(cursor->doc->index, ordinal) != pending.origin) {
		cursor->pending = (struct pending_move){ .kind = PENDING_POSITION,
							 .position = { .kind = POSITION_TIME,
								       .value = pending.origin } };
		run_position_move(cursor);
		return;
	}
	cursor->pending.kind = PENDING_NONE;
	if (landing == LANDING_AFTER && !ordinal)
		return;
	if (landing != LANDING_INSIDE && !pending.quiet)
		workspace_say(
			cursor->workspace, "%s",
			landing == LANDING_AFTER
				? _("that is after the end of the trace; this is the last event")
				: _("that is before the start of the trace; this is the first "
				    "event"));
	ordinal -= landing == LANDING_AFTER;
	cursor_move_to(cursor, ordinal);
	/* An event named by its number is shown even if the filter would hide it. */
	if (pending.position.kind != POSITION_NUMBER)
		cursor_land_on_shown(cursor, ordinal, landing == LANDING_AFTER);
}

/* Looks one way from `from`, and then the other way or, in a search, on from the far end. */
static enum found look_both_ways(struct cursor *cursor, struct matches *matches, uint64_t *ordinal)
{
	struct pending_move *pending = &cursor->pending;

	for (;; pending->wrapped = true) {
		const bool below = pending->backward != pending->wrapped;
		const bool backward = pending->kind == PENDING_SEARCH ? pending->backward : below;
		const enum found found =
			matches_find(matches, TASK_NONE, below ? 0 : pending->from,
				     below ? pending->from : ORDINAL_NONE, backward,
				     cursor->doc->turn.deadline, ordinal);

		if (found != FOUND_NONE || pending->wrapped)
			return found;
	}
}

static void run_match_move(struct cursor *cursor)
{
	const bool searching = cursor->pending.kind == PENDING_SEARCH;
	struct matches *matches = searching ? selection_search_matches(cursor->selection)
					    : selection_shown(cursor->selection);
	uint64_t ordinal;
	const enum found found = matches ? look_both_ways(cursor, matches, &ordinal) : FOUND_NONE;

	if (found == FOUND_PENDING)
		return;
	cursor->pending.kind = PENDING_NONE;
	if (searching && found == FOUND_NONE)
		workspace_complain(cursor->workspace, selection_search_failure(cursor->selection));
	else if (searching && cursor->pending.wrapped)
		workspace_say(cursor->workspace, "%s",
			      cursor->pending.backward ? _("the search went on from the end")
						       : _("the search went on from the start"));
	if (found == FOUND && searching)
		cursor_jump_to(cursor, ordinal);
	else if (found == FOUND)
		cursor_move_to(cursor, ordinal);
}

static void start_position_move(struct cursor *cursor, struct pending_move pending)
{
	pending.kind = PENDING_POSITION;
	cursor->pending = pending;
	cursor->filter_version = selection_version(cursor->selection, false);
	remember_place(cursor);
	run_position_move(cursor);
}

void cursor_jump_to_position(struct cursor *cursor, struct position position)
{
	const struct event *event = cursor_event(cursor);

	start_position_move(cursor,
			    (struct pending_move){ .position = position,
						   .origin = event ? event->time : TIME_NONE });
}

void cursor_jump_from_start(struct cursor *cursor, struct position position)
{
	start_position_move(cursor,
			    (struct pending_move){ .position = position, .origin = TIME_NONE });
}

void cursor_jump_to_same_event(struct cursor *cursor, uint64_t number, int64_t time)
{
	start_position_move(
		cursor,
		(struct pending_move){ .position = { .kind = POSITION_NUMBER,
						     .value = (int64_t)MIN(number, INT64_MAX - 1) },
				       .origin = time,
				       .checks_time = cursor->doc->set->clock != CLOCK_KIND_NONE });
}

void cursor_jump_to_end(struct cursor *cursor)
{
	start_position_move(cursor, (struct pending_move){ .position = { .kind = POSITION_TIME,
									 .value = INT64_MAX },
							   .quiet = true });
}

void cursor_land_on_shown(struct cursor *cursor, uint64_t from, bool backward)
{
	cursor->pending = (struct pending_move){ .kind = PENDING_LANDING,
						 .from = from + backward,
						 .backward = backward };
	run_match_move(cursor);
}

void cursor_search(struct cursor *cursor, bool backward)
{
	cursor->pending = (struct pending_move){ .kind = PENDING_SEARCH,
						 .from = cursor->at + !backward,
						 .backward = backward };
	if (!cursor->previewing)
		run_match_move(cursor);
}

void cursor_retry_later(struct cursor *cursor, enum action action)
{
	cursor->pending = (struct pending_move){ .kind = PENDING_ACTION, .action = action };
}

/* Leaves an event that a new filter hides. */
static void follow_filter(struct cursor *cursor)
{
	const uint64_t before = cursor->filter_version;

	cursor->filter_version = selection_version(cursor->selection, false);
	if (cursor->filter_version == before || !selection_shown(cursor->selection))
		return;
	if (cursor->previewing)
		cursor->pending = (struct pending_move){ .kind = PENDING_LANDING };
	else if (cursor->pending.kind != PENDING_POSITION)
		cursor_land_on_shown(cursor, cursor->at, false);
}

void cursor_update(struct cursor *cursor)
{
	follow_filter(cursor);

	struct pending_move pending = cursor->pending;

	if (cursor->previewing) {
		leave_preview_if_indexed(cursor);
		if (pending.kind == PENDING_SEARCH || pending.kind == PENDING_LANDING)
			pending.from = cursor->at +
				       (pending.backward == (pending.kind == PENDING_LANDING));
		cursor->pending = pending;
	}
	if (cursor->pending.kind == PENDING_POSITION) {
		run_position_move(cursor);
	} else if (cursor->pending.kind == PENDING_ACTION) {
		struct pane *pane = workspace_pane(cursor->workspace);

		cursor->pending.kind = PENDING_NONE;
		pane->operations->act(pane, pending.action);
	} else if (cursor->pending.kind != PENDING_NONE && !cursor->previewing) {
		run_match_move(cursor);
	}
}
