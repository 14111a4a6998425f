#include "lib/watch.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/limits.h"
#include "lib/paths.h"

#define CHANGES_OF_NAMES (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
#define EVENT_BYTES (sizeof(struct inotify_event) + NAME_MAX + 1)

static struct error *cannot_watch(const char *path)
{
	if (errno != ENOSPC && errno != EMFILE)
		return error_from_errno(path);
	return error_new(_("%s: cannot be followed, because inotify has reached a limit; see "
			   "/proc/sys/fs/inotify"),
			 path);
}

/* What cannot be read, or is gone again, has nothing to show either. */
static struct error *add_whole(struct watch *watch, const char *path)
{
	const int number = inotify_add_watch(watch->descriptor, path,
					     IN_MODIFY | CHANGES_OF_NAMES | IN_MASK_ADD);

	if (number >= 0)
		map_set(&watch->whole, (uint64_t)number, true);
	return number < 0 && (errno == ENOSPC || errno == ENOMEM) ? cannot_watch(path) : NULL;
}

static struct error *add_tree(struct watch *watch, const char *path)
{
	char *root = xstrdup(path);
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_LOGICAL | FTS_NOCHDIR, NULL);
	struct error *error = walk ? NULL : error_from_errno(path);
	size_t folders = 0;

	for (FTSENT *entry; !error && (entry = fts_read(walk));) {
		const bool is_folder = entry->fts_info == FTS_D;

		if (is_folder && entry->fts_level &&
		    (entry->fts_name[0] == '.' || ++folders > LIMIT_FOLLOWED_FOLDERS))
			fts_set(walk, entry, FTS_SKIP);
		else if (is_folder || (!entry->fts_level && entry->fts_info == FTS_F))
			error = add_whole(watch, entry->fts_path);
	}
	if (walk)
		fts_close(walk);
	free(root);
	return error;
}

static bool is_watched_name(const struct watch *watch, int folder, const char *name)
{
	for (size_t i = 0; i < watch->names.count; i++) {
		if (watch->names.items[i].folder == folder &&
		    !strcmp(watch->names.items[i].name, name))
			return true;
	}
	return false;
}

static void add_name(struct watch *watch, const char *path)
{
	char *bare = xstrdup(path);

	for (size_t length = strlen(bare); length > 1 && bare[length - 1] == '/';)
		bare[--length] = '\0';

	char *parent = folder_of(bare);
	const char *name = strrchr(bare, '/') ? strrchr(bare, '/') + 1 : bare;
	const int folder =
		inotify_add_watch(watch->descriptor, parent, CHANGES_OF_NAMES | IN_MASK_ADD);

	if (folder >= 0 && !is_watched_name(watch, folder, name))
		*ARRAY_ADD(&watch->names) = (struct watched_name){ folder, xstrdup(name) };
	free(parent);
	free(bare);
}

struct error *watch_add(struct watch *watch, const char *path)
{
	if (watch->descriptor < 0)
		watch->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (watch->descriptor < 0)
		return cannot_watch(path);
	add_name(watch, path);
	return add_tree(watch, path);
}

bool watch_take(struct watch *watch)
{
	_Alignas(struct inotify_event) char bytes[16 * EVENT_BYTES];
	bool changed = false;

	for (ssize_t size; watch->descriptor >= 0 &&
			   (size = read(watch->descriptor, bytes, sizeof(bytes))) > 0;) {
		for (const char *at = bytes; at < bytes + size;) {
			const struct inotify_event *event = (const void *)at;

			changed |= event->mask & IN_Q_OVERFLOW ||
				   map_get(&watch->whole, (uint64_t)event->wd) ||
				   (event->len && is_watched_name(watch, event->wd, event->name));
			at += sizeof(*event) + event->len;
		}
	}
	return changed;
}

void watch_free(struct watch *watch)
{
	if (watch->descriptor >= 0)
		close(watch->descriptor);
	for (size_t i = 0; i < watch->names.count; i++)
		free(watch->names.items[i].name);
	free(watch->names.items);
	map_free(&watch->whole);
}
