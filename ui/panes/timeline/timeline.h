/* What the prompts ask of the timeline pane. */
#pragma once

#include "ui/model/context.h"

/*
 * These add a plot or a lane of spans, and turn to the timeline. @text is what follows `plot` or
 * `lane` at the `:` prompt. The error has a column in it.
 */
struct error *timeline_add_plot(struct ui_context *ui, const char *text);
struct error *timeline_add_lane(struct ui_context *ui, const char *text);

/* Whether a plot or a lane is being computed, so that its progress should be drawn. */
bool timeline_is_busy(const struct ui_context *ui);

/* Offers the names of the plots that the trace starts with. */
void timeline_offer_plots(struct ui_context *ui, struct prompt *prompt);
