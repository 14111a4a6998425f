/* The processors that Linux runs on, how a trace gives them away, and their system calls. */
#pragma once

#include "lib/span.h"

/* The first three are lists, with spaces between their words. */
struct linux_architecture {
	const char *machines; /* how uname's name for it starts */
	const char *system;   /* of events that only it has */
	const char *symbols;  /* that only it has */
	const char *names[2]; /* for 32 and for 64 bits */
};

/* Ended by one whose `machines` is NULL. */
extern const struct linux_architecture linux_architectures[];

/* Whether @machine, as `uname -m` prints it, is of @architecture. */
bool linux_architecture_has(const struct linux_architecture *architecture, struct span machine);
