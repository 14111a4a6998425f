/* The pane that shows the answer of `why`. */
#pragma once

#include "index/analysis/why/why.h"
#include "index/request/options.h"
#include "ui/model/context.h"

/* Opens it on the timeline's selected span, or else the range, or else the cursor's call. */
void why_pane_open_here(struct ui_context *ui);

/* Opens it on a stretch of one task's time. */
void why_pane_open_stretch(struct ui_context *ui, struct task_stretch stretch);

/* Opens it for a `why` command line, whose selection is in force. */
struct error *why_pane_open(struct ui_context *ui, const struct options *options);
