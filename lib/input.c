#include "lib/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/limits.h"
#include "lib/number.h"

/* Smaller reads repeat, and so mostly get memory that has been touched before. */
#define LARGEST_REUSED_BLOCK (3 << 19)
#define DESCRIPTORS_FOR_OTHER_USES 64
#define LEAST_OPEN 4
#define OVERFLOWS_PER_SWAP 16
#define OPEN_ATTEMPTS 200
#define MICROSECONDS_PER_ATTEMPT 1000

/* Of all sets: a comparison or a reload has two. */
static atomic_size_t open_everywhere;
/* Reads under way, whose descriptors will soon be closed or idle. */
static atomic_size_t reads_everywhere;

void inputs_init(struct inputs *inputs)
{
	struct rlimit limit = { .rlim_cur = 256 };

	getrlimit(RLIMIT_NOFILE, &limit);
	*inputs = (struct inputs){ .most_open = CLAMP(limit.rlim_cur, DESCRIPTORS_FOR_OTHER_USES,
						      LIMIT_STREAMS) -
						DESCRIPTORS_FOR_OTHER_USES };
	pthread_mutex_init(&inputs->lock, NULL);
}

void inputs_free(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->files.count; i++) {
		struct input *input = inputs->files.items[i];

		if (input->descriptor >= 0)
			close(input->descriptor);
		free(input->path);
		free(input);
	}
	free(inputs->files.items);
	open_everywhere -= inputs->open.count;
	free(inputs->open.items);
	pthread_mutex_destroy(&inputs->lock);
}

static struct input identity_of(const struct stat *status)
{
	return (struct input){
		.size = (uint64_t)status->st_size,
		.device = status->st_dev,
		.inode = status->st_ino,
		.modified =
			status->st_mtim.tv_sec * NANOSECONDS_PER_SECOND + status->st_mtim.tv_nsec,
		.changed =
			status->st_ctim.tv_sec * NANOSECONDS_PER_SECOND + status->st_ctim.tv_nsec,
		.descriptor = -1,
	};
}

static uint64_t hash_identity(const struct input *input, uint64_t seed)
{
	const uint64_t words[] = { input->size, input->inode, (uint64_t)input->modified,
				   (uint64_t)input->changed };

	return XXH3_64bits_withSeed(words, sizeof(words), seed);
}

struct error *inputs_add(struct inputs *inputs, const char *path, struct input **input)
{
	struct stat status;

	*input = NULL;
	if (stat(path, &status))
		return error_from_errno(path);
	if (!S_ISREG(status.st_mode))
		return error_new(_("%s: not a regular file"), path);
	*input = xmalloc(sizeof(**input));
	**input = identity_of(&status);
	(*input)->path = xstrdup(path);
	(*input)->owner = inputs;
	pthread_mutex_lock(&inputs->lock);
	*ARRAY_ADD(&inputs->files) = *input;
	pthread_mutex_unlock(&inputs->lock);
	return NULL;
}

uint64_t input_stamp(const struct input *input)
{
	return hash_identity(input, 0);
}

uint64_t inputs_fingerprint(struct inputs *inputs)
{
	uint64_t hash = 0;

	pthread_mutex_lock(&inputs->lock);
	for (size_t i = 0; i < inputs->files.count; i++)
		hash = hash_identity(inputs->files.items[i], hash);
	pthread_mutex_unlock(&inputs->lock);
	return hash;
}

uint64_t inputs_size(struct inputs *inputs)
{
	uint64_t size = 0;

	pthread_mutex_lock(&inputs->lock);
	for (size_t i = 0; i < inputs->files.count; i++)
		size += inputs->files.items[i]->size;
	pthread_mutex_unlock(&inputs->lock);
	return size;
}

int64_t inputs_last_change(struct inputs *inputs)
{
	int64_t latest = 0;

	pthread_mutex_lock(&inputs->lock);
	for (size_t i = 0; i < inputs->files.count; i++)
		latest = MAX(latest, inputs->files.items[i]->changed);
	pthread_mutex_unlock(&inputs->lock);
	return latest;
}

bool inputs_changed(struct inputs *inputs)
{
	bool changed = false;

	pthread_mutex_lock(&inputs->lock);
	for (size_t i = 0; i < inputs->files.count && !changed; i++) {
		const struct input *input = inputs->files.items[i];
		struct stat status;

		changed = stat(input->path, &status) != 0;
		if (!changed) {
			const struct input now = identity_of(&status);

			changed = input_stamp(&now) != input_stamp(input) &&
				  (now.inode != input->inode || now.size <= input->size);
		}
	}
	pthread_mutex_unlock(&inputs->lock);
	return changed;
}

void inputs_make_room(struct inputs *inputs)
{
	const size_t wanted = MIN(open_everywhere + inputs->files.count, inputs->most_open);
	const int highest = wanted > DESCRIPTORS_FOR_OTHER_USES / 2
				    ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC,
					    (int)wanted + DESCRIPTORS_FOR_OTHER_USES / 2)
				    : -1;

	if (highest >= 0)
		close(highest);
}

/* Returns false if every file is being read. */
static bool close_an_idle_file(struct inputs *inputs)
{
	const size_t count = inputs->open.count;

	for (size_t i = 0; i < count; i++) {
		struct input **place =
			&inputs->open.items[(inputs->overflows / OVERFLOWS_PER_SWAP + i) % count];

		if (!(*place)->readers) {
			close((*place)->descriptor);
			(*place)->descriptor = -1;
			*place = inputs->open.items[--inputs->open.count];
			open_everywhere--;
			return true;
		}
	}
	return false;
}

