/*
 * A file is a 48-byte header and then records, with nothing between them. The header is the eight
 * bytes "tracenav" and five little-endian 64-bit words: the identity of what was indexed (which
 * covers every version number), the file's size, and the root record's offset, size and checksum.
 * A record is found only through a key that carries its XXH3 checksum, so one check of each record
 * as it is read vouches for the whole path from the header.
 *
 * Records never change. A file is extended by appending more, with a new root, and then rewriting
 * the header. So it may be longer than that says, and those who are reading it are not disturbed.
 */
#include "index/store/file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/cache_folder.h"
#include "lib/paths.h"

#define MAGIC "tracenav"
#define OPEN_FLAGS (O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

struct header {
	char magic[8];
	uint64_t identity, size, root_offset, root_size, root_checksum;
};

static bool write_all(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t wrote = pwrite(descriptor, (const char *)bytes + done, size - done,
					     (off_t)(offset + done));

		if (wrote <= 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(wrote, 0);
	}
	return true;
}

/* Returns false if no disk has room. */
static bool append_to_disk(struct index_file *file, const void *bytes, size_t size)
{
	while (!write_all(file->segments[file->segment].draft.descriptor, bytes, size,
			  file->size - file->segments[file->segment].start)) {
		const char *temporary = getenv("TMPDIR");

		/* The part that fitted must not leave the disk full once this process has ended. */
		if (!file->segment && (errno == ENOSPC || errno == EDQUOT))
			index_file_discard(file);
		if (file->segment + 1 == FILE_SEGMENTS)
			return false;
		file->segments[++file->segment].start = file->size;
		if (draft_create(&file->segments[file->segment].draft,
				 temporary && *temporary ? temporary : "/tmp", MODE_PRIVATE))
			draft_disown(&file->segments[file->segment].draft);
	}
	return true;
}

static struct store_key put_record(struct store *store, const void *bytes, size_t size)
{
	struct index_file *file = CONTAINER_OF(store, struct index_file, store);
	struct store_key key = { .size = size, .checksum = XXH3_64bits(bytes, size) };

	pthread_mutex_lock(&file->lock);
	if (file->overflow.length || !append_to_disk(file, bytes, size))
		text_append(&file->overflow, bytes, size);
	key.offset = file->size;
	file->size += size;
	pthread_mutex_unlock(&file->lock);
	return key;
}

/* Fills @block from @offset on, which must be inside the file. */
static bool read_bytes(struct index_file *file, uint64_t offset, struct block *block)
{
	pthread_mutex_lock(&file->lock);

	const uint64_t on_disk = file->size - file->overflow.length;
	uint32_t segment = file->segment;

	while (segment && file->segments[segment].start > offset)
		segment--;

	const int descriptor = file->segments[segment].draft.descriptor;
	const off_t within = (off_t)(offset - file->segments[segment].start);

	if (offset >= on_disk)
		memcpy(block->data, file->overflow.data + (offset - on_disk), block->size);
	pthread_mutex_unlock(&file->lock);
	return offset >= on_disk ||
	       pread(descriptor, block->data, block->size, within) == (ssize_t)block->size;
}

static struct block *get_record(struct store *store, struct store_key key)
{
	struct index_file *file = CONTAINER_OF(store, struct index_file, store);
	const uint64_t size = index_file_size(file);
	struct block *block =
		key.offset <= size && key.size <= size - key.offset ? block_new(key.size) : NULL;

	if (block && (!key.size || read_bytes(file, key.offset, block)) &&
	    XXH3_64bits(block->data, key.size) == key.checksum)
		return block;
	block_unref(block);
	index_file_discard(file);
	return NULL;
}

static struct index_file *new_file(const char *name)
{
	struct index_file *file = xcalloc(1, sizeof(*file));

	file->store = (struct store){ put_record, get_record };
	pthread_mutex_init(&file->lock, NULL);
	file->folder = name ? cache_folder_path() : NULL;
	file->name = file->folder ? xstrdup(name) : NULL;
	file->size = sizeof(struct header);
	file->users = 1;
	for (size_t i = 0; i < FILE_SEGMENTS; i++)
		file->segments[i].draft.descriptor = -1;
	return file;
}

char *index_file_path(const struct index_file *file)
{
	return file->name ? xasprintf("%s/%s", file->folder, file->name) : NULL;
}

struct index_file *index_file_open(const char *name, uint64_t identity, struct store_key *root)
{
	struct index_file *file = new_file(name);
	char *path = index_file_path(file);
	int descriptor = path ? open(path, O_RDWR | O_NOFOLLOW | OPEN_FLAGS) : -1;
	struct header header;
	struct stat status;

