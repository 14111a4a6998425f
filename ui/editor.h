/* Handing a source line to the user's editor. */
#pragma once

#include "ui/model/context.h"

/* Opens the cursor's source line in $VISUAL or $EDITOR, or says why it cannot. */
void edit_source(struct ui_context *ui);
