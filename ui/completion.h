/* What Tab offers at the prompts. The @context of each is the `struct ui_context`. */
#pragma once

#include "ui/widgets/prompt.h"

/* Names, labels and fields, for a regex. */
void complete_pattern(void *context, struct prompt *prompt);

/* After an operator, names and labels; anywhere else, fields and built-in words. */
void complete_expression(void *context, struct prompt *prompt);

/* Fields, the plots that the trace starts with, and a plot's options. */
void complete_plot(void *context, struct prompt *prompt);

/* The kinds of column, fields and built-in words. */
void complete_columns(void *context, struct prompt *prompt);

/* The named kinds of span and, once something is typed, the names of events. */
void complete_lane(void *context, struct prompt *prompt);

/* Commands and panes, the command's options, or what the option before the caret takes. */
void complete_command_line(void *context, struct prompt *prompt);
