#include "ui/layout.h"

#include <curses.h>

#include "ui/bars.h"
#include "ui/draw/captions.h"
#include "ui/hints.h"
#include "ui/panes/minimap.h"

#define WIDE_COLUMNS 160
#define TALL_LINES 32
#define LEAST_LINES_FOR_HINTS 20
#define MOST_STRIP_LINES 16

static struct rect take_top(struct rect *rest, int32_t height)
{
	const struct rect part = { rest->y, rest->x, CLAMP(height, 0, rest->height), rest->width };

	rest->y += part.height;
	rest->height -= part.height;
	return part;
}

struct layout layout_of(const struct browser *browser)
{
	const struct ui_context *ui = &browser->ui;
	const struct pane *pane = workspace_pane(ui->workspace);
	const bool roomy = !browser->maximised && LINES >= 10;
	const bool at_cursor =
		pane->operations->lists_events || pane == ui->workspace->tabs[TAB_TIMELINE];
	struct rect rest = { 0, 0, LINES, COLS };
	struct layout layout = {
		.bottom = { 0, 0, MIN(LINES, LINES >= 5 || ui->workspace->prompt.kind ? 2 : 1),
			    COLS }
	};

	rest.height -= layout.bottom.height;
	layout.bottom.y = rest.height;
	layout.selection =
		(struct rect){ 0, 0, LINES >= 10 ? selection_bar_height(ui, COLS, true) : 0, COLS };
	layout.selection.y = rest.height -= layout.selection.height;
	if (roomy && (at_cursor || pane->operations->hints) && browser->shows_hints &&
	    LINES >= LEAST_LINES_FOR_HINTS)
		layout.detail = (struct rect){ --rest.height, 0, 1, COLS };
	layout.title = take_top(&rest, LINES >= 3);
	layout.minimap = take_top(&rest, roomy);
	layout.banner = take_top(&rest, LINES >= 8 && ui->doc->set->catalog->problem_count >
							      ui->doc->problems_seen);
	if (roomy && LINES >= TALL_LINES && pane->operations->lists_events &&
	    !cursor_preview(ui->cursor)) {
		layout.strip = take_top(&rest, MIN(rest.height * 3 / 10, MOST_STRIP_LINES));
		take_top(&rest, 1);
	}
	if (roomy && COLS >= WIDE_COLUMNS && at_cursor) {
		const int32_t width = COLS * 3 / 10;
		struct rect side = { rest.y, COLS - width, rest.height, width };

		rest.width -= width + 1;
		/* Their titles continue the rule under the strip. */
		side.y -= layout.strip.height > 0;
		side.height += layout.strip.height > 0;
		layout.tasks = take_top(&side, (int32_t)MIN(ui->doc->whole.tasks.count + 2,
							    (size_t)side.height * 2 / 5));
		layout.inspector = side;
	}
	layout.main = rest;
	return layout;
}

void layout_place_panes(struct browser *browser)
{
	struct ui_context *ui = &browser->ui;
	const struct layout layout = layout_of(browser);
	struct pane *pane = workspace_pane(ui->workspace);

	ui->workspace->tabs[TAB_TASKS]->has_focus = false;
	pane->has_focus = true;
	ui->workspace->tabs[TAB_TIMELINE]->area = layout.strip;
	ui->workspace->tabs[TAB_TASKS]->area = layout.tasks;
	browser->side_inspector->area = layout.inspector;
	pane->area = layout.main;
	pane->ui = ui; /* both sides of a comparison share that pane */
}

static void draw_pane(struct pane *pane, struct rect area)
{
	if (area.height > 0 && area.width > 0)
		pane->operations->draw(pane);
}

static void draw_panes(struct browser *browser, const struct layout *layout)
{
	struct ui_context *ui = &browser->ui;

	if (layout->strip.height)
		draw_title((struct rect){ layout->main.y - 1, 0, 1, COLS }, 0, "");
	for (int32_t line = 0; layout->inspector.height && line < layout->main.height; line++) {
		struct pen pen = pen_in(
			(struct rect){ layout->main.y, layout->main.width, layout->main.height, 1 },
			line);

		pen_string(&pen, STYLE_FAINT, glyph(GLYPH_DIVIDER));
	}
	draw_pane(workspace_pane(ui->workspace), layout->main);
	draw_pane(ui->workspace->tabs[TAB_TIMELINE], layout->strip);
	draw_pane(ui->workspace->tabs[TAB_TASKS], layout->tasks);
	draw_pane(browser->side_inspector, layout->inspector);
}

/* The prompt hides the status line, so the selection shows over the pane's last row. */
static void draw_prompt(const struct ui_context *ui, const struct layout *layout)
{
	struct rect above = { 1, 0, layout->selection.y - 1, COLS };

	if (!layout->selection.height && LINES >= 10 && selection_bar_height(ui, COLS, false))
		selection_bar_draw(ui, (struct rect){ above.height--, 0, 1, COLS });
	prompt_draw_menu(&ui->workspace->prompt, above);

	const int32_t caret = prompt_draw(&ui->workspace->prompt, layout->bottom);

	move(LINES - 1, MIN(caret, COLS - 1));
}

static void draw_bottom(struct ui_context *ui, const struct layout *layout)
{
	const struct workspace *workspace = ui->workspace;
	struct pane *pane = workspace_pane(workspace);
	struct pen note = pen_in(layout->bottom, layout->bottom.height - 2),
		   status = pen_in(layout->bottom, layout->bottom.height - 1);

	if (workspace->message) {
		pen_printf(&note, workspace->message_style, " %s ", workspace->message);
	} else {
		if (!layout->detail.height)
			detail_draw(ui, &note);
		if (pane->operations->hints)
			pane->operations->hints(pane, &note);
		else if (layout->detail.height)
			hints_draw(ui, &note);
	}
	status_draw(ui, &status, !layout->selection.height);
}

void layout_compose(struct browser *browser)
{
	struct ui_context *ui = &browser->ui;
	const struct layout layout = layout_of(browser);

	layout_place_panes(browser);
	attrset(A_NORMAL);
	erase();
	draw_panes(browser, &layout);
	title_draw(ui, layout.title);
	if (layout.minimap.height)
		minimap_draw(browser->minimap, ui, layout.minimap);
	if (layout.banner.height)
		banner_draw(ui, layout.banner);
	selection_bar_draw(ui, layout.selection);
	if (layout.detail.height) {
		struct pen detail = pen_in(layout.detail, 0);

		detail_draw(ui, &detail);
	}
	if (ui->workspace->prompt.kind)
		draw_prompt(ui, &layout);
	else
		draw_bottom(ui, &layout);
}

void layout_draw(struct browser *browser)
{
	layout_compose(browser);
	curs_set(browser->workspace.prompt.kind != NULL);
	refresh();
}
