/* A table of groups as a pane, and the pane of the rows behind one group. */
#pragma once

#include "index/analysis/row_list.h"
#include "index/request/options.h"
#include "ui/panes/table/own_selection.h"

/* Opens the table that @options ask for. The error is from option_error(). */
struct error *table_pane_open(struct ui_context *ui, const struct options *options);

/* The same for `report --by @by`, with `--of @of` unless that is NULL. */
struct error *table_pane_open_by(struct ui_context *ui, const char *by, const char *of);

/*
 * The rows of @request under @title. It copies the key and the options of @own, but the question
 * must outlast it, as that of the pane under it does.
 */
struct pane *rows_pane_new(struct ui_context *ui, const struct row_request *request,
			   const struct own_selection *own, const char *title);

/* Opens the list that `dump --spans` asks for in @options. The error is from option_error(). */
struct error *spans_pane_open(struct ui_context *ui, const struct options *options);

/* Between the two panes: compiles what @options ask, and takes those that are a pane's own. */
struct error *table_compile(struct ui_context *ui, const struct options *options,
			    struct group_question *question, struct own_selection *own);
