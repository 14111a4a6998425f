#include "lib/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/memory.h"
#include "lib/thread.h"

#define WAIT_MILLISECONDS 50
#define NEW_FILE_MODE 0666
#define OWN_DESCRIPTORS "/proc/self/fd"

char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? xstrndup(path, (size_t)MAX(slash - path, 1)) : xstrdup(".");
}

static bool is_cancelled(const struct replacement *file)
{
	return file->cancelled && *file->cancelled;
}

/* Such a path may lead to a regular file, but whoever opened that expects to keep it. */
static bool names_descriptor(const char *path)
{
	static const char *const prefixes[] = { "/dev/std", "/dev/fd/", OWN_DESCRIPTORS "/" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

/* A blocking open of a pipe that has no reader yet could not be cancelled. */
static int open_directly(const struct replacement *file, bool is_pipe)
{
	for (;;) {
		const int descriptor =
			open(file->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

		if (descriptor >= 0 || errno != ENXIO || !is_pipe || is_cancelled(file))
			return descriptor;
		poll(NULL, 0, WAIT_MILLISECONDS);
	}
}

static char *temporary_name(const char *target)
{
	char *folder = folder_of(target);
	char *name = xasprintf("%s/.tracenav-%d-%" PRIx64, folder, (int)getpid(),
			       (uint64_t)monotonic_now());

	free(folder);
	return name;
}

/* Where it can, it makes a file with no name, of which even a killed program leaves nothing. */
static int open_beside(struct replacement *file)
{
	char *folder = folder_of(file->target);
	int descriptor = -1;

#ifdef O_TMPFILE
	if (!access(OWN_DESCRIPTORS, X_OK))
		descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
#endif
	free(folder);
	if (descriptor >= 0)
		return descriptor;
	file->temporary = temporary_name(file->target);
	return open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
}

static int open_regular(struct replacement *file, const struct stat *old)
{
	if (old && access(file->path, W_OK))
		return -1;
	/* A symbolic link stays, and what it leads to is replaced. */
	file->target = old ? realpath(file->path, NULL) : xstrdup(file->path);
	file->existed = old;

	const int descriptor = file->target ? open_beside(file) : -1;

	/* A file system that has no modes refuses, which does no harm. */
	if (descriptor >= 0 && old)
		fchmod(descriptor, old->st_mode & ACCESSPERMS);
	return descriptor;
}

struct error *replacement_open(struct replacement *file, const char *path,
			       const atomic_bool *cancelled)
{
	struct stat old;
	const bool exists = !stat(path, &old);

	*file = (struct replacement){ .path = path, .cancelled = cancelled, .descriptor = -1 };
	if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path)))
		file->descriptor = open_directly(file, S_ISFIFO(old.st_mode));
	else if (exists || (errno == ENOENT && *path))
		file->descriptor = open_regular(file, exists ? &old : NULL);
	if (file->descriptor >= 0)
		return NULL;

	struct error *error = error_new(_("%s: cannot be written: %s"), path, strerror(errno));

	free(file->target);
	free(file->temporary);
	return error;
}

bool replacement_write(struct replacement *file, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size && !file->failure;) {
		const ssize_t wrote =
			write(file->descriptor, (const char *)bytes + done, size - done);

		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno != EAGAIN && errno != EINTR)
			file->failure = errno;
		else if (is_cancelled(file))
			file->failure = ECANCELED;
		else
			poll(&(struct pollfd){ .fd = file->descriptor, .events = POLLOUT }, 1,
			     WAIT_MILLISECONDS);
	}
	return !file->failure;
}

/* link() cannot replace a file, so one with no name gets a temporary name first. */
static bool give_name(struct replacement *file)
{
	char source[sizeof(OWN_DESCRIPTORS) + 16];

	if (file->temporary)
		return true;
	file->temporary = temporary_name(file->target);
	snprintf(source, sizeof(source), OWN_DESCRIPTORS "/%d", file->descriptor);
	return !linkat(AT_FDCWD, source, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW);
}

/* Some file systems report a full disk only now. Syncing is slow, so it guards only an old file. */
static bool put_in_place(struct replacement *file)
{
	const int descriptor = file->descriptor;

	if ((file->existed && fdatasync(descriptor) && errno != EINVAL) || !give_name(file))
		return false;
	file->descriptor = -1;
	if (close(descriptor) || rename(file->temporary, file->target))
		return false;
	free(file->temporary);
	file->temporary = NULL;
	return true;
}

struct error *replacement_commit(struct replacement *file)
{
	if (!file->failure && file->target && !put_in_place(file))
		file->failure = errno;
	replacement_abandon(file);
	if (!file->failure || file->failure == EPIPE)
		return NULL;
	return error_new(file->existed ? _("%s: cannot be written: %s; the old file is unchanged")
				       : _("%s: cannot be written: %s"),
			 file->path, strerror(file->failure));
}

void replacement_abandon(struct replacement *file)
{
	if (file->descriptor >= 0)
		close(file->descriptor);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->target);
}
