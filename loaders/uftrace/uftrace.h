/* The loader of uftrace data directories. */
#pragma once

#include "loaders/loader.h"

extern const struct loader uftrace_loader;
