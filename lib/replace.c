#include "lib/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/memory.h"
#include "lib/paths.h"

#define WAIT_MILLISECONDS 50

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

static void open_regular(struct replacement *file, const struct stat *old)
{
	if (old && access(file->path, W_OK))
		return;
	/* A symbolic link stays, and what it leads to is replaced. */
	file->target = old ? realpath(file->path, NULL) : xstrdup(file->path);
	file->existed = old;
	if (!file->target)
		return;

	const mode_t mode = file->flags & REPLACEMENT_PRIVATE ? MODE_PRIVATE : MODE_SHARED;
	char *folder = folder_of(file->target);

	/* A file system that has no modes refuses fchmod(), which does no harm. */
	if (draft_create(&file->draft, folder, mode) && old)
		fchmod(file->draft.descriptor, old->st_mode & ACCESSPERMS);
	free(folder);
}

struct error *replacement_open(struct replacement *file, const char *path, uint32_t flags,
			       const atomic_bool *cancelled)
{
	struct stat old;
	const bool exists = !stat(path, &old);

	*file = (struct replacement){
		.path = path, .cancelled = cancelled, .flags = flags, .draft.descriptor = -1
	};
	if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path)))
		file->draft.descriptor = open_directly(file, S_ISFIFO(old.st_mode));
	else if (exists || (errno == ENOENT && *path))
		open_regular(file, exists ? &old : NULL);
	if (file->draft.descriptor >= 0)
		return NULL;

	struct error *error = error_new(_("%s: cannot be written: %s"), path, strerror(errno));

	free(file->target);
	return error;
}

bool replacement_write(struct replacement *file, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size && !file->failure;) {
		const ssize_t wrote =
			write(file->draft.descriptor, (const char *)bytes + done, size - done);

		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno != EAGAIN && errno != EINTR)
			file->failure = errno;
		else if (is_cancelled(file))
			file->failure = ECANCELED;
		else
			poll(&(struct pollfd){ .fd = file->draft.descriptor, .events = POLLOUT }, 1,
			     WAIT_MILLISECONDS);
	}
	return !file->failure;
}

/*
 * Some file systems report a full disk only when a descriptor is synced or closed. Syncing is slow,
 * so it guards only an old file.
 */
static bool put_in_place(struct replacement *file)
{
	const int descriptor = file->draft.descriptor;

	if (file->existed && !(file->flags & REPLACEMENT_QUICK) && fdatasync(descriptor) &&
	    errno != EINVAL)
		return false;

	const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);

	return copy >= 0 && !close(copy) && draft_publish(&file->draft, file->target);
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
	draft_close(&file->draft);
	free(file->target);
}
