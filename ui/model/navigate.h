/* Moves from the cursor's event to a related one: caller, sibling, draw, frame, waker and so on. */
#pragma once

#include "ui/browser.h"

/* Returns false if @action is no such move. */
bool relatives_act(struct browser *browser, enum action action);

/* Goes to the switch that ended the worst wake-up latency of @task. */
void jump_to_worst_wakeup(struct browser *browser, const struct task_totals *task);

/* Makes a move that was sought in the background. */
void relatives_update(struct browser *browser);
