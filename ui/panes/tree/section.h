/*
 * The rows of calls and loops in one section of the call tree. A section is one task's events under
 * a heading: all of them or, in a trace with frames, those of one frame.
 */
#pragma once

#include "ui/draw/event_row.h"
#include "ui/panes/tree/model.h"

struct section {
	uint32_t task;
	uint64_t from, to;
};

/* The one that @row is in, or heads. */
struct section section_of(struct tree_model *tree, const struct row *row);

static inline struct row section_row(const struct section *section, uint64_t ordinal)
{
	return (struct row){ ordinal, ROW_EVENT, section->task };
}

/*
 * Leaves in tree->stack the entries of the rows that lead to the event at @ordinal, outermost
 * first, and last its own if it has one.
 */
void section_lineage(struct tree_model *tree, const struct section *section, uint64_t ordinal);

/* As a pager's step, within the section. Forward from a heading is the section's first row. */
enum found section_step_forward(struct tree_model *tree, const struct section *section,
				struct row *row);
enum found section_step_back(struct tree_model *tree, const struct section *section,
			     struct row *row);

/* To the next or previous row under the same parent. For a section without loops. */
enum found section_step_aside(struct tree_model *tree, const struct section *section,
			      struct row *row, bool backward);

/* Whether unfolding the call of @row, which has these @facts, may show rows. */
bool section_has_rows_inside(struct tree_model *tree, const struct row *row,
			     const struct call_facts *facts);

/* @row means nothing unless the result is FOUND. */
enum found section_last(struct tree_model *tree, const struct section *section, struct row *row);
