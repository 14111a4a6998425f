#include "lib/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/draft.h"
#include "lib/folder_tree.h"
#include "lib/memory.h"
#include "lib/paths.h"
#include "lib/span.h"

#define DEFAULT_BUDGET_MIB 4096
#define ABANDONED_AFTER_SECONDS 86400
#define HASH_DIGITS 16

struct cache_entry {
	char *name;
	uint64_t size;
	struct timespec used;
	bool is_folder;
	bool is_abandoned; /* unless it is in use, a killed process left it unfinished */
};

struct cache_listing {
	DIR *folder;
	ARRAY(struct cache_entry) entries;
	uint64_t size;
};

/* The program's own names: a hash between these. */
static const struct {
	const char *prefix, *suffix;
	bool is_folder;
} own_names[] = {
	{ "", ".index", false },
	{ "state-", ".index", false },
	{ "", UNPACKED_SUFFIX, true },
};

char *cache_folder_path(void)
{
	return user_folder("XDG_CACHE_HOME", ".cache");
}

bool cache_lock(int descriptor, enum cache_lock lock)
{
	const struct flock range = {
		.l_type = lock == CACHE_LOCK_USE      ? F_RDLCK
			  : lock == CACHE_UNLOCK_FILL ? F_UNLCK
						      : F_WRLCK,
		.l_start = lock == CACHE_LOCK_FILL || lock == CACHE_UNLOCK_FILL,
		.l_len = 1,
	};

	return !fcntl(descriptor, F_OFD_SETLK, &range);
}

void cache_file_hold(int descriptor)
{
	cache_lock(descriptor, CACHE_LOCK_USE);
}

static bool is_own(const char *name, mode_t mode)
{
	for (size_t i = 0; i < COUNT_OF(own_names); i++) {
		struct span rest = span_of(name, strlen(name));

		if ((own_names[i].is_folder ? S_ISDIR(mode) : S_ISREG(mode)) &&
		    span_take(&rest, own_names[i].prefix) &&
		    strspn(rest.data, "0123456789abcdef") == HASH_DIGITS &&
		    !strcmp(rest.data + HASH_DIGITS, own_names[i].suffix))
			return true;
	}
	return false;
}

/* Opens the file on which the users of @entry hold their locks. */
static int open_lock_file(DIR *folder, const struct cache_entry *entry, int flags)
{
	char *path = xasprintf("%s%s", entry->name, entry->is_folder ? "/" UNPACKED_STATE : "");
	const int file =
		openat(dirfd(folder), path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
		       MODE_PRIVATE);

	free(path);
	return file;
}

static void read_state(DIR *folder, struct cache_entry *entry)
{
	const int state = open_lock_file(folder, entry, O_RDONLY);
	struct stat status;

	entry->is_abandoned = state < 0 || fstat(state, &status) ||
			      read(state, &entry->size, sizeof(entry->size)) != sizeof(entry->size);
	if (entry->is_abandoned)
		entry->size = 0;
	else
		entry->used = status.st_mtim;
	if (state >= 0)
		close(state);
}

static void list_entry(struct cache_listing *listing, const char *name)
{
	struct stat status;

	if (fstatat(dirfd(listing->folder), name, &status, AT_SYMLINK_NOFOLLOW))
		return;

	struct cache_entry entry = {
		.size = (uint64_t)status.st_size,
		.used = status.st_mtim,
		.is_folder = S_ISDIR(status.st_mode),
		.is_abandoned = S_ISREG(status.st_mode) &&
				!strncmp(name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) &&
				status.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS,
	};

	if (!entry.is_abandoned && !is_own(name, status.st_mode))
		return;
	entry.name = xstrdup(name);
	if (entry.is_folder)
		read_state(listing->folder, &entry);
	listing->size += entry.size;
	*ARRAY_ADD(&listing->entries) = entry;
}

/* What was abandoned, then the least recently used. */
static int compare_for_removal(const void *a, const void *b)
{
	const struct cache_entry *left = a, *right = b;

	if (left->is_abandoned != right->is_abandoned)
		return COMPARE(right->is_abandoned, left->is_abandoned);
	return left->used.tv_sec != right->used.tv_sec
		       ? COMPARE(left->used.tv_sec, right->used.tv_sec)
		       : COMPARE(left->used.tv_nsec, right->used.tv_nsec);
}

