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

/* A word of the `:` prompt that the command line lacks. It is the name of its action. */
struct view_command {
	enum action action;
	struct error *(*run)(struct ui_context *ui, const char *rest_of_line);
};

/* Ended by one with no `run`. */
extern const struct view_command view_commands[];

/* The one whose name @line starts with, or NULL. */
const struct view_command *view_command_of(const char *line);