	if (descriptor < 0 && path)
		descriptor = open(path, O_RDONLY | OPEN_FLAGS);
	free(path);
	file->segments[0].draft.descriptor = descriptor;
	if (descriptor < 0 || fstat(descriptor, &status) || !S_ISREG(status.st_mode) ||
	    status.st_uid != geteuid() ||
	    read(descriptor, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.magic, MAGIC, sizeof(header.magic)) != 0 ||
	    le64toh(header.identity) != identity ||
	    le64toh(header.size) > (uint64_t)status.st_size) {
		index_file_close(file);
		return NULL;
	}
	cache_file_hold(descriptor);
	futimens(descriptor, NULL); /* the time of last use decides what is pruned */
	file->size = file->pruned_size = (uint64_t)status.st_size;
	file->has_name = true;
	*root = (struct store_key){ le64toh(header.root_offset), le64toh(header.root_size),
				    le64toh(header.root_checksum) };
	return file;
}

struct index_file *index_file_create(const char *name)
{
	struct index_file *file = new_file(name);

	if (file->name && make_folders(file->folder) &&
	    draft_create(&file->segments[0].draft, file->folder, MODE_PRIVATE))
		cache_file_hold(file->segments[0].draft.descriptor);
	return file;
}

struct index_file *index_file_share(struct index_file *file)
{
	pthread_mutex_lock(&file->lock);
	file->users++;
	pthread_mutex_unlock(&file->lock);
	return file;
}

bool index_file_claim(struct index_file *file)
{
	const int descriptor = file->segments[0].draft.descriptor;
	struct stat status;

	pthread_mutex_lock(&file->lock);

	const bool claimed =
		file->claims || !flock(descriptor, LOCK_EX | LOCK_NB) || !file->has_name;

	/* Another process may have extended it meanwhile. */
	if (claimed && !file->claims++ && !file->segment && !fstat(descriptor, &status))
		file->size = MAX(file->size, (uint64_t)status.st_size);
	pthread_mutex_unlock(&file->lock);
	return claimed;
}

void index_file_release(struct index_file *file)
{
	pthread_mutex_lock(&file->lock);
	if (!--file->claims)
		flock(file->segments[0].draft.descriptor, LOCK_UN);
	pthread_mutex_unlock(&file->lock);
}

/* Another instance may have published its own file under the same name. */
static bool is_at(const struct index_file *file, const char *path)
{
	struct stat named, ours;

	return path && !stat(path, &named) && !fstat(file->segments[0].draft.descriptor, &ours) &&
	       named.st_ino == ours.st_ino;
}

bool index_file_has_rival(const struct index_file *file)
{
	char *path = index_file_path(file);
	const int rival = path && !is_at(file, path) ? open(path, O_RDONLY | OPEN_FLAGS) : -1;
	const bool is_claimed =
		rival >= 0 && flock(rival, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;

	if (rival >= 0)
		close(rival);
	free(path);
	return is_claimed;
}

bool index_file_publish(struct index_file *file, uint64_t identity, struct store_key root)
{
	struct draft *draft = &file->segments[0].draft;
	char *path = index_file_path(file);

	pthread_mutex_lock(&file->lock);

	const struct header header = { MAGIC,
				       htole64(identity),
				       htole64(file->size),
				       htole64(root.offset),
				       htole64(root.size),
				       htole64(root.checksum) };
	const bool published = path && !file->segment &&
			       write_all(draft->descriptor, &header, sizeof(header), 0) &&
			       (file->has_name ? !access(path, F_OK) : draft_publish(draft, path));
	const bool prunes = published && file->size > file->pruned_size + file->pruned_size / 8;

	file->has_name |= published;
	file->pruned_size = prunes ? file->size : file->pruned_size;
	pthread_mutex_unlock(&file->lock);
	if (prunes)
		cache_folder_prune(file->folder, file->name);
	free(path);
	return published;
}

bool index_file_is_published(struct index_file *file)
{
	pthread_mutex_lock(&file->lock);

	const bool is_published = file->has_name && !file->segment;

	pthread_mutex_unlock(&file->lock);
	return is_published;
}

void index_file_discard(struct index_file *file)
{
	char *path = index_file_path(file);

	if (path && is_at(file, path))
		unlink(path);
	free(path);
}

uint64_t index_file_size(struct index_file *file)
{
	pthread_mutex_lock(&file->lock);

	const uint64_t size = file->size;

	pthread_mutex_unlock(&file->lock);
	return size;
}

void index_file_close(struct index_file *file)
{
	if (!file)
		return;
	pthread_mutex_lock(&file->lock);

	const uint32_t users = --file->users;

	pthread_mutex_unlock(&file->lock);
	if (users)
		return;
	for (size_t i = 0; i < FILE_SEGMENTS; i++)
		draft_close(&file->segments[i].draft);
	pthread_mutex_destroy(&file->lock);
	text_free(&file->overflow);
	free(file->folder);
	free(file->name);
	free(file);
}