/* On failure it sets errno, and there is nothing to free. */
static bool list_cache(const char *folder, struct cache_listing *listing)
{
	*listing = (struct cache_listing){ .folder = opendir(folder) };
	if (!listing->folder)
		return false;
	for (const struct dirent *entry; (entry = readdir(listing->folder));)
		list_entry(listing, entry->d_name);
	sort_items(listing->entries.items, listing->entries.count, sizeof(struct cache_entry),
		   compare_for_removal);
	return true;
}

static void free_listing(struct cache_listing *listing)
{
	for (size_t i = 0; i < listing->entries.count; i++)
		free(listing->entries.items[i].name);
	free(listing->entries.items);
	closedir(listing->folder);
}

/* The state file is emptied first and goes last, so that nobody takes half the files for whole. */
static int remove_unpacked(DIR *folder, struct cache_entry *entry, int state)
{
	const int inside =
		openat(dirfd(folder), entry->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (inside < 0)
		return errno;
	if (entry->is_abandoned)
		entry->size = folder_tree_size(inside, UNPACKED_FILES).bytes;

	const int failure = ftruncate(state, 0) || !folder_tree_remove(inside, UNPACKED_FILES) ||
					    unlinkat(inside, UNPACKED_STATE, 0)
				    ? errno
				    : 0;

	close(inside);
	unlinkat(dirfd(folder), entry->name, AT_REMOVEDIR); /* fails if a newcomer has moved in */
	return failure;
}

/* These three return 0 or an errno: EAGAIN if it is in use, ENOENT if another has removed it. */
static int remove_folder(DIR *folder, struct cache_entry *entry, int state)
{
	struct stat status;

	if (state < 0 || !cache_lock(state, CACHE_LOCK_REMOVE) || fstat(state, &status))
		return errno;
	if (!status.st_nlink)
		return ENOENT;
	if (entry->is_abandoned && status.st_size >= (off_t)sizeof(entry->size))
		return EAGAIN; /* it has just been finished */
	return remove_unpacked(folder, entry, state);
}

/* An index that is removed stays readable, so it can go even where locks do not work. */
static int remove_file(DIR *folder, const struct cache_entry *entry, int file)
{
	if (file >= 0 && !cache_lock(file, CACHE_LOCK_REMOVE) && errno == EAGAIN)
		return EAGAIN;
	return unlinkat(dirfd(folder), entry->name, 0) ? errno : 0;
}

static int remove_entry(DIR *folder, struct cache_entry *entry)
{
	const int file = open_lock_file(folder, entry, O_RDWR | (entry->is_folder ? O_CREAT : 0));
	const int failure = entry->is_folder ? remove_folder(folder, entry, file)
					     : remove_file(folder, entry, file);

	if (file >= 0)
		close(file);
	return failure;
}

void cache_folder_prune(const char *folder, const char *keep)
{
	const uint64_t budget = size_setting("TRACENAV_CACHE_MIB", DEFAULT_BUDGET_MIB);
	struct cache_listing listing;

	if (!list_cache(folder, &listing))
		return;
	for (size_t i = 0; i < listing.entries.count; i++) {
		struct cache_entry *entry = &listing.entries.items[i];
		const uint64_t size = entry->size;

		if ((!entry->is_abandoned && listing.size <= budget) || !strcmp(entry->name, keep))
			continue;

		const int failure = remove_entry(listing.folder, entry);

		if (!failure || failure == ENOENT)
			listing.size -= size;
	}
	free_listing(&listing);
}

struct cache_cleaning cache_folder_clean(const char *folder)
{
	struct cache_cleaning result = { 0 };
	struct cache_listing listing;

	if (!list_cache(folder, &listing))
		return (struct cache_cleaning){ .failure = errno == ENOENT ? 0 : errno };
	for (size_t i = 0; i < listing.entries.count; i++) {
		struct cache_entry *entry = &listing.entries.items[i];
		const int failure = remove_entry(listing.folder, entry);

		if (!failure) {
			result.removed++;
			result.removed_bytes += entry->size;
		} else if (failure == EAGAIN) {
			result.in_use++;
			result.used_bytes += entry->size;
		} else if (failure != ENOENT && !result.failure) {
			result.failure = failure;
		}
	}
	free_listing(&listing);
	return result;
}
