#include "ui/widgets/pane.h"

#include "lib/memory.h"

void *pane_new(struct ui_context *ui, const struct pane_operations *operations, size_t size)
{
	struct pane *pane = xcalloc(1, size);

	pane->operations = operations;
	pane->ui = ui;
	return pane;
}

void pane_free(struct pane *pane)
{
	if (!pane)
		return;
	if (pane->operations->free)
		pane->operations->free(pane);
	free(pane->command);
	free(pane);
}
