/*
 * How the user wants the rows of the events and of the call tree: their columns, and whether they
 * wrap. Like the keys and the styles, these hold for the whole program.
 */
#pragma once

#include "index/select/formula.h"
#include "ui/model/workspace.h"

/*
 * The columns of @tab, which is TAB_EVENTS or TAB_TREE, as a list of formulas; NULL for the usual
 * ones. It lasts until they are set again.
 */
const char *row_settings_columns(enum tab tab);

/* Whether they were asked for in the browser, for this trace, and not in the configuration. */
bool row_settings_were_typed(enum tab tab);

/* An empty @list stands for the usual ones. The error has a column, and then nothing has changed.
 */
struct error *row_settings_set_columns(enum tab tab, const char *list, bool typed);

bool row_settings_wrap(void);
void row_settings_set_wrap(bool wraps);
