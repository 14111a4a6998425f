/* Shows a later edition of the traces as the earlier one was shown. */
#pragma once

#include "ui/browser.h"

/*
 * A browser of @next, which it takes over, with the selection, panes and cursor of @old; or with
 * the cursor on the newest event if @at_end.
 */
struct browser *browser_succeed(struct browser *old, struct edition next, bool at_end);

/* The same on the traces as they are now. Says why in @old and returns NULL if they cannot be
 * opened. */
struct browser *browser_reload(struct browser *old);
