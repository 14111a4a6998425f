/* The user's configuration file. */
#pragma once

#include <stdbool.h>

#include "lib/error.h"

struct config {
	bool ascii, mouse, loops, hints, wrap;
};

/*
 * Sets the default keys, then applies $XDG_CONFIG_HOME/tracenav/config. An error gives file and
 * line.
 */
struct error *config_load(struct config *config);
