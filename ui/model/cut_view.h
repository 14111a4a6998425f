/* The call tree as the selection's cuts leave it, for the panes that show depths and callers. */
#pragma once

#include "ui/model/context.h"

static inline bool cuts_are_in_force(const struct ui_context *ui)
{
	return selection_filter(ui->selection)->cuts;
}

/* Whether there are cuts that cannot be applied yet. Until then the rest here cuts nothing. */
bool cuts_are_pending(const struct ui_context *ui);

/* Removes the calls that are cut from @stack, those of @task that are open at @ordinal. */
void cut_view_trim(struct ui_context *ui, uint32_t task, uint64_t ordinal, struct stack *stack);

/* Whether the cuts keep the indexed event at @ordinal, whatever the rest of the filter does. */
bool cut_view_keeps(struct ui_context *ui, uint64_t ordinal);

/* How many kept calls are open around the event at @ordinal; 0 if it is not indexed. */
uint32_t cut_view_depth(struct ui_context *ui, uint64_t ordinal);

/* The entry of the kept call at @depth around the indexed event at @ordinal; else @ordinal. */
uint64_t cut_view_caller(struct ui_context *ui, uint64_t ordinal, uint32_t depth);
