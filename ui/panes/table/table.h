/* A table of groups as a pane, and the pane of the rows behind one group. */
#pragma once

#include "index/analysis/row_list.h"
#include "index/request/options.h"
#include "ui/model/context.h"

/* Opens the table that @options ask for. The error is from option_error(). */
struct error *table_pane_open(struct ui_context *ui, const struct options *options);

/* The same for `report --by @by`, with `--of @of` unless that is NULL. */
struct error *table_pane_open_by(struct ui_context *ui, const char *by, const char *of);

/*
 * The rows of @request under @title. It copies the key, but the question must outlast it, as that
 * of the pane under it does.
 */
struct pane *rows_pane_new(struct ui_context *ui, const struct row_request *request,
			   const char *title);
