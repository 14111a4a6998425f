/* The Common Trace Format, versions 1.8 and 2. */
#pragma once

#include "loaders/loader.h"

extern const struct loader ctf_loader;
