#include "lib/job.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/error.h"
#include "lib/i18n.h"
#include "lib/memory.h"

#define LOW_PRIORITY_NICENESS 8
#define BACKGROUND_NICENESS 4

enum job_stage {
	JOB_IDLE,
	JOB_QUEUED,
	JOB_RUNNING,
	JOB_DONE,
};

/* Threads are made on demand, and up to pool_width() idle ones are kept. */
static struct {
	pthread_mutex_t lock; /* over the rest, and over every job's `stage` */
	pthread_cond_t has_work, job_ended;
	struct job *queue; /* started jobs come before offered ones */
	uint32_t queued, idle_threads, running_offers;
	bool favours_main_thread;
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER,
	   .has_work = PTHREAD_COND_INITIALIZER,
	   .job_ended = PTHREAD_COND_INITIALIZER };

uint32_t pool_width(void)
{
	static _Atomic uint32_t width;
	cpu_set_t cpus;

	/* The call fails if the machine has more CPUs than the set can hold. */
	if (!width)
		width = sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
	return width;
}

void pool_favour_main_thread(void)
{
	pthread_mutex_lock(&pool.lock);
	pool.favours_main_thread = true;
	pthread_mutex_unlock(&pool.lock);
}

static void dequeue(struct job *job, enum job_stage stage)
{
	struct job **link = &pool.queue;

	while (*link != job)
		link = &(*link)->next;
	*link = job->next;
	pool.queued--;
	job->stage = stage;
}

/* Called with the lock, which it drops meanwhile. The owner may free @job once it is done. */
static void run_queued(struct job *job)
{
	void (*const notify)(void *) = job->notify;
	const int niceness = job->low_priority ? LOW_PRIORITY_NICENESS
					       : pool.favours_main_thread * BACKGROUND_NICENESS;

	dequeue(job, JOB_RUNNING);
	pool.idle_threads--;
	pool.running_offers += job->is_offer;
	pthread_mutex_unlock(&pool.lock);
	if (niceness)
		setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + niceness);
	job->run(job);
	pthread_mutex_lock(&pool.lock);
	pool.running_offers -= job->is_offer;
	pool.idle_threads++;
	job->stage = JOB_DONE;
	pthread_cond_broadcast(&pool.job_ended);
	if (notify)
		notify(NULL);
}

static void *serve(void *unused)
{
	pthread_mutex_lock(&pool.lock);
	for (bool spent = false; !spent;) {
		struct job *job = pool.queue;

		if (job && (!job->is_offer || pool.running_offers < pool_width())) {
			/* A thread cannot take its priority back, so it then ends. */
			spent = job->low_priority;
			run_queued(job);
		} else if (pool.idle_threads > pool_width()) {
			spent = true;
		} else {
			pthread_cond_wait(&pool.has_work, &pool.lock);
		}
	}
	pool.idle_threads--;
	pthread_mutex_unlock(&pool.lock);
	return unused;
}

/* The new thread blocks every signal, so that signals reach the main thread. */
static void add_thread(void)
{
	sigset_t all, old;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	if (pthread_create(&thread, NULL, serve, NULL))
		fatal(_("cannot start a thread"));
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	pthread_detach(thread);
}

static void submit(struct job *job, bool is_offer)
{
	struct job **link = &pool.queue;

	pthread_mutex_lock(&pool.lock);
	while (is_offer && *link)
		link = &(*link)->next;
	job->cancelled = false;
	job->percent = 0;
	job->stage = JOB_QUEUED;
	job->is_offer = is_offer;
	job->next = *link;
	*link = job;

	const bool needs_thread = ++pool.queued > pool.idle_threads &&
				  (!is_offer || pool.running_offers + pool.queued <= pool_width());

	pool.idle_threads += needs_thread;
	pthread_mutex_unlock(&pool.lock);
	if (needs_thread)
		add_thread();
	pthread_cond_signal(&pool.has_work);
}

void job_start(struct job *job)
{
	submit(job, false);
}

void job_offer(struct job *job)
{
	submit(job, true);
}

bool job_is_pending(const struct job *job)
{
	return job->stage != JOB_IDLE;
}

bool job_is_done(const struct job *job)
{
	return job->stage == JOB_DONE;
}

void job_wait(struct job *job, int64_t nanoseconds)
{
	const struct timespec deadline = deadline_after(CLOCK_REALTIME, nanoseconds);

	pthread_mutex_lock(&pool.lock);
	while (job->stage != JOB_DONE &&
	       !pthread_cond_timedwait(&pool.job_ended, &pool.lock, &deadline))
		continue;
	pthread_mutex_unlock(&pool.lock);
}

/* Leaves the pending @job idle. Returns false if no thread had taken it. */
static bool take_back(struct job *job)
{
	pthread_mutex_lock(&pool.lock);

	const bool was_taken = job->stage != JOB_QUEUED;

	if (!was_taken)
		dequeue(job, JOB_IDLE);
	while (job->stage == JOB_RUNNING)
		pthread_cond_wait(&pool.job_ended, &pool.lock);
	job->stage = JOB_IDLE;
	pthread_mutex_unlock(&pool.lock);
	return was_taken;
}

bool job_finish(struct job *job)
{
	if (!job_is_pending(job))
		return false;
	if (!take_back(job))
		job->run(job);
	return true;
}

void job_cancel(struct job *job)
{
	if (!job_is_pending(job))
		return;
	job->cancelled = true;
	take_back(job);
}

struct shared_loop {
	size_t count, stride;
	void (*work)(void *context, size_t number);
	void *context;
	_Atomic size_t next;
};

struct loop_helper {
	struct job job;
	struct shared_loop *loop;
};

static void take_numbers(struct shared_loop *loop)
{
	for (size_t first; (first = atomic_fetch_add(&loop->next, loop->stride)) < loop->count;) {
		for (size_t number = first; number < MIN(first + loop->stride, loop->count);
		     number++)
			loop->work(loop->context, number);
	}
}

static void help_with_loop(struct job *job)
{
	take_numbers(CONTAINER_OF(job, struct loop_helper, job)->loop);
}

void pool_for_each(size_t count, size_t stride, void (*work)(void *context, size_t number),
		   void *context)
{
	struct shared_loop loop = { count, stride, work, context, 0 };
	const size_t threads = CLAMP(count / stride, 1, pool_width());
	struct loop_helper *helpers = xcalloc(threads, sizeof(*helpers));

	for (size_t i = 1; i < threads; i++) {
		helpers[i] = (struct loop_helper){ { .run = help_with_loop }, &loop };
		job_offer(&helpers[i].job);
	}
	take_numbers(&loop);
	for (size_t i = 1; i < threads; i++)
		job_cancel(&helpers[i].job);
	free(helpers);
}
