/* The thread pool: its width, its promise of a thread, and taking jobs back. */
#include "lib/job.h"

#include <sched.h>

#include "lib/macros.h"
#include "lib/memory.h"
#include "tests/unit/support/check.h"

static _Atomic uint32_t running, runs;

static void run_until_cancelled(struct job *job)
{
	running++;
	while (!job->cancelled)
		sched_yield();
	running--;
}

static void count_run(struct job *job)
{
	(void)job;
	runs++;
}

static struct job *occupy(uint32_t count, void (*submit)(struct job *job))
{
	struct job *jobs = xcalloc(count, sizeof(*jobs));

	for (uint32_t i = 0; i < count; i++) {
		jobs[i].run = run_until_cancelled;
		submit(&jobs[i]);
	}
	while (running < count)
		sched_yield();
	return jobs;
}

static void release(struct job *jobs, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		job_cancel(&jobs[i]);
	assert_int_equal(running, 0);
	free(jobs);
}

static void test_started_jobs_all_get_threads(void **state)
{
	(void)state;
	release(occupy(pool_width() + 3, job_start), pool_width() + 3);
}

static void test_an_offer_beyond_the_width_is_left_to_its_owner(void **state)
{
	struct job *others = occupy(pool_width(), job_offer), job = { .run = count_run };

	(void)state;
	job_offer(&job);
	job_wait(&job, 20000000);
	job_cancel(&job);
	assert_int_equal(runs, 0);
	job_offer(&job);
	assert_false(job.cancelled);
	assert_true(job_finish(&job));
	assert_int_equal(runs, 1);
	assert_false(job_finish(&job));
	release(others, pool_width());
}

static void count_visit(void *context, size_t number)
{
	_Atomic uint32_t *visits = context;

	visits[number]++;
}

static void check_loop(size_t count, size_t stride)
{
	_Atomic uint32_t *visits = xcalloc(count + stride, sizeof(*visits));

	pool_for_each(count, stride, count_visit, visits);
	for (size_t number = 0; number < count + stride; number++)
		assert_int_equal(visits[number], number < count);
	free(visits);
}

static void test_a_shared_loop_takes_each_number_once(void **state)
{
	(void)state;
	check_loop(0, 8);
	check_loop(5, 8);
	check_loop(1000003, 8);

	struct job *others = occupy(pool_width(), job_offer);

	check_loop(1000, 8);
	release(others, pool_width());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_started_jobs_all_get_threads),
		cmocka_unit_test(test_an_offer_beyond_the_width_is_left_to_its_owner),
		cmocka_unit_test(test_a_shared_loop_takes_each_number_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
