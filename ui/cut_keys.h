/* The keys that cut the call tree at the selected function, or graph its callers. */
#pragma once

#include "ui/model/context.h"

/* Returns false if @action is none of them. */
bool cut_keys_act(struct ui_context *ui, enum action action);
