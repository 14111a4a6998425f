/* The pane that shows the answer of `why`. */
#pragma once

#include "index/request/options.h"
#include "ui/model/context.h"

/* Opens it on the selected span, or else the range, or else the cursor's call. */
void why_pane_open_here(struct ui_context *ui);

/* Opens it for a `why` command line, whose selection is in force. */
struct error *why_pane_open(struct ui_context *ui, const struct options *options);
