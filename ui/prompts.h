/* The prompts for positions, filters and searches. Each takes a ui_context as its context. */
#pragma once

#include "ui/model/context.h"

extern const struct prompt_kind position_prompt, grep_prompt, where_prompt, search_prompt,
	command_prompt, plot_prompt, lane_prompt;

/* Opens the prompt for the columns, on those that are in force. */
void columns_prompt_open(struct ui_context *ui);

/* Goes to the next or previous match, among the rows of the current pane or else the events. */
void search_in_pane(struct ui_context *ui, bool backward);
