/* Changes the columns of the events or of the call tree, whichever was shown last. */
#pragma once

#include "ui/model/context.h"

/* Appends those in force, as columns_choose() takes them. */
void columns_describe(const struct ui_context *ui, struct text *out);

/*
 * Takes a list, `+COLUMN` or `-COLUMN` to add or remove one, or nothing for the usual ones, and
 * turns to that pane. The error has a column.
 */
struct error *columns_choose(struct ui_context *ui, const char *line);

/* Adds the column @name or, if it is there, removes it. */
struct error *columns_toggle(struct ui_context *ui, const char *name);
