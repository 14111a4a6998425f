/* What the browser hands to other programs: the clipboard and the editor. */
#pragma once

#include "ui/browser.h"

void copy_row(struct browser *browser);

/* Copies the command that opens the same traces at the cursor. */
void copy_command(struct browser *browser);

/* Opens the cursor's source line in $VISUAL or $EDITOR. */
void edit_source(struct browser *browser);
