#include "ui/model/workspace.h"

#include "lib/sanitize.h"

void workspace_say(struct workspace *workspace, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *message = sanitize_vformat(format, arguments);

	va_end(arguments);
	free(workspace->message);
	workspace->message = message;
	workspace->message_style = STYLE_STRONG;
}

void workspace_complain(struct workspace *workspace, struct error *error)
{
	if (!error)
		return;
	workspace_say(workspace, "%s", error->message);
	workspace->message_style = STYLE_ERROR;
	error_free(error);
}

struct pane *workspace_pane(const struct workspace *workspace)
{
	return workspace->overlays.count ? workspace->overlays.items[workspace->overlays.count - 1]
					 : workspace->tabs[workspace->tab];
}

void workspace_show(struct workspace *workspace, enum tab tab)
{
	struct pane *pane = workspace->tabs[tab];

	if (!pane)
		return;
	while (workspace->overlays.count)
		workspace_pop(workspace);
	if (tab != workspace->tab && workspace->tabs[workspace->tab] &&
	    workspace->tabs[workspace->tab]->operations->hide)
		workspace->tabs[workspace->tab]->operations->hide(workspace->tabs[workspace->tab]);
	workspace->tab = tab;
	if (pane->operations->lists_events)
		workspace->last_listing = tab;
	if (pane->operations->show)
		pane->operations->show(pane);
}

void workspace_show_cursor(struct workspace *workspace)
{
	workspace_show(workspace, workspace->last_listing);
}

void workspace_push(struct workspace *workspace, struct pane *overlay)
{
	if (workspace->overlays.count &&
	    workspace_pane(workspace)->operations == overlay->operations)
		workspace_pop(workspace);
	*ARRAY_ADD(&workspace->overlays) = overlay;
}

void workspace_pop(struct workspace *workspace)
{
	pane_free(workspace->overlays.items[--workspace->overlays.count]);
}
