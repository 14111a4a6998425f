/* The options of `diff --calls`, for the command and the browser alike. */
#pragma once

#include "index/analysis/diff.h"
#include "index/request/options.h"

/* Checks them for a comparison of @runs traces, and stores the numbers of --frames if it is given.
 */
struct error *call_diff_options(const struct options *options, size_t runs,
				uint64_t frames[DIFF_SIDES]);
