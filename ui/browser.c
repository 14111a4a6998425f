#include "ui/browser.h"

#include "ui/model/navigate.h"
#include "ui/panes/minimap.h"
#include "ui/panes/panes.h"
#include "ui/panes/timeline/timeline.h"
#include "ui/save.h"

struct browser *browser_new(struct edition edition, bool fold_loops)
{
	static struct pane *(*const makers[])(struct ui_context *) = {
		events_pane_new, tree_pane_new,	 timeline_pane_new,
		tasks_pane_new,	 graph_pane_new, report_pane_new,
	};
	struct browser *browser = xcalloc(1, sizeof(*browser));
	struct ui_context *ui = &browser->ui;

	*ui = (struct ui_context){ document_open(edition), .jobs = &browser->jobs,
				   .workspace = &browser->workspace };
	ui->doc->fold_loops = fold_loops;
	ui->selection = selection_new(ui->doc, ui->jobs);
	ui->cursor = cursor_new(ui->doc, ui->selection, ui->jobs, ui->workspace);
	ui->workspace->tab = ui->workspace->last_listing =
		edition.set->opens_on_calls ? TAB_TREE : TAB_EVENTS;
	for (size_t tab = 0; tab < COUNT_OF(makers); tab++)
		ui->workspace->tabs[tab] = makers[tab](ui);
	browser->saver = saver_new(ui);
	browser->side_inspector = inspector_pane_new(ui, true);
	browser->minimap = minimap_new();
	browser_update(browser);
	return browser;
}

struct edition browser_give_up(struct browser *browser)
{
	struct workspace *workspace = &browser->workspace;

	saver_free(browser->saver);
	while (workspace->overlays.count)
		workspace_pop(workspace);
	free(workspace->overlays.items);
	/* The comparison belongs to both sides, and so to neither. */
	for (size_t tab = 0; tab < TAB_DIFF; tab++)
		pane_free(workspace->tabs[tab]);
	prompt_close(&workspace->prompt);
	free(workspace->message);
	pane_free(browser->side_inspector);
	minimap_free(browser->minimap);
	cursor_free(browser->ui.cursor);
	selection_free(browser->ui.selection);

	const struct edition edition = document_close(browser->ui.doc);

	free(browser->jobs.started.items);
	free(browser);
	return edition;
}

void browser_free(struct browser *browser)
{
	struct edition edition = browser ? browser_give_up(browser) : (struct edition){ 0 };

	edition_close(&edition);
}

void browser_update(struct browser *browser)
{
	struct ui_context *ui = &browser->ui;

	document_update(ui->doc, cursor_ordinal(ui->cursor));
	selection_update(ui->selection);
	workspace_complain(ui->workspace, selection_check(ui->selection));
	navigate_update(ui->cursor);
	cursor_update(ui->cursor);
	saver_update(browser->saver);
}

bool browser_is_computing(const struct browser *browser)
{
	return !browser->ui.doc->progress.complete || jobs_busy(&browser->jobs) ||
	       timeline_is_busy(&browser->ui);
}

bool browser_is_busy(const struct browser *browser)
{
	struct matches *shown = selection_shown(browser->ui.selection);

	return browser_is_computing(browser) || (shown && matches_status(shown).running);
}
