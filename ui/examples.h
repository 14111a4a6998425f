/* The command lines that the `:` prompt proposes, made from the open trace. */
#pragma once

#include "ui/widgets/prompt.h"

/*
 * Gives @prompt the questions that the trace of the `struct ui_context` @context can answer, about
 * the selected function and the cursor's event where those suit. It reads no more than the index's
 * totals, and leaves out what needs them until the index is complete.
 */
void propose_command_lines(void *context, struct prompt *prompt);
