/* Finds the symbols of the kernel that was recorded, which the file does not hold. */
#pragma once

#include "loaders/perf/perf.h"

/* Sets the file's `kallsyms_path`, if there is one that fits. @build_id may be empty. */
void perf_find_kallsyms(struct perf_file *file, const char *build_id);

/* The load() of the file's struct kernel. */
struct block *perf_load_kernel_table(struct kernel *kernel, enum kernel_table table);

/* The path of the file called @name in the recorder's cache for @build_id, to free(); or NULL. */
char *perf_cached_path(const char *build_id, const char *name);

/* The bytes of the file at @descriptor, which it closes; empty if that is negative. */
struct block *perf_read_to_end(int descriptor);
