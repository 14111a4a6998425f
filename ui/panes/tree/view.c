#include "ui/panes/tree/view.h"

#include "ui/model/cut_view.h"
#include "ui/model/row_settings.h"

int32_t tree_lines_above(struct pager *pager, const struct row *top)
{
	struct tree_pane *tree = CONTAINER_OF(pager, struct tree_pane, pager);

	tree_ancestors(&tree->model, top, &tree->above);
	return (int32_t)MIN(tree->above.count, (size_t)MAX(pager->height / 3, 0));
}

/* In steps of four levels, so that the rows do not slide sideways with every key. */
static uint32_t choose_base_depth(const struct tree_pane *tree)
{
	const struct pager *pager = &tree->pager;
	const uint32_t levels = (uint32_t)MAX(
		(tree->pane.area.width - row_columns_width(&tree->listing.columns)) / 4, 4);
	const uint32_t depth = pager->selected.kind >= ROW_LOOP
				       ? cut_view_depth(tree->pane.ui, pager->selected.ordinal)
				       : 0;

	return depth < levels ? 0 : (depth - levels / 2) / 4 * 4;
}

const struct row *tree_ancestor_on_line(const struct tree_pane *tree, int32_t line)
{
	return &tree->above.items[line ? tree->above.count - (size_t)(tree->first_line - line) : 0];
}

struct tree_drawing tree_drawing_for(struct tree_pane *tree, struct row_columns *columns)
{
	return (struct tree_drawing){ .model = &tree->model,
				      .ui = tree->pane.ui,
				      .columns = columns,
				      .base_depth = tree->base_depth,
				      .sideways = row_settings_wrap() ? 0 : tree->pager.sideways,
				      .wraps = row_settings_wrap() };
}

static int32_t lines_of(struct pager *pager, const struct row *row, int32_t most)
{
	struct tree_pane *tree = CONTAINER_OF(pager, struct tree_pane, pager);
	struct row_columns columns = tree->listing.columns;
	const struct tree_drawing drawing = tree_drawing_for(tree, &columns);
	struct pen pen = pen_in(tree->pane.area, 0);

	if (row->kind < ROW_LOOP || call_is_put_off(tree->pane.ui, row->ordinal))
		return 1;
	pen.is_dry = true;
	listing_wrap(&pen, most);
	tree_draw_row(&drawing, &pen, row);
	return most - pen.more_lines;
}

struct rect tree_lay_out(struct tree_pane *tree)
{
	struct listing *listing = &tree->listing;
	struct pager *pager = &tree->pager;
	const struct rect area = tree->pane.area;

	pager->lines_of = row_settings_wrap() ? lines_of : NULL;
	tree->base_depth = choose_base_depth(tree);
	pager_lay_out(pager, listing_rows_area(listing, area).height);
	if (listing_fit(listing, tree->pane.ui, pager, area.width, ROW_LOOP, ROW_EVENT))
		pager_lay_out(pager, listing_rows_area(listing, area).height);
	tree->first_line = tree_lines_above(pager, &pager->rows.items[0]);
	return listing_rows_area(listing, area);
}

void tree_draw_rows(struct tree_pane *tree, struct rect area)
{
	const struct pager *pager = &tree->pager;
	const struct tree_drawing drawing = tree_drawing_for(tree, &tree->listing.columns);

	for (int32_t line = 0, row = -tree->first_line; row < (int32_t)pager->rows.count; row++) {
		const struct row *shown =
			row < 0 ? tree_ancestor_on_line(tree, line) : &pager->rows.items[row];
		const int32_t lines = row < 0 ? 1 : pager->lines.items[row];
		struct pen pen = pen_in(area, line);

		pen.cover = row == pager->offset ? STYLE_SELECTED : STYLE_PLAIN;
		/*
		 * A rule under the ancestors says that rows are missing between them and the rest.
		 */
		pen.underline = row == -1;
		listing_wrap(&pen, MIN(lines, area.height - line));
		if (shown->kind < ROW_LOOP || !call_is_put_off(tree->pane.ui, shown->ordinal))
			tree_draw_row(&drawing, &pen, shown);
		line += lines;
	}
}
