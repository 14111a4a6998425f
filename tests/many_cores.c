/* Preloaded or linked, this tells the program that the machine has many cores. */
#include <sched.h>

#define CORES 16

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus)
{
	(void)pid;
	CPU_ZERO_S(size, cpus);
	for (size_t cpu = 0; cpu < CORES; cpu++)
		CPU_SET_S(cpu, size, cpus);
	return 0;
}
