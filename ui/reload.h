/* Opening a trace again after it has grown. */
#pragma once

#include "ui/browser.h"

/*
 * A browser on the traces of @old as they are now, with its cursor, filters and pane. If there can
 * be none, it says why in @old and returns NULL.
 */
struct browser *browser_reload(struct browser *old);
