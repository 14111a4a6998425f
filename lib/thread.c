#include "lib/thread.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/i18n.h"
#include "lib/number.h"

/* Beyond this the one merging thread is the bottleneck, and each worker costs memory. */
#define MOST_THREADS 8
#define GIVE_WAY_NICENESS 8

pthread_t thread_start(void *(*run)(void *), void *argument)
{
	sigset_t all, old;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);

	const int failed = pthread_create(&thread, NULL, run, argument);

	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (failed)
		fatal(_("cannot start a thread"));
	return thread;
}

void thread_give_way(void)
{
	const id_t self = (id_t)gettid();

	setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + GIVE_WAY_NICENESS);
}

uint32_t thread_count(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return MOST_THREADS;

	const int count = CPU_COUNT(&cpus);

	return (uint32_t)CLAMP(count, 1, MOST_THREADS);
}

int64_t monotonic_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}
