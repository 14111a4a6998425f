/* Moves from the cursor's event to a related one: caller, sibling, draw, frame, waker and so on. */
#pragma once

#include "ui/model/cursor.h"

/*
 * Makes the move, starts a job that looks for its goal, or says why not. False for other actions.
 */
bool navigate_act(struct cursor *cursor, enum action action);

/* Whether such a job is under way. */
bool navigate_is_pending(const struct cursor *cursor);

/* Makes the move once that job is done. Once a turn. */
void navigate_update(struct cursor *cursor);

/* Goes to the switch that ended the worst wake-up latency of @task, which may be NULL. */
void navigate_to_worst_wakeup(struct cursor *cursor, struct task_totals task);
