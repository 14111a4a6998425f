/* The names of system calls, which raw_syscalls events give only by number. */
#pragma once

#include "lib/text.h"

/* From this number on, every architecture has the same calls. */
#define SYSCALLS_FIRST_SHARED 424

/* Any exceptions as NUMBER=NAME, then names in the order of their numbers. A space ends each. */
extern const char syscalls_x86_64[], syscalls_i386[], syscalls_arm[], syscalls_generic[],
	syscalls_generic32[], syscalls_riscv32[], syscalls_riscv64[], syscalls_s390x[],
	syscalls_powerpc[], syscalls_shared[];

/* Appends the name of call @number among @names, or else "syscall_NUMBER". */
void syscalls_name(const char *names, int64_t number, struct text *out);
