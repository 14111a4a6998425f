/*
 * The rows of the call tree: which there are, given what is folded and filtered. Nothing is listed;
 * each row is found from its neighbour through the index.
 *
 * Headings are frames, if the trace has them, and tasks. A frame with a single task shows no
 * heading for it. The rows under a heading are those of section.h.
 */
#pragma once

#include "ui/panes/tree/model.h"

/* @row or, if a folded run hides it, the row of that. */
struct row tree_visible_row(const struct tree_model *tree, struct row row);

/* As a pager's step. */
enum found tree_step(struct tree_model *tree, struct row *row, bool backward);

/* From a frame's or task's heading to the next or previous of its kind, under the same root. */
enum found tree_next_heading(struct tree_model *tree, struct row *row, bool backward);

/* The first row, or the last, for which it unfolds the last root. */
enum found tree_edge(struct tree_model *tree, struct row *row, bool last);

/* Unfolds whatever hides the event at @ordinal, and returns its row: for an exit, its call's. */
struct row tree_reveal(struct tree_model *tree, uint64_t ordinal);

/* The event that the cursor is on when @row is selected. */
uint64_t tree_event_of(struct tree_model *tree, const struct row *row);

struct row_path {
	struct row *items;
	size_t count, capacity;
};

/* Replaces @ancestors with the rows that @row lies under, outermost first. */
void tree_ancestors(struct tree_model *tree, const struct row *row, struct row_path *ancestors);
