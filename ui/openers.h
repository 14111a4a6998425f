/* Carries out a command line in the browser: narrows the selection, and opens the command's pane.
 */
#pragma once

#include "ui/model/context.h"

/*
 * @line is a command line without its traces, and may start with a pane's name instead of a
 * command. After an error, whose column is within @line, nothing has changed.
 */
struct error *run_command_line(struct ui_context *ui, const char *line);

/* Whether the browser can carry out @command. */
bool command_opens(const struct command *command);

/* The options that mean something at the prompt after @command. */
uint64_t command_line_options(const struct command *command);

/* The pane that @word names, or TAB_COUNT. A pane's name is that of the action that shows it. */
enum tab tab_named(const char *word);

/* ACTION_PLOT or ACTION_LANE if @line starts with the name of one; else ACTION_NONE. */
enum action track_action(const char *line);
