#include "index/store/cache_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/draft.h"
#include "lib/memory.h"
#include "lib/paths.h"

#define DEFAULT_BUDGET_MIB 4096
#define ABANDONED_AFTER_SECONDS 86400

struct cached_file {
	char *name;
	uint64_t size;
	struct timespec used;
};

char *cache_folder_path(void)
{
	return user_folder("XDG_CACHE_HOME", ".cache");
}

static uint64_t budget_bytes(void)
{
	const char *setting = getenv("TRACENAV_CACHE_MIB");
	char *end;
	const uint64_t mebibytes = setting ? strtoull(setting, &end, 10) : 0;

	return (setting && *setting && !*end ? MIN(mebibytes, UINT32_MAX) : DEFAULT_BUDGET_MIB)
	       << 20;
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct timespec *left = &((const struct cached_file *)a)->used;
	const struct timespec *right = &((const struct cached_file *)b)->used;

	return left->tv_sec != right->tv_sec ? COMPARE(right->tv_sec, left->tv_sec)
					     : COMPARE(right->tv_nsec, left->tv_nsec);
}

void cache_folder_prune(const char *folder, const char *keep)
{
	ARRAY(struct cached_file) files = { 0 };
	DIR *listing = opendir(folder);
	const uint64_t budget = budget_bytes();
	uint64_t total = 0;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		struct stat status;

		if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		if (!fnmatch("*.index", entry->d_name, 0))
			*ARRAY_ADD(&files) =
				(struct cached_file){ xstrdup(entry->d_name),
						      (uint64_t)status.st_size, status.st_mtim };
		else if (!fnmatch(DRAFT_PREFIX "*", entry->d_name, 0) &&
			 status.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS)
			unlinkat(dirfd(listing), entry->d_name, 0);
	}
	sort_items(files.items, files.count, sizeof(*files.items), compare_newest_first);
	for (size_t i = 0; i < files.count; i++) {
		total += files.items[i].size;
		if (total > budget && strcmp(files.items[i].name, keep) != 0)
			unlinkat(dirfd(listing), files.items[i].name, 0);
		free(files.items[i].name);
	}
	free(files.items);
	closedir(listing);
}
