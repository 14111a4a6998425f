/* How each pane is made. Free one with pane_free(), unless the workspace has taken it over. */
#pragma once

#include "index/analysis/graph.h"
#include "index/analysis/report.h"
#include "index/request/options.h"
#include "ui/model/context.h"

/* The tabs. That of a comparison belongs to neither side. */
struct pane *events_pane_new(struct ui_context *ui);
struct pane *tree_pane_new(struct ui_context *ui);
struct pane *timeline_pane_new(struct ui_context *ui);
struct pane *tasks_pane_new(struct ui_context *ui);
struct pane *graph_pane_new(struct ui_context *ui);
struct pane *report_pane_new(struct ui_context *ui);
struct pane *diff_pane_new(struct ui_context *old, struct ui_context *new);

/* With @follows it shows whatever the cursor is on, and takes no keys. */
struct pane *inspector_pane_new(struct ui_context *ui, bool follows);
struct pane *instances_pane_new(struct ui_context *ui, uint32_t name);
struct pane *callers_pane_new(struct ui_context *ui, uint32_t name);
/* A graph whose paths start at @root, whose functions it takes over. */
struct pane *rooted_graph_pane_new(struct ui_context *ui, struct graph_root root);
struct pane *stacks_pane_new(struct ui_context *ui);
struct pane *bookmarks_pane_new(struct ui_context *ui);
struct pane *info_pane_new(struct ui_context *ui);
/* The keys of the pane that is current now, and then all keys. */
struct pane *help_pane_new(struct ui_context *ui);
/* What `tracenav COMMAND --help` prints; for the browser itself, the keys. */
struct pane *command_help_pane_new(struct ui_context *ui, const struct command *command);

/* Opens what `diff --calls` with these @options asks for. The error is from option_error(). */
struct error *calls_pane_open(struct ui_context *ui, const struct options *options);

/* Whether the selected row of the tree @pane stands for many: a frame, a task, a loop or a run. */
bool tree_pane_is_on_group(const struct pane *pane);

/* Puts the rows of the report @pane in @order. */
void report_pane_sort(struct pane *pane, enum report_figure order);
