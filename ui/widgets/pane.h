/* What a pane implements. */
#pragma once

#include "ui/term/keys.h"
#include "ui/term/pen.h"
#include "ui/term/terminal.h"

struct pane_guide;
struct ui_context;

/* What the user searches for. */
struct text_search {
	bool (*matches)(void *context, const char *text);
	void *context;
	bool backward;
};

/* The first member of a pane's own structure. */
struct pane {
	const struct pane_operations *operations;
	struct ui_context *ui;
	struct rect area; /* where it was last drawn */
	bool has_focus;	  /* it takes the keys */
	/* What opens it at the `:` prompt, without the selection; or NULL. Freed with the pane. */
	char *command;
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
	/* The hints, if `detail` may leave no room for them; they then get a line of their own. */
	void (*hints)(struct pane *pane, struct pen *pen);
	/* The name in the selected row, or 0; without it, that of the cursor's event. */
	uint32_t (*name)(struct pane *pane);

	/*
	 * Selects the next row that matches, going round; without it, events are searched. If none
	 * does it returns false, and leaves in @rows_tried how many it gave up after, if it did.
	 */
	bool (*find)(struct pane *pane, const struct text_search *search, size_t *rows_tried);
	/*
	 * If a string or blob is selected: its event, and which of that one's values it is, from 1.
	 */
	bool (*blob)(struct pane *pane, uint64_t *ordinal, uint64_t *number);
	/* If a span is selected: its task, and when it starts and ends. */
	bool (*span)(struct pane *pane, uint32_t *task, int64_t *start, int64_t *end);
	/* The user turned to another: stop work that only this pane's looks depend on. */
	void (*hide)(struct pane *pane);
	/*
	 * The pane is new, on a later edition of the traces: take the order, folds and place of
	 * @old. The selection and the cursor have been carried over. See document_carry_over() for
	 * ids.
	 */
	void (*carry_over)(struct pane *pane, const struct pane *old);

	const struct pane_guide *guide; /* for the help, if it opens over a tab */
	bool lists_events; /* its rows are at the cursor, so the timeline can sit above it */
};

/* Allocates a zeroed pane of @size bytes. */
void *pane_new(struct ui_context *ui, const struct pane_operations *operations, size_t size);
void pane_free(struct pane *pane);
