/* An event's text as the browser's rows show it. No command prints it, and no filter tests it. */
#pragma once

#include "loaders/trace_set.h"

/* Appends that of event_row_text(), with the kernel's wording made to read well when cut short. */
void event_browser_text(const struct trace_set *set, const struct event *event, struct text *out);
