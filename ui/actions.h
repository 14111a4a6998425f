/* What input does. */
#pragma once

#include "ui/browser.h"

/* Gives a key to the prompt or the current pane, and then to the browser; likewise the mouse. */
void browser_input(struct browser *browser, const struct terminal_input *input);
