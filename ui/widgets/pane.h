/* What a pane implements, and how each is made. */
#pragma once

#include "ui/term/keys.h"
#include "ui/term/pen.h"
#include "ui/term/terminal.h"

struct browser;
struct selection;

/* The first member of a pane's own structure. */
struct pane {
	const struct pane_operations *operations;
	struct browser *browser;
	struct rect area; /* where it was last drawn */
};

/* All but the first two may be NULL. */
struct pane_operations {
	void (*draw)(struct pane *pane);
	/* Returns false to leave the action to the browser. */
	bool (*act)(struct pane *pane, enum action action);
	/* Frees the members. */
	void (*free)(struct pane *pane);

	/* The user turned to it: go to the cursor. */
	void (*show)(struct pane *pane);
	/* The position is within the pane. Returns false to have the wheel move up and down. */
	bool (*mouse)(struct pane *pane, enum input_kind kind, int32_t y, int32_t x);
	/* The selected row, to be copied; without it, the cursor's event. */
	void (*copy)(struct pane *pane, struct text *out);
	/* The line under the pane; without it, the detail of the cursor's event. */
	void (*detail)(struct pane *pane, struct pen *pen);
	/* The name in the selected row, or 0; without it, that of the cursor's event. */
	uint32_t (*name)(struct pane *pane);

	/* The user turned to another: stop work that only this pane's looks depend on. */
	void (*hide)(struct pane *pane);

	bool lists_events; /* its rows are at the cursor, so the timeline can sit above it */
};

/* Allocates a zeroed pane of @size bytes. */
void *pane_new(struct browser *browser, const struct pane_operations *operations, size_t size);
void pane_free(struct pane *pane);

struct pane *events_pane_new(struct browser *browser);
struct pane *tree_pane_new(struct browser *browser);
struct pane *timeline_pane_new(struct browser *browser);
struct pane *tasks_pane_new(struct browser *browser);
struct pane *graph_pane_new(struct browser *browser);
struct pane *report_pane_new(struct browser *browser);
struct pane *diff_pane_new(struct browser *old, struct browser *new);

/* With @follows it shows whatever the cursor is on, and takes no keys. */
struct pane *inspector_pane_new(struct browser *browser, bool follows);
struct pane *instances_pane_new(struct browser *browser, uint32_t name);
struct pane *callers_pane_new(struct browser *browser, uint32_t name);
struct pane *stacks_pane_new(struct browser *browser);
struct pane *bookmarks_pane_new(struct browser *browser);
struct pane *info_pane_new(struct browser *browser);
struct pane *help_pane_new(struct browser *browser);
