/* Writing CSV, as RFC 4180 has it. */
#pragma once

#include "lib/text.h"

/*
 * Appends @bytes as one cell, sanitised as SANITIZE_LINE and quoted if need be. Text that a
 * spreadsheet would take for a formula gets an apostrophe before it.
 */
void csv_text(struct text *out, const void *bytes, size_t length);
