/* Puts a recording's records in time order. */
#pragma once

#include "loaders/perf/perf.h"

/* The loader's prepare(): leaves a row (rows.h) for each event in the file's `rows`. */
struct error *perf_prepare(struct trace *trace, struct job *job);
