#include "lib/unpacked.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/cache_folder.h"
#include "lib/draft.h"
#include "lib/folder_tree.h"
#include "lib/paths.h"

/* Raise it when the state file changes, or what extract() makes of an archive. */
#define UNPACKED_VERSION 1
#define SAMPLED_BYTES 4096
#define OPEN_ATTEMPTS 100

/* The state file. */
struct unpacked_state {
	uint64_t bytes, files;
	uint64_t checksum; /* of the report */
	struct extract_report report;
};

struct entry_opening {
	struct input *input;
	const char *name;
	copy_watcher *watcher;
	char *entry;	   /* the path of HASH.unpacked */
	int folder, state; /* that folder and its state file, or -1 */
};

/* Its two ends count too, for a file that was rewritten within one tick of the clock. */
static uint64_t file_key(struct input *input)
{
	uint64_t key = inputs_fingerprint(input->owner);
	uint8_t sample[SAMPLED_BYTES];
	size_t size = input_read(input, 0, sample, sizeof(sample));

	key = XXH3_64bits_withSeed(sample, size, key);
	size = input_read(input, input->size - size, sample, size);
	return XXH3_64bits_withSeed(sample, size, key);
}

static void close_entry(struct entry_opening *work)
{
	if (work->folder >= 0)
		close(work->folder);
	if (work->state >= 0)
		close(work->state);
	work->folder = work->state = -1;
}

static struct error *wait_for_lock(struct entry_opening *work, enum cache_lock lock)
{
	const struct copy_status status = { .stage = COPY_WAITING, .name = work->name };

	while (!cache_lock(work->state, lock)) {
		if (errno != EAGAIN)
			return copy_failed(work->name, errno);
		if (work->watcher && !work->watcher(&status))
			return copy_cancelled(work->name);
		usleep(COPY_WATCH_MILLISECONDS * 1000);
	}
	return NULL;
}

/* Sets errno if it fails. In a cache that others can write to, they may have put a folder there. */
static bool open_entry(struct entry_opening *work)
{
	struct stat status;

	if (!make_folders(work->entry))
		return false;
	work->folder = open(work->entry, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (work->folder < 0 || fstat(work->folder, &status))
		return false;
	errno = EACCES;
	if (status.st_uid == geteuid())
		work->state = openat(work->folder, UNPACKED_STATE,
				     O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, MODE_PRIVATE);
	return work->state >= 0;
}

/* Until the lock is ours, another process may remove the entry. */
static struct error *hold_entry(struct entry_opening *work)
{
	for (uint32_t attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
		struct stat status;

		if (open_entry(work)) {
			struct error *error = wait_for_lock(work, CACHE_LOCK_USE);

			if (error || (!fstat(work->state, &status) && status.st_nlink))
				return error;
		} else if (errno != ENOENT) {
			return copy_failed(work->name, errno);
		}
		close_entry(work);
	}
	return copy_failed(work->name, ENOENT);
}

/* The files are counted again, since a crash or a cleaner of old files may have taken some. */
static bool load_state(const struct entry_opening *work, struct unpacked_state *state)
{
	if (pread(work->state, state, sizeof(*state), 0) != sizeof(*state) ||
	    state->checksum != XXH3_64bits(&state->report, sizeof(state->report)))
		return false;

	const struct tree_size size = folder_tree_size(work->folder, UNPACKED_FILES);

	return size.bytes == state->bytes && size.files == state->files;
}

static struct error *fill_entry(const struct entry_opening *work, struct unpacked_state *state)
{
	const bool is_empty = !ftruncate(work->state, 0) &&
			      folder_tree_remove(work->folder, UNPACKED_FILES) &&
			      !mkdirat(work->folder, UNPACKED_FILES, 0700);
	const int files = is_empty ? openat(work->folder, UNPACKED_FILES,
					    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
				   : -1;

	if (files < 0)
		return copy_failed(work->name, errno);

	struct error *error =
		extract(work->input, work->name, files, work->watcher, &state->report);

	close(files);
	if (!error) {
		const struct tree_size size = folder_tree_size(work->folder, UNPACKED_FILES);

		state->bytes = size.bytes;
		state->files = size.files;
		state->checksum = XXH3_64bits(&state->report, sizeof(state->report));
		if (!copy_write(work->state, state, sizeof(*state), 0))
			error = copy_failed(work->name, errno);
	}
	if (error && !ftruncate(work->state, 0))
		folder_tree_remove(work->folder, UNPACKED_FILES);
	return error;
}

static struct error *find_or_fill(struct entry_opening *work, const char *cache,
				  struct unpacked *unpacked)
{
	struct unpacked_state state = { 0 };
	struct error *error = hold_entry(work);

	if (error || (error = wait_for_lock(work, CACHE_LOCK_FILL)))
		return error;
	if (!load_state(work, &state)) {
		/* Before, for the room that a killed process has left taken. */
		cache_folder_prune(cache, "");
		if ((error = fill_entry(work, &state)))
			return error;
		cache_folder_prune(cache, "");
	}
	cache_lock(work->state, CACHE_UNLOCK_FILL);
	futimens(work->state, NULL);
	*unpacked = (struct unpacked){ xasprintf("%s/" UNPACKED_FILES, work->entry), state.report,
				       work->state };
	work->state = -1;
	return NULL;
}

struct error *unpacked_open(struct unpacked *unpacked, const char *path, const char *name,
			    const uint64_t *content, copy_watcher *watcher)
{
	struct entry_opening work = { .name = name, .watcher = watcher, .folder = -1, .state = -1 };
	char *cache = cache_folder_path();
	struct inputs inputs;

	if (!cache)
		return copy_failed(name, ENOENT);
	inputs_init(&inputs);

	struct error *error = inputs_add(&inputs, path, &work.input);

	if (!error) {
		const uint64_t key = content ? *content : file_key(work.input);

		work.entry = xasprintf(
			"%s/%016" PRIx64 UNPACKED_SUFFIX, cache,
			(uint64_t)XXH3_64bits_withSeed(&key, sizeof(key), UNPACKED_VERSION));
		error = find_or_fill(&work, cache, unpacked);
	}
	close_entry(&work);
	if (error)
		cache_folder_prune(cache,
				   ""); /* takes the empty entry, unless another waits for it */
	inputs_free(&inputs);
	free(work.entry);
	free(cache);
	return error;
}

void unpacked_close(struct unpacked *unpacked)
{
	close(unpacked->state);
	free(unpacked->folder);
}
