/* The panes for graphics state and an object's life. */
#pragma once

#include "index/analysis/state_view.h"
#include "ui/model/context.h"

/* Opens the state at the cursor, which it follows. Fails if the trace has no graphics calls. */
struct error *state_pane_open(struct ui_context *ui);

/*
 * Opens the life of the object that the event at @ordinal names by @handle in its field @argument;
 * with no @argument, of the one that the call is most about. Fails likewise.
 */
struct error *life_pane_open(struct ui_context *ui, uint64_t ordinal, const char *argument,
			     uint64_t handle);

/* The same for an @object that is known. */
struct pane *life_pane_new(struct ui_context *ui, const struct object_identity *object);

/* Shows a copy of the text of @row, which `is_source`. */
struct pane *source_pane_new(struct ui_context *ui, const struct state_row *row);
