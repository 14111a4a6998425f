#include "lib/pipe_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/clock.h"
#include "lib/draft.h"
#include "lib/i18n.h"
#include "lib/job.h"
#include "lib/memory.h"
#include "lib/path_alias.h"
#include "lib/paths.h"

#define READ_BYTES (256 << 10)

struct pipe_copy {
	struct job job;
	char *name, *path;
	int source, file;
	uint64_t limit;
	void (*_Atomic notify)(void *unused);
	struct pipe_copy *older;

	pthread_mutex_t lock;
	pthread_cond_t grown;
	struct pipe_progress progress;
	/* At most one of these is set, when it ends. The first two are errno values. */
	int read_failure, write_failure;
	bool is_too_large;
};

static struct pipe_copy *newest;

static void announce(struct pipe_copy *copy, struct pipe_progress progress)
{
	void (*const notify)(void *unused) = copy->notify;

	pthread_mutex_lock(&copy->lock);
	copy->progress = progress;
	pthread_cond_broadcast(&copy->grown);
	pthread_mutex_unlock(&copy->lock);
	if (notify)
		notify(NULL);
}

/* The poll comes first, since a FIFO that has had no writer yet reads as if it had ended. */
static ssize_t read_some(int source, void *into)
{
	for (;;) {
		poll(&(struct pollfd){ .fd = source, .events = POLLIN }, 1, -1);

		const ssize_t got = read(source, into, READ_BYTES);

		if (got >= 0 || (errno != EAGAIN && errno != EINTR))
			return got;
	}
}

static void copy_to_end(struct job *job)
{
	struct pipe_copy *copy = CONTAINER_OF(job, struct pipe_copy, job);
	struct pipe_progress progress = { 0 };
	void *buffer = xmalloc(READ_BYTES);
	XXH3_state_t *hash = XXH3_createState();

	if (!hash)
		fatal(_("out of memory"));
	XXH3_64bits_reset(hash);
	for (ssize_t got; (got = read_some(copy->source, buffer));) {
		if (got < 0)
			copy->read_failure = errno;
		else if (progress.bytes + (size_t)got > copy->limit)
			copy->is_too_large = true;
		else if (!copy_write(copy->file, buffer, (size_t)got, progress.bytes))
			copy->write_failure = errno;
		if (copy->read_failure || copy->is_too_large || copy->write_failure)
			break;
		XXH3_64bits_update(hash, buffer, (size_t)got);
		progress.bytes += (size_t)got;
		announce(copy, progress);
	}
	free(buffer);
	close(copy->source);
	progress.has_ended = true;
	progress.hash = XXH3_64bits_digest(hash);
	XXH3_freeState(hash);
	announce(copy, progress);
}

/* A socket cannot be opened as /dev/stdin, and a FIFO that is opened anew misses its end. */
static int open_source(const char *name)
{
	if (!strcmp(name, STANDARD_INPUT_NAME) || same_file(name, OWN_DESCRIPTORS "/0"))
		return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

struct pipe_copy *pipe_copy_find(const char *name)
{
	struct pipe_copy *copy = newest;

	while (copy && strcmp(copy->name, name) != 0)
		copy = copy->older;
	return copy;
}

struct error *pipe_copy_open(const char *name, struct pipe_copy **result)
{
	if ((*result = pipe_copy_find(name)))
		return NULL;

	const int source = open_source(name);

	if (source < 0)
		return error_from_errno(name);

	const int file = create_scratch_file();

	if (file < 0) {
		struct error *error = copy_failed(name, errno);

		close(source);
		return error;
	}

	struct pipe_copy *copy = xmalloc(sizeof(*copy));
	pthread_condattr_t attributes;

	*copy = (struct pipe_copy){ .job.run = copy_to_end,
				    .name = xstrdup(name),
				    .path = xasprintf(OWN_DESCRIPTORS "/%d", file),
				    .source = source,
				    .file = file,
				    .limit = copy_limit(),
				    .older = newest };
	pthread_mutex_init(&copy->lock, NULL);
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&copy->grown, &attributes);
	pthread_condattr_destroy(&attributes);
	fcntl(source, F_SETPIPE_SZ, READ_BYTES); /* fewer turns between the writer and us */
	path_alias_add(copy->path, name, false);
	*result = newest = copy;
	job_start(&copy->job);
	return NULL;
}

const char *pipe_copy_path(const struct pipe_copy *copy)
{
	return copy->path;
}

struct pipe_progress pipe_copy_wait(struct pipe_copy *copy, uint64_t bytes, int32_t milliseconds)
{
	const struct timespec deadline =
		deadline_after(CLOCK_MONOTONIC, milliseconds * INT64_C(1000000));

	pthread_mutex_lock(&copy->lock);
	while (milliseconds && !copy->progress.has_ended && copy->progress.bytes <= bytes &&
	       !pthread_cond_timedwait(&copy->grown, &copy->lock, &deadline))
		continue;

	const struct pipe_progress progress = copy->progress;

	pthread_mutex_unlock(&copy->lock);
	return progress;
}

void pipe_copy_set_notify(struct pipe_copy *copy, void (*notify)(void *unused))
{
	copy->notify = notify;
}

struct error *pipe_copy_finish(struct pipe_copy *copy, copy_watcher *watcher)
{
	for (;;) {
		const struct pipe_progress progress =
			pipe_copy_wait(copy, UINT64_MAX, COPY_WATCH_MILLISECONDS);

		if (progress.has_ended)
			return pipe_copy_failure(copy);
		if (watcher && !watcher(&(struct copy_status){ COPY_READING, copy->name,
							       .bytes = progress.bytes }))
			return copy_cancelled(copy->name);
	}
}

struct error *pipe_copy_failure(struct pipe_copy *copy)
{
	if (!pipe_copy_wait(copy, 0, 0).has_ended)
		return NULL;
	if (copy->read_failure)
		return error_new("%s: %s", copy->name, strerror(copy->read_failure));
	if (copy->write_failure)
		return copy_failed(copy->name, copy->write_failure);
	return copy->is_too_large ? copy_too_large(copy->name) : NULL;
}
