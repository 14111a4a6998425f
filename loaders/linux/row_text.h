/* The kernel's own wording of an event, rearranged for a row of the browser that may be cut short.
 */
#pragma once

#include "loaders/catalog.h"
#include "loaders/event.h"

/*
 * Changes the text of @event, which is @text from @start on. A system call gets its name in place
 * of "NR 59", and a switch says first who starts. Any other text is left as it is.
 */
void linux_rearrange_row(const struct catalog *catalog, const struct event *event,
			 struct text *text, size_t start);
