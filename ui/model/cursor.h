/* The place in the trace that all panes share, and the ways to move it. */
#pragma once

#include "index/query/position.h"
#include "index/query/preview.h"
#include "ui/model/bookmarks.h"
#include "ui/model/selection.h"
#include "ui/model/workspace.h"

struct cursor;

/* A move that waits for the index or for a scan, and is tried again at each turn. */
enum pending_kind {
	PENDING_NONE,
	PENDING_POSITION,
	PENDING_LANDING, /* on the nearest event that the filter shows */
	PENDING_SEARCH,
	PENDING_ACTION, /* a pane's own */
};

/* Starts on the first event. The arguments must outlast it. */
struct cursor *cursor_new(struct document *doc, struct ui_selection *selection, struct jobs *jobs,
			  struct workspace *workspace);
void cursor_free(struct cursor *cursor);

/* Follows a change of the filter and tries the pending move. Once a turn, and after each key. */
void cursor_update(struct cursor *cursor);

/* The ordinal of its event; in a preview, of the one that it was on before. */
uint64_t cursor_ordinal(const struct cursor *cursor);

/* The events around it while the index has not come that far; otherwise NULL. */
const struct preview *cursor_preview(const struct cursor *cursor);

/* NULL if there is none yet. Valid until the document's reader is used again. */
const struct event *cursor_event(struct cursor *cursor);

/* The same, but NULL in a preview too, so that it is the event at cursor_ordinal(). */
const struct event *cursor_indexed_event(struct cursor *cursor);

/* The function that its event opens or closes, or else the event's name; 0 if there is none. */
uint32_t cursor_name(struct cursor *cursor);

/* The places that the user has marked in these traces. */
struct bookmarks *cursor_bookmarks(struct cursor *cursor);

enum pending_kind cursor_pending(const struct cursor *cursor);
void cursor_cancel_pending(struct cursor *cursor);

/*
 * Whether nothing has chosen its place yet: no move, no position to start at, and no key. Only then
 * may a pane choose one with cursor_propose(), which leaves it so. cursor_settle() ends that.
 */
bool cursor_is_unplaced(const struct cursor *cursor);
void cursor_propose(struct cursor *cursor, uint64_t ordinal);
void cursor_settle(struct cursor *cursor);

/* Whether it is on the first event or at that proposed place, and so tells of no interest. */
bool cursor_is_at_start(const struct cursor *cursor);

/* Moves to an indexed event, and drops the pending move. */
void cursor_move_to(struct cursor *cursor, uint64_t ordinal);

/* The same, but cursor_jump_back() returns. Returns false if @ordinal is ORDINAL_NONE. */
bool cursor_jump_to(struct cursor *cursor, uint64_t ordinal);
void cursor_jump_back(struct cursor *cursor);

/* Replaces the places to jump back to with those of @old, a cursor in the same traces reopened. */
void cursor_copy_jumps(struct cursor *cursor, const struct cursor *old);

/* Jumps, and turns to the pane that lists events. */
void cursor_jump_and_show(struct cursor *cursor, uint64_t ordinal);

/* These take effect at once if they can, and otherwise become the pending move. */
void cursor_jump_to_position(struct cursor *cursor, struct position position);
void cursor_jump_from_start(struct cursor *cursor,
			    struct position position); /* ignores where it is */
void cursor_jump_to_end(struct cursor *cursor);
void cursor_land_on_shown(struct cursor *cursor, uint64_t from, bool backward);
void cursor_search(struct cursor *cursor, bool backward);

/* Likewise to the event of this @number or, if that no longer has this @time, to the time. */
void cursor_jump_to_same_event(struct cursor *cursor, uint64_t number, int64_t time);

/* Has the current pane's @action tried again when more is known. */
void cursor_retry_later(struct cursor *cursor, enum action action);

/* Moves through the preview by @rows, loading another part of the trace at its edges. */
void cursor_move_in_preview(struct cursor *cursor, int64_t rows);
