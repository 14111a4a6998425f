#include "lib/paths.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/memory.h"

char *user_folder(const char *variable, const char *fallback)
{
	const char *base = getenv(variable), *home = getenv("HOME");

	if (base && base[0] == '/')
		return xasprintf("%s/" PACKAGE, base);
	return home && *home ? xasprintf("%s/%s/" PACKAGE, home, fallback) : NULL;
}

uint64_t size_setting(const char *variable, uint32_t usual)
{
	const char *setting = getenv(variable);
	char *end;
	const uint64_t mebibytes = setting ? strtoull(setting, &end, 10) : 0;

	return (setting && *setting && !*end ? MIN(mebibytes, UINT32_MAX) : usual) << 20;
}

bool make_folders(const char *path)
{
	char *partial = xstrdup(path);

	for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(partial, 0700);
		*slash = '/';
	}
	free(partial);
	return !mkdir(path, 0700) || errno == EEXIST;
}

char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? xstrndup(path, (size_t)MAX(slash - path, 1)) : xstrdup(".");
}

bool same_file(const char *a, const char *b)
{
	struct stat left, right;

	return !stat(a, &left) && !stat(b, &right) && left.st_dev == right.st_dev &&
	       left.st_ino == right.st_ino;
}
