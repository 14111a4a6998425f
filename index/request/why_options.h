/* The options of `why`, for the command and for the browser's prompt. */
#pragma once

#include "index/request/options.h"

/* Refuses options that do not go together. If there is a --tid, stores its one thread in @tid. */
struct error *why_options_check(const struct options *options, int64_t *tid);
