/* The names of system calls, which raw_syscalls events give only by number. */
#pragma once

#include "lib/text.h"

/* From this number on, every architecture has the same calls. */
#define SYSCALLS_FIRST_SHARED 424

/* Names in the order of their numbers, each followed by a space. */
extern const char syscalls_x86_64[], syscalls_i386[], syscalls_arm[], syscalls_generic[],
	syscalls_s390x[], syscalls_powerpc[], syscalls_shared[];

/* Appends the name of call @number among @names, or else "syscall_NUMBER". */
void syscalls_name(const char *names, int64_t number, struct text *out);
