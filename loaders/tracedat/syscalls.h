/* Which architecture numbered the system calls of a file. */
#pragma once

#include "loaders/linux/syscall_names.h"
#include "loaders/tracedat/tracedat.h"

/* The names for the machine that @file was recorded on, or "" if that is unknown. */
const char *syscalls_of(struct tracedat *file);
