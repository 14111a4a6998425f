/*
 * The call tree's first screen: the frames, or an outline of the program. It is arranged anew as
 * more becomes known, but only while cursor_is_unplaced().
 */
#pragma once

#include "ui/panes/tree/model.h"

/* Zero is right. */
struct tree_opening {
	struct job job;
	struct index *index;
	struct call_outline outline; /* the job's */
	bool is_complete;	     /* the index was, when the job started */
	uint64_t slices;	     /* that it had then */
	bool has_start;		     /* the way to `main` is shown, or there is none */
	int32_t arranged_for;	     /* the height that the final arrangement is for, or 0 */
};

/*
 * Call it before each drawing in @height lines. Returns true if it has changed the folds of @tree,
 * selected a row of @pager and put the cursor there.
 */
bool tree_opening_update(struct tree_opening *opening, struct tree_model *tree, struct pager *pager,
			 int32_t height);

/* Stops its work, and frees what it holds. It may be updated again. */
void tree_opening_stop(struct tree_opening *opening, struct jobs *jobs);
