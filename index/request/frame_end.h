/* The line `set frame-end CALL` of the configuration, which every command reads. */
#pragma once

#include <stdbool.h>

#include "lib/error.h"

/* Whether @line is such a line. If so, sets @error to what is wrong with it, or to NULL. */
bool frame_end_config_line(const char *line, struct error **error);

/*
 * Sets @call to what the last such line names, or to NULL. The first answer lasts, and holds for
 * the whole run. An error gives file and line.
 */
struct error *frame_end_configured(const char **call);
