/* Copying to the clipboard. Each says what it copied. */
#pragma once

#include "ui/model/context.h"

/* Copies the selected row, as one line. */
void copy_row(struct ui_context *ui);

/* Copies the command that opens the same traces at the cursor, with the selection and the pane. */
void copy_command(struct ui_context *ui);
