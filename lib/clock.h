/* This machine's clocks, for timeouts. */
#pragma once

#include <time.h>

#include "lib/number.h"

/* Nanoseconds of the monotonic clock. */
static inline int64_t monotonic_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

/* What @clock will read in @nanoseconds, as pthread_cond_timedwait() wants it. */
static inline struct timespec deadline_after(clockid_t clock, int64_t nanoseconds)
{
	struct timespec now;

	clock_gettime(clock, &now);
	nanoseconds += now.tv_nsec;
	return (struct timespec){ now.tv_sec + nanoseconds / NANOSECONDS_PER_SECOND,
				  nanoseconds % NANOSECONDS_PER_SECOND };
}
