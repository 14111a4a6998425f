/* Moving the cursor: steps, jumps, positions and searches. */
#pragma once

#include "ui/browser.h"

/* Moves the cursor to an indexed event, and drops any errand. */
void move_to(struct browser *browser, uint64_t ordinal);

/* The same, but Backspace comes back. Returns false if @ordinal is ORDINAL_NONE. */
bool jump_to(struct browser *browser, uint64_t ordinal);

/* Jumps, and turns to the pane that lists events. */
void jump_and_show(struct browser *browser, uint64_t ordinal);

/* These take effect at once if they can, and otherwise become the browser's errand. */
void jump_to_position(struct browser *browser, struct position position);
void jump_from_start(struct browser *browser, struct position position); /* not from the cursor */
void jump_to_end(struct browser *browser);
void land_on_shown_event(struct browser *browser, uint64_t from, bool backward);
void search_events(struct browser *browser, bool backward);

/* Likewise to the event of this @number or, if that no longer has this @time, to the time. */
void jump_to_same_event(struct browser *browser, uint64_t number, int64_t time);

/* Has the current pane's @action tried again when more is known. */
void retry_later(struct browser *browser, enum action action);

/* Moves through the preview by @rows, loading another part of the trace at its edges. */
void move_in_preview(struct browser *browser, int64_t rows);

/* Undoes the last jump. */
void jump_back(struct browser *browser);

void moves_update(struct browser *browser);
