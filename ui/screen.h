/* Taking and leaving the terminal, and what it shows while a trace is still being opened. */
#pragma once

#include "lib/copying.h"
#include "ui/model/config.h"

/* Says that the user wants only ASCII. Call it before the others. */
void screen_want_ascii(bool ascii);

/* Loads @config and starts the terminal and the styles, unless screen_watch_copy() has done so. */
struct error *screen_start(struct config *config);

/* Puts the terminal back, if it was started. */
void screen_stop(void);

/*
 * A copy_watcher. If the work takes long, it starts the terminal and shows the progress there. The
 * keys that quit or cancel give the work up.
 */
bool screen_watch_copy(const struct copy_status *status);
