/* Finds how much of an earlier index still holds for traces that have been opened anew. */
#pragma once

#include "index/store/checkpoint.h"
#include "index/store/root.h"

/*
 * Takes @tree back to the latest checkpoint of its @root that holds, and leaves that in @build,
 * with the catalog and the loaders' state to go on from there. If there is none, it leaves the set
 * as if just opened. Either way it may have to open the set again, which is what can fail.
 */
struct error *tree_resume(struct tree *tree, struct root *root, struct build *build);
