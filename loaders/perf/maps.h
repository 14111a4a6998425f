/* What each process has mapped where, as the records tell it in time order. */
#pragma once

#include "lib/map.h"
#include "lib/memory.h"

#define KERNEL_PID (-1)
#define RECENT_EXITS 256

struct perf_mapping {
	uint64_t start, end, offset;
	uint32_t binary; /* the caller's number for the file */
};

/* Zero has no processes. */
struct process_maps {
	struct map spaces; /* a pid's 32 bits to a pointer to its mappings */
	size_t mapping_count;
	int32_t exited[RECENT_EXITS];
	size_t exit_count;
};

/* Puts @mapping over what @pid had there. Returns false past LIMIT_PERF_MAPPINGS. */
bool process_maps_add(struct process_maps *maps, int32_t pid, struct perf_mapping mapping);

/* The new process @pid starts with the mappings of @parent. */
void process_maps_fork(struct process_maps *maps, int32_t pid, int32_t parent);

/* Forgets the mappings of @pid, as an exec does. */
void process_maps_clear(struct process_maps *maps, int32_t pid);

/* The same a few exits later, since a process is still sampled while it dies. */
void process_maps_exit(struct process_maps *maps, int32_t pid);

/* The mapping of @pid that holds @address, until the next change; or NULL. */
const struct perf_mapping *process_maps_find(const struct process_maps *maps, int32_t pid,
					     uint64_t address);

void process_maps_free(struct process_maps *maps);
