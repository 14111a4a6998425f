/* Finding the traces below a path: folders that hold a file called metadata. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/paths.h"
#include "loaders/ctf/trace.h"

/* A probe is asked about any folder, so it gives up on a large one sooner than opening does. */
#define PROBE_ENTRIES 200000
#define PROBE_STREAM_FILES 64
#define PROBE_BYTES 4096

struct names {
	ARRAY(char *) all;
};

struct search {
	bool wants_one;
	size_t entry_count, files_tried;
	struct map visited;
	struct names folders;
	char *stray_stream; /* a stream file in a folder without metadata */
	bool is_incomplete;
};

struct ctf_opener {
	struct ctf_trace *trace;
	struct map by_content, by_identity; /* hashes, to one more than the source's index */
};

static void free_names(struct names *names)
{
	for (size_t i = 0; i < names->all.count; i++)
		free(names->all.items[i]);
	free(names->all.items);
}

static char *join(const char *folder, const char *name)
{
	return xasprintf("%s%s%s", folder, *folder && folder[strlen(folder) - 1] == '/' ? "" : "/",
			 name);
}

static bool is_regular(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool has_metadata(const char *folder)
{
	char *path = join(folder, "metadata");
	const bool found = is_regular(path);

	free(path);
	return found;
}

static size_t read_head(const char *path, uint8_t *into, size_t size)
{
	const int descriptor =
		is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;

	if (descriptor < 0)
		return 0;

	const ssize_t got = read(descriptor, into, size);

	close(descriptor);
	return got > 0 ? (size_t)got : 0;
}

static bool is_stream_head(const uint8_t *head, size_t size)
{
	return size >= 4 &&
	       (load_u32(head, false) == CTF_MAGIC || load_u32(head, true) == CTF_MAGIC);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Lists the paths in @folder, sorted, without hidden ones. False if it cannot be read. */
static bool list_folder(const char *folder, struct names *files, struct names *folders)
{
	DIR *stream = opendir(folder);
	struct stat status;

	if (!stream)
		return false;
	for (const struct dirent *entry; (entry = readdir(stream));) {
		bool is_folder = entry->d_type == DT_DIR, is_file = entry->d_type == DT_REG;

		if (entry->d_name[0] == '.')
			continue;
		if (!is_folder && !is_file && !fstatat(dirfd(stream), entry->d_name, &status, 0)) {
			is_folder = S_ISDIR(status.st_mode);
			is_file = S_ISREG(status.st_mode);
		}
		if (is_file)
			*ARRAY_ADD(&files->all) = join(folder, entry->d_name);
		else if (is_folder)
			*ARRAY_ADD(&folders->all) = join(folder, entry->d_name);
	}
	closedir(stream);
	sort_items(files->all.items, files->all.count, sizeof(char *), compare_names);
	sort_items(folders->all.items, folders->all.count, sizeof(char *), compare_names);
	return true;
}

static void look_for_stray_stream(struct search *search, const struct names *files)
{
	uint8_t head[4];

	for (size_t i = 0; i < MIN(files->all.count, 4) && !search->stray_stream &&
			   search->files_tried < PROBE_STREAM_FILES;
	     i++, search->files_tried++) {
		if (is_stream_head(head, read_head(files->all.items[i], head, sizeof(head))))
			search->stray_stream = xstrdup(files->all.items[i]);
	}
}

/* Links are followed, so that a folder of links to traces works; each folder counts once. */
static bool is_new_folder(struct search *search, const char *folder)
{
	struct stat status;

	if (stat(folder, &status))
		return false;

	const uint64_t inode = status.st_ino;
	const uint64_t key = XXH3_64bits_withSeed(&inode, sizeof(inode), status.st_dev);

	if (map_get(&search->visited, key))
		return false;
	map_set(&search->visited, key, 1);
	return true;
}

static void search_folder(struct search *search, const char *folder, uint32_t depth)
{
	struct names files = { 0 }, folders = { 0 };

	if (search->wants_one && (search->folders.all.count || search->entry_count > PROBE_ENTRIES))
		return;
	if (depth > LIMIT_CTF_FOLDER_DEPTH || search->visited.count >= LIMIT_CTF_FOLDERS) {
		search->is_incomplete = true;
		return;
	}
	if (!is_new_folder(search, folder))
		return;
	search->is_incomplete |= !list_folder(folder, &files, &folders);
	search->entry_count += files.all.count + folders.all.count;
	if (has_metadata(folder))
		*ARRAY_ADD(&search->folders.all) = xstrdup(folder);
	else
		look_for_stray_stream(search, &files);
	for (size_t i = 0; i < folders.all.count; i++)
		search_folder(search, folders.all.items[i], depth + 1);
	free_names(&files);
	free_names(&folders);
}

static void end_search(struct search *search)
{
	map_free(&search->visited);
	free_names(&search->folders);
	free(search->stray_stream);
}

static bool has_true_metadata(const char *folder)
{
	char *path = join(folder, "metadata");
	uint8_t head[PROBE_BYTES];
	const size_t size = read_head(path, head, sizeof(head));

	free(path);
	return ctf_looks_like_metadata(head, size);
}

enum probe_answer ctf_probe(const struct candidate *candidate)
{
	if (candidate->is_folder) {
		struct search search = { .wants_one = true };

		if (has_true_metadata(candidate->path))
			return PROBE_YES;
		search_folder(&search, candidate->path, 0);

		const bool found = search.folders.all.count || search.stray_stream;

		end_search(&search);
		return found ? PROBE_MAYBE : PROBE_NO;
	}
	if (is_stream_head(candidate->head, candidate->head_size))
		return PROBE_YES;

	char *folder = folder_of(candidate->path);
	const bool is_beside = has_true_metadata(folder);

	free(folder);
	return is_beside ? PROBE_MAYBE : PROBE_NO;
}

uint64_t ctf_metadata_identity(const struct ctf_metadata *metadata)
{
	if (metadata->has_uuid)
		return XXH3_64bits(metadata->uuid, CTF_UUID_BYTES);
	return metadata->uid ? XXH3_64bits(metadata->uid, strlen(metadata->uid)) : 0;
}

/* Metadata only grows, so the largest copy describes all the folders of a trace. */
static size_t adopt_metadata(struct ctf_opener *opener, struct ctf_metadata *metadata,
			     uint64_t size)
{
	struct ctf_trace *const trace = opener->trace;
	const uint64_t identity = ctf_metadata_identity(metadata);
	size_t number = map_get(&opener->by_identity, identity);

	if (!number) {
		*ARRAY_ADD(&trace->sources) = (struct ctf_source){ 0 };
		number = trace->sources.count;
		if (identity)
			map_set(&opener->by_identity, identity, number);
	}

	struct ctf_source *source = &trace->sources.items[number - 1];

	if (source->metadata && size <= source->metadata_size) {
		ctf_metadata_free(metadata);
	} else {
		ctf_metadata_free(source->metadata);
		source->metadata = metadata;
		source->metadata_size = size;
	}
	return number;
}

/*
 * Stores one more than the index of the source that the metadata at @path describes. Stores nothing
 * if a live trace has none yet.
 */
static struct error *read_metadata(struct ctf_opener *opener, const char *path, size_t *number)
{
	struct catalog *const catalog = opener->trace->base.catalog;
	struct ctf_metadata *metadata = NULL;
	struct block *bytes = NULL;
	struct input *input;
	struct error *error = inputs_add(&catalog->inputs, path, &input);

	if (!error && catalog->is_live && !input->size) {
		catalog_warn(
			catalog,
			_("%s: still empty; LTTng writes it when the session stops or rotates, "
			  "or sooner with a --switch-timer on the channel 'metadata'"),
			path);
		return NULL;
	}
	if (error || (error = input_read_all(input, &bytes)))
		return error;

	const uint64_t content = XXH3_64bits(bytes->data, bytes->size);

	*number = map_get(&opener->by_content, content);
	if (!*number && !(error = ctf_metadata_parse(path, bytes, catalog, &metadata)) &&
	    (error = ctf_plan_streams(&opener->trace->workshop, metadata)))
		ctf_metadata_free(metadata);
	if (!*number && !error) {
		const bool is_shared = ctf_metadata_identity(metadata);

		*number = adopt_metadata(opener, metadata, bytes->size);
		if (is_shared)
			map_set(&opener->by_content, content, *number);
	}
	block_unref(bytes);
	return error;
}

static void add_stream_file(struct catalog *catalog, struct ctf_source *source, const char *folder,
			    const char *path, bool may_have_index)
{
	const char *const name = strrchr(path, '/') + 1;
	struct ctf_file file = { 0 };

	if (!strcmp(name, "metadata"))
		return;

	struct error *error = inputs_add(&catalog->inputs, path, &file.data);

	if (error) {
		catalog_damage_error(catalog, error);
		return;
	}
	if (!file.data->size)
		return;

	if (may_have_index) {
		char *index = xasprintf("%s/index/%s.idx", folder, name);

		error_free(inputs_add(&catalog->inputs, index, &file.index));
		free(index);
	}
	*ARRAY_ADD(&source->files) = file;
}

static struct error *add_folder(struct ctf_opener *opener, const char *folder)
{
	struct names files = { 0 }, folders = { 0 };
	char *path = join(folder, "metadata");
	size_t number = 0;
	struct error *error = read_metadata(opener, path, &number);

	if (number && !error && !list_folder(folder, &files, &folders))
		error = error_from_errno(folder);
	for (size_t i = 0; i < files.all.count; i++)
		add_stream_file(opener->trace->base.catalog,
				&opener->trace->sources.items[number - 1], folder,
				files.all.items[i], folders.all.count);
	free(path);
	free_names(&files);
	free_names(&folders);
	return error;
}

/* One bad trace among several is damage; if all are bad, the first says why. */
static struct error *add_folders(struct ctf_trace *trace, const struct names *folders)
{
	struct ctf_opener opener = { .trace = trace };
	struct error *first = NULL;

	for (size_t i = 0; i < folders->all.count; i++) {
		struct error *error = add_folder(&opener, folders->all.items[i]);

		if (error && first)
			catalog_damage_error(trace->base.catalog, error);
		else if (error)
			first = error;
	}
	map_free(&opener.by_content);
	map_free(&opener.by_identity);
	if (!first || !trace->sources.count)
		return first;
	catalog_damage_error(trace->base.catalog, first);
	return NULL;
}

static struct error *stray_stream_error(const char *path)
{
	return error_new(_("%s: a CTF stream without its metadata; "
			   "put the trace's file 'metadata' in the same folder"),
			 path);
}

struct error *ctf_find_sources(struct ctf_trace *trace)
{
	struct search search = { 0 };
	struct error *error = NULL;

	if (is_regular(trace->base.path)) {
		char *folder = folder_of(trace->base.path);

		if (has_metadata(folder))
			*ARRAY_ADD(&search.folders.all) = xstrdup(folder);
		else
			search.stray_stream = xstrdup(trace->base.path);
		free(trace->base.path);
		trace->base.path = folder;
	} else {
		search_folder(&search, trace->base.path, 0);
	}
	if (search.folders.all.count)
		error = add_folders(trace, &search.folders);
	else if (search.stray_stream)
		error = stray_stream_error(search.stray_stream);
	else
		error = error_new(_("%s: no CTF trace is in this folder"), trace->base.path);
	if (!error && search.stray_stream && !trace->base.catalog->is_live)
		catalog_damage_error(trace->base.catalog, stray_stream_error(search.stray_stream));
	if (!error && search.is_incomplete)
		catalog_warn(trace->base.catalog,
			     _("%s: some folders could not be searched for traces"),
			     trace->base.path);
	end_search(&search);
	return error;
}
