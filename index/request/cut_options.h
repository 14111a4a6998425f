/* Compiles the options that cut the call tree, and those that root a graph. */
#pragma once

#include "index/analysis/graph.h"
#include "index/request/options.h"

/* The option that names the functions of each kind of cut. */
extern const enum option_id cut_options[CUT_KIND_COUNT];

/*
 * Stores new cuts in *@cuts, or NULL if @options have none or on error. With a NULL @set, checks
 * only their form. The error comes from option_error().
 */
struct error *cuts_compile(const struct options *options, const struct trace_set *set,
			   struct cuts **cuts);

/* Fills @root from --root and --callers. On success the caller frees its `functions`. */
struct error *graph_root_compile(const struct options *options, struct graph_root *root);