/*
 * Past the budget a file is mostly opened for one read: streams are read in turn, so closing the
 * oldest would lose each just before its turn. Now and then it takes another's place, so that files
 * which are done with do not stay for ever.
 */
static bool may_stay_open(struct inputs *inputs)
{
	return inputs->open.count < LEAST_OPEN || open_everywhere < inputs->most_open ||
	       (++inputs->overflows % OVERFLOWS_PER_SWAP == 0 && close_an_idle_file(inputs));
}

/*
 * Descriptors ran out within the budget: the parent process left some open, or the system has none.
 * Lowers the budget so that other uses get theirs again. Returns false if no file was idle.
 */
static bool give_up_descriptors(struct inputs *inputs)
{
	bool closed = false;

	pthread_mutex_lock(&inputs->lock);

	const size_t open = open_everywhere;

	inputs->most_open = MIN(inputs->most_open, open - MIN(open, DESCRIPTORS_FOR_OTHER_USES));
	for (size_t i = 0; i < DESCRIPTORS_FOR_OTHER_USES && close_an_idle_file(inputs); i++)
		closed = true;
	pthread_mutex_unlock(&inputs->lock);
	return closed;
}

/* O_NONBLOCK, in case a FIFO has taken the file's place. */
static int open_patiently(struct inputs *inputs, const char *path)
{
	for (uint32_t attempt = 1;; attempt++) {
		const bool others_were_reading = reads_everywhere;
		const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		const int cause = errno;

		if (descriptor >= 0 || (cause != EMFILE && cause != ENFILE) ||
		    attempt == OPEN_ATTEMPTS)
			return descriptor;
		if (give_up_descriptors(inputs))
			continue;
		errno = cause;
		/* A read that was just beginning or ending may have gone uncounted. */
		if (attempt > 2 && !others_were_reading && !reads_everywhere)
			return -1;
		usleep(MICROSECONDS_PER_ATTEMPT);
	}
}

bool inputs_failed(const struct inputs *inputs)
{
	return inputs->failed;
}

/* Merely opening a device can act on it, so look first; and again, in case it was swapped. */
int inputs_open_other(struct inputs *inputs, const char *path)
{
	struct stat status;

	errno = ENOENT;
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;

	const int descriptor = open_patiently(inputs, path);

	if (descriptor < 0 && errno != ENOENT && errno != EACCES)
		inputs->failed = true;
	if (descriptor < 0 || (!fstat(descriptor, &status) && S_ISREG(status.st_mode)))
		return descriptor;
	close(descriptor);
	errno = ENOENT;
	return -1;
}

static int open_file(const struct input *input)
{
	const int descriptor = open_patiently(input->owner, input->path);
	struct stat status;

	if (descriptor < 0 || (!fstat(descriptor, &status) && S_ISREG(status.st_mode) &&
			       status.st_dev == input->device && status.st_ino == input->inode))
		return descriptor;
	close(descriptor);
	errno = ESTALE;
	return -1;
}

/* Returns a descriptor, or -1 with errno set. Call end_reading() either way. */
static int begin_reading(struct input *input)
{
	pthread_mutex_lock(&input->owner->lock);
	input->readers++;

	const int descriptor = input->descriptor;

	pthread_mutex_unlock(&input->owner->lock);
	return descriptor < 0 ? open_file(input) : descriptor;
}

static void end_reading(struct input *input, int descriptor)
{
	struct inputs *inputs = input->owner;

	pthread_mutex_lock(&inputs->lock);
	input->readers--;
	if (descriptor >= 0 && input->descriptor < 0 && may_stay_open(inputs)) {
		input->descriptor = descriptor;
		*ARRAY_ADD(&inputs->open) = input;
		open_everywhere++;
	}

	const bool is_spare = descriptor >= 0 && descriptor != input->descriptor;

	pthread_mutex_unlock(&inputs->lock);
	if (is_spare)
		close(descriptor);
}

size_t input_read(struct input *input, uint64_t offset, void *into, size_t size)
{
	size_t done = 0;

	errno = 0;
	if (offset >= input->size)
		return 0;
	size = MIN(size, input->size - offset);

	const int descriptor = begin_reading(input);
	int cause = descriptor < 0 ? errno : 0;

	reads_everywhere += descriptor >= 0;
	while (!cause && done < size) {
		const ssize_t got =
			pread(descriptor, (char *)into + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += (size_t)got;
		else if (!got)
			break;
		else if (errno != EINTR)
			cause = errno;
	}
	end_reading(input, descriptor);
	reads_everywhere -= descriptor >= 0;
	if (cause)
		input->owner->failed = true;
	errno = cause;
	return done;
}

struct block *input_read_block(struct input *input, uint64_t offset, size_t size)
{
	struct block *block = block_new(offset < input->size ? MIN(size, input->size - offset) : 0);

	if (block->size > LARGEST_REUSED_BLOCK)
		prefault(block->data, block->size);
	block->size = input_read(input, offset, block->data, block->size);
	memset(block->data + block->size, 0, BLOCK_SLACK);
	return block;
}

struct error *input_read_all(struct input *input, struct block **block)
{
	*block = NULL;
	if (input->size > LIMIT_METADATA_BYTES)
		return error_new(_("%s: larger than the limit of %d MiB"), input->path,
				 LIMIT_METADATA_BYTES >> 20);

	struct block *whole = input_read_block(input, 0, input->size);

	if (whole->size < input->size && errno) {
		struct error *error = error_from_errno(input->path);

		block_unref(whole);
		return error;
	}
	*block = whole;
	return NULL;
}
