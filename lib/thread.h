/* Worker threads. */
#pragma once

#include <pthread.h>
#include <stdint.h>

/* Starts @run with every signal blocked, so that signals reach the main thread. */
pthread_t thread_start(void *(*run)(void *), void *argument);

/* Lowers the calling thread's share of the CPU, for work that nobody waits for. */
void thread_give_way(void);

/* How many threads can usefully compute at once: the CPUs we may run on, at most eight. */
uint32_t thread_count(void);

/* Nanoseconds of the monotonic clock. */
int64_t monotonic_now(void);
