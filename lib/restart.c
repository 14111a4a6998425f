#include "lib/restart.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/i18n.h"
#include "lib/memory.h"

#define PROGRESS_VARIABLE "TRACENAV_RESTARTED_AT"

static pthread_mutex_t step_lock = PTHREAD_MUTEX_INITIALIZER;
static char *const *own_arguments;
static uint64_t own_progress, earlier_progress;
static bool is_second_run;

void restart_init(char *const arguments[])
{
	const char *earlier = getenv(PROGRESS_VARIABLE);

	own_arguments = arguments;
	is_second_run = earlier;
	earlier_progress = earlier ? strtoull(earlier, NULL, 10) : 0;
	unsetenv(PROGRESS_VARIABLE);
}

bool restart_is_second_run(uint64_t *progress)
{
	*progress = earlier_progress;
	return is_second_run;
}

void restart_begin_step(void)
{
	pthread_mutex_lock(&step_lock);
}

void restart_end_step(uint64_t progress)
{
	own_progress = progress;
	pthread_mutex_unlock(&step_lock);
}

void restart(void)
{
	sigset_t none;

	restart_begin_step();
	if (own_arguments && !is_second_run) {
		fatal_run_hook();
		setenv(PROGRESS_VARIABLE, xasprintf("%" PRIu64, own_progress), 1);
		sigemptyset(&none);
		pthread_sigmask(SIG_SETMASK, &none, NULL);
		execv("/proc/self/exe", own_arguments);
	}
	fatal(_("the index cannot be read back; is the disk that holds the cache failing?"));
}
