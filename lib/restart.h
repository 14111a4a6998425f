/* Starting the program again, with the same arguments, when its cached index proves damaged. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Call it first in main(). @arguments must last. */
void restart_init(char *const arguments[]);

/* Whether this run is the second. If so, stores in @progress how far the first had come. */
bool restart_is_second_run(uint64_t *progress);

/*
 * Bracket a step that restart() must not interrupt, and that takes the program to @progress: the
 * bytes that a command has printed, or the event that the browser's cursor is on.
 */
void restart_begin_step(void);
void restart_end_step(uint64_t progress);

/* Runs the hook of fatal() and replaces the process. Any thread may call it. */
_Noreturn void restart(void);
