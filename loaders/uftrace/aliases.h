/*
 * Which name uftrace gives a kernel function that has several. It is not the kernel's own choice.
 */
#pragma once

#include "lib/block.h"

/* Shortens @kallsyms to that one line for each address. */
void uftrace_drop_aliases(struct block *kallsyms);
