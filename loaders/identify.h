/* Tells a path's format from its content. */
#pragma once

#include "loaders/loader.h"

/* If no loader takes @path, the error says what it is instead and what to do. */
struct error *identify_format(const char *path, const struct loader **loader);

/* The error for a trace that the user may not read. */
struct error *refuse_without_permission(const char *path);
