#include "lib/sysroot.h"

#include <sys/stat.h>
#include <xxhash.h>

static char *local_path(const struct sysroot *root, const char *path)
{
	return xasprintf("%s%s%s", root->folder, *root->folder && *path != '/' ? "/" : "", path);
}

static uint64_t stamp_of(const struct sysroot *root, const char *path)
{
	char *local = local_path(root, path);
	struct stat status;
	const bool exists = !stat(local, &status) && S_ISREG(status.st_mode);

	free(local);
	if (!exists)
		return 0;

	const int64_t words[] = { (int64_t)status.st_ino, status.st_size,
				  status.st_mtim.tv_sec,  status.st_mtim.tv_nsec,
				  status.st_ctim.tv_sec,  status.st_ctim.tv_nsec };

	return XXH3_64bits(words, sizeof(words)) | 1;
}

static void note_look(struct sysroot *root, const char *path)
{
	const uint64_t key = XXH3_64bits(path, strlen(path));

	if (!map_get(&root->seen, key)) {
		map_set(&root->seen, key, 1);
		*ARRAY_ADD(&root->looks) =
			(struct sysroot_look){ xstrdup(path), stamp_of(root, path) };
	}
}

int sysroot_open(struct sysroot *root, const char *path)
{
	note_look(root, path);

	char *local = local_path(root, path);
	const int descriptor = inputs_open_other(root->inputs, local);

	free(local);
	return descriptor;
}

void sysroot_save(const struct sysroot *root, struct text *out)
{
	text_varint(out, root->looks.count);
	for (size_t i = 0; i < root->looks.count; i++) {
		const struct sysroot_look *look = &root->looks.items[i];

		text_append(out, look->path, strlen(look->path) + 1);
		text_varint(out, look->stamp);
	}
}

bool sysroot_is_unchanged(struct sysroot *root, struct reader *saved)
{
	for (uint64_t count = reader_varint(saved); count && !saved->failed; count--) {
		const char *path = reader_string(saved);

		if (reader_varint(saved) != stamp_of(root, path))
			return false;
		note_look(root, path);
	}
	return !saved->failed;
}

void sysroot_clear(struct sysroot *root)
{
	for (size_t i = 0; i < root->looks.count; i++)
		free(root->looks.items[i].path);
	free(root->looks.items);
	map_free(&root->seen);
	*root = (struct sysroot){ .folder = root->folder, .inputs = root->inputs };
}
