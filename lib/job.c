#include "lib/job.h"

#include "lib/memory.h"
#include "lib/thread.h"

enum stage {
	STAGE_NONE,
	STAGE_WANTED,
	STAGE_UNDER_WAY,
	STAGE_DONE,
};

struct background {
	void (*work)(void *argument);
	void *argument;
	pthread_t thread;
	pthread_mutex_t lock; /* over the rest */
	pthread_cond_t changed;
	enum stage stage;
	bool is_stopping;
};

static void *run(void *argument)
{
	struct background *const background = argument;

	pthread_mutex_lock(&background->lock);
	while (!background->is_stopping) {
		if (background->stage != STAGE_WANTED) {
			pthread_cond_wait(&background->changed, &background->lock);
			continue;
		}
		background->stage = STAGE_UNDER_WAY;
		pthread_mutex_unlock(&background->lock);
		background->work(background->argument);
		pthread_mutex_lock(&background->lock);
		background->stage = STAGE_DONE;
		pthread_cond_signal(&background->changed);
	}
	pthread_mutex_unlock(&background->lock);
	return NULL;
}

struct background *background_new(void (*work)(void *argument), void *argument)
{
	struct background *const background = xmalloc(sizeof(*background));

	*background = (struct background){ .work = work, .argument = argument };
	pthread_mutex_init(&background->lock, NULL);
	pthread_cond_init(&background->changed, NULL);
	background->thread = thread_start(run, background);
	return background;
}

void background_free(struct background *background)
{
	if (!background)
		return;
	pthread_mutex_lock(&background->lock);
	background->is_stopping = true;
	pthread_mutex_unlock(&background->lock);
	pthread_cond_signal(&background->changed);
	pthread_join(background->thread, NULL);
	pthread_cond_destroy(&background->changed);
	pthread_mutex_destroy(&background->lock);
	free(background);
}

void background_begin(struct background *background)
{
	pthread_mutex_lock(&background->lock);
	background->stage = STAGE_WANTED;
	pthread_mutex_unlock(&background->lock);
	pthread_cond_signal(&background->changed);
}

bool background_finish(struct background *background)
{
	if (!background)
		return false;
	pthread_mutex_lock(&background->lock);
	while (background->stage == STAGE_UNDER_WAY)
		pthread_cond_wait(&background->changed, &background->lock);

	const enum stage stage = background->stage;

	background->stage = STAGE_NONE;
	pthread_mutex_unlock(&background->lock);
	if (stage == STAGE_WANTED)
		background->work(background->argument);
	return stage != STAGE_NONE;
}
