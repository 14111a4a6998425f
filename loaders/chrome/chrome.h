/* Chrome's Trace Event Format, as JSON. */
#pragma once

#include "loaders/loader.h"

extern const struct loader chrome_loader;
