#include "lib/confined.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/draft.h"
#include "lib/limits.h"
#include "lib/memory.h"
#include "lib/text.h"

static char *normalise(const char *name, bool may_climb)
{
	struct text path = { 0 };
	uint32_t depth = 0;

	for (size_t length; *(name += strspn(name, "/")); name += length) {
		length = strcspn(name, "/");

		const bool climbs = length == 2 && !memcmp(name, "..", 2);

		if (length == 1 && *name == '.')
			continue;
		if (climbs ? !may_climb || !depth : depth == LIMIT_ARCHIVE_DEPTH) {
			text_free(&path);
			return NULL;
		}
		if (climbs) {
			while (path.length && path.data[--path.length] != '/')
				continue;
			depth--;
			continue;
		}
		if (depth++)
			text_char(&path, '/');
		text_append(&path, name, length);
	}
	return text_take(&path);
}

char *confined_path(const char *name)
{
	return normalise(name, false);
}

char *confined_link_target(const char *path, const char *target)
{
	char *joined = xasprintf("%s/../%s", path, target);
	char *inside = *target == '/' ? NULL : normalise(joined, true);

	free(joined);
	return inside;
}

static bool make_one_folder(struct confined *tree, const char *path)
{
	const bool made = !mkdirat(tree->root, path, 0700);

	tree->folders += made;
	return made || errno == EEXIST;
}

/* Makes the folders above @path, and removes any file that has its place. */
static bool clear_way(struct confined *tree, const char *path)
{
	char *partial = xstrdup(path);
	bool made = true;

	for (char *slash = partial; made && (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		made = make_one_folder(tree, partial);
	}

	const int cause = errno;

	free(partial);
	errno = cause;
	return made && (!unlinkat(tree->root, path, 0) || errno == ENOENT);
}

int confined_create(struct confined *tree, const char *path)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
	const int file = openat(tree->root, path, flags, MODE_PRIVATE);

	return file < 0 && (errno == ENOENT || errno == EEXIST) && clear_way(tree, path)
		       ? openat(tree->root, path, flags, MODE_PRIVATE)
		       : file;
}

bool confined_make_folder(struct confined *tree, const char *path)
{
	return !*path || make_one_folder(tree, path) ||
	       (errno == ENOENT && clear_way(tree, path) && make_one_folder(tree, path));
}

bool confined_link(struct confined *tree, const char *path, const char *target)
{
	struct stat status;

	if (fstatat(tree->root, target, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode)) {
		errno = ENOENT;
		return false;
	}
	return !strcmp(path, target) ||
	       (clear_way(tree, path) && !linkat(tree->root, target, tree->root, path, 0));
}
