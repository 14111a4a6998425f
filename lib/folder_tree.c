#include "lib/folder_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static DIR *open_folder(int parent, const char *name)
{
	const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *listing = folder < 0 ? NULL : fdopendir(folder);

	if (!listing && folder >= 0)
		close(folder);
	return listing;
}

static const char *next_name(DIR *listing)
{
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return entry->d_name;
	}
	return NULL;
}

struct tree_size folder_tree_size(int parent, const char *name)
{
	struct tree_size size = { 0 };
	struct stat status;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW))
		return size;
	if (!S_ISDIR(status.st_mode))
		return (struct tree_size){ 1, (uint64_t)status.st_size };

	DIR *listing = open_folder(parent, name);

	if (!listing)
		return size;
	for (const char *child; (child = next_name(listing));) {
		const struct tree_size part = folder_tree_size(dirfd(listing), child);

		size.files += part.files;
		size.bytes += part.bytes;
	}
	closedir(listing);
	return size;
}

bool folder_tree_remove(int parent, const char *name)
{
	if (!unlinkat(parent, name, 0) || errno == ENOENT)
		return true;

	DIR *listing = errno == EISDIR ? open_folder(parent, name) : NULL;

	if (!listing)
		return false;
	for (const char *child; (child = next_name(listing));)
		folder_tree_remove(dirfd(listing), child);
	closedir(listing);
	return !unlinkat(parent, name, AT_REMOVEDIR);
}
