/* A folder with all that lies below it. Symbolic links are never followed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tree_size {
	uint64_t files, bytes;
};

/* Of @name in the open folder @parent. What cannot be read does not count. */
struct tree_size folder_tree_size(int parent, const char *name);

/* Removes @name, if it is there, from the open folder @parent. On failure it sets errno. */
bool folder_tree_remove(int parent, const char *name);
