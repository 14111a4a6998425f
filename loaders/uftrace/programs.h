/*
 * What the traced programs' own ELF files add to a recording: the functions of a stripped program,
 * and source lines. A file is used if it has the recorded build id or, where none was recorded, if
 * it lies under --sysroot. Thread-safe.
 */
#pragma once

#include "loaders/uftrace/modules.h"

/* Gives @place, which has a module but no symbol, the function at @address if the file has one. */
void uftrace_program_complete(struct modules *modules, struct place *place, uint64_t address);

/* Finds the source of the symbol at @place, as the loader's locate() does. */
bool uftrace_program_locate(struct modules *modules, const struct place *place, struct text *path,
			    uint32_t *line);
