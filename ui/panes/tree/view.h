/* The call tree's pane, and how its rows are placed on its lines. */
#pragma once

#include "ui/draw/listing.h"
#include "ui/model/prefetch.h"
#include "ui/panes/tree/draw.h"
#include "ui/panes/tree/opening.h"

struct tree_pane {
	struct pane pane;
	struct pager pager;
	struct tree_model model;
	struct tree_opening opening;
	struct listing listing;
	struct row_path above; /* the ancestors of the top row */
	uint64_t followed;     /* where the cursor was when the selection last agreed with it */
	uint64_t version;      /* of the filters then; 0 to look again */
	int32_t first_line;    /* of the rows, below their ancestors */
	uint32_t base_depth;   /* see struct tree_drawing */
	bool heads_back;       /* the last move suggests that the next goes up */
	struct prefetch prefetch;
};

/* As a pager's lines_above(). Leaves the ancestors of @top in `above`. */
int32_t tree_lines_above(struct pager *pager, const struct row *top);

/* For a @line above `first_line`: the root always, and then the innermost of the others that fit.
 */
const struct row *tree_ancestor_on_line(const struct tree_pane *tree, int32_t line);

/* How to draw its rows with these @columns. */
struct tree_drawing tree_drawing_for(struct tree_pane *tree, struct row_columns *columns);

/* Finds the rows around the selected one. Returns where they and their ancestors go. */
struct rect tree_lay_out(struct tree_pane *tree);
void tree_draw_rows(struct tree_pane *tree, struct rect area);
