/*
 * Mouse reports. Curses drops some of a burst and, on a busy machine, now and then a click, so the
 * two encodings that terminals send are read here.
 */
#pragma once

#include "ui/term/terminal.h"

/* Asks the terminal for reports. Call it once the screen is open. */
void mouse_start(void);
bool mouse_starts_report(uint32_t key);
/* Reads the report that input->key starts. Returns false unless it is a click or the wheel. */
bool mouse_read_report(struct terminal_input *input);
