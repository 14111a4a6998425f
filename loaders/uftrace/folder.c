#include "loaders/uftrace/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/bisect.h"
#include "lib/i18n.h"
#include "lib/paths.h"
#include "loaders/uftrace/parse.h"

int32_t uftrace_file_number(const char *name, const char *prefix)
{
	const char *digits = after_prefix(name, prefix);

	if (!digits)
		return -1;

	const size_t count = strspn(digits, "0123456789");

	if (!count || count > 9 || (count > 1 && *digits == '0') ||
	    strcmp(digits + count, ".dat") != 0)
		return -1;
	return (int32_t)strtol(digits, NULL, 10);
}

static bool is_map(const char *name)
{
	return !fnmatch("sid-*.map", name, 0);
}

static bool belongs_to_recording(const char *name)
{
	static const char *const fixed[] = { "info",	   "task.txt", "default.opts", "events.txt",
					     "extern.dat", "kallsyms", "kernel_header" };
	const char *extension = strrchr(name, '.');

	if (uftrace_file_number(name, "") >= 0 || uftrace_file_number(name, "perf-cpu") >= 0 ||
	    uftrace_file_number(name, "kernel-cpu") >= 0)
		return true;
	if (extension && (!strcmp(extension, ".sym") || !strcmp(extension, ".dbg")))
		return true;
	for (size_t i = 0; i < COUNT_OF(fixed); i++) {
		if (!strcmp(name, fixed[i]))
			return true;
	}
	return is_map(name);
}

static bool has_magic(const void *bytes, size_t size)
{
	return size >= sizeof(UFTRACE_MAGIC) &&
	       !memcmp(bytes, UFTRACE_MAGIC, sizeof(UFTRACE_MAGIC));
}

static bool has_info(DIR *directory)
{
	struct stat status;
	char head[sizeof(UFTRACE_MAGIC)];

	if (fstatat(dirfd(directory), "info", &status, 0) || !S_ISREG(status.st_mode))
		return false;

	const int descriptor = openat(dirfd(directory), "info", O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0)
		return false;

	const ssize_t size = read(descriptor, head, sizeof(head));

	close(descriptor);
	return size > 0 && has_magic(head, (size_t)size);
}

/* `info` is written last, so an interrupted recording is known by its other files. */
static bool is_recording(const char *path)
{
	DIR *directory = opendir(path);
	bool records = false, tasks = false, maps = false;

	if (!directory)
		return false;

	bool found = has_info(directory);

	for (const struct dirent *entry; !found && (entry = readdir(directory));) {
		records |= uftrace_file_number(entry->d_name, "") >= 0;
		tasks |= !strcmp(entry->d_name, "task.txt");
		maps |= is_map(entry->d_name);
		found = records + tasks + maps >= 2;
	}
	closedir(directory);
	return found;
}

enum probe_answer uftrace_probe(const struct candidate *candidate)
{
	if (candidate->is_folder)
		return is_recording(candidate->path) ? PROBE_YES : PROBE_NO;
	if (has_magic(candidate->head, candidate->head_size))
		return PROBE_YES;
	if (!belongs_to_recording(uftrace_base_name(candidate->path)))
		return PROBE_NO;

	char *parent = folder_of(candidate->path);
	const bool inside = is_recording(parent);

	free(parent);
	return inside ? PROBE_MAYBE : PROBE_NO;
}

static struct error *find_root(struct trace *trace)
{
	struct stat status;

	if (stat(trace->path, &status))
		return error_from_errno(trace->path);
	if (S_ISDIR(status.st_mode)) {
		for (size_t length = strlen(trace->path);
		     length > 1 && trace->path[length - 1] == '/';)
			trace->path[--length] = '\0';
		return NULL;
	}
	if (!belongs_to_recording(uftrace_base_name(trace->path)))
		return error_new(_("%s: this is the info file of a uftrace recording; "
				   "give the directory that it came from"),
				 trace->path);

	char *parent = folder_of(trace->path);

	free(trace->path);
	trace->path = parent;
	return NULL;
}

static int select_entry(const struct dirent *entry)
{
	return belongs_to_recording(entry->d_name);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

/* The recorder writes `info`, and then the symbols, once the program has ended. */
static bool has_last_files(const struct folder *folder)
{
	for (size_t i = 0; i < folder->files.count; i++) {
		if (!fnmatch("*.sym", folder->files.items[i].name, 0))
			return uftrace_folder_find(folder, "info");
	}
	return false;
}

struct error *uftrace_folder_open(struct folder *folder, struct trace *trace)
{
	struct error *error = find_root(trace);
	struct dirent **entries;

	if (error)
		return error;
	folder->path = trace->path;

	const int count = scandir(folder->path, &entries, select_entry, compare_entries);

	if (count < 0)
		return error_from_errno(folder->path);
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", folder->path, entries[i]->d_name);
		struct input *input;

		error = inputs_add(&trace->catalog->inputs, path, &input);
		if (error)
			catalog_damage_error(trace->catalog, error);
		else
			*ARRAY_ADD(&folder->files) =
				(struct folder_file){ uftrace_base_name(input->path), input };
		free(path);
		free(entries[i]);
	}
	free(entries);
	folder->is_unfinished = trace->catalog->is_live && !has_last_files(folder);
	return NULL;
}

size_t uftrace_folder_place(const struct folder *folder, const char *name)
{
	return BISECT(at, folder->files.count, strcmp(folder->files.items[at].name, name) < 0);
}

struct input *uftrace_folder_find(const struct folder *folder, const char *name)
{
	const size_t place = uftrace_folder_place(folder, name);

	if (place == folder->files.count || strcmp(folder->files.items[place].name, name) != 0)
		return NULL;
	return folder->files.items[place].input;
}

void uftrace_folder_lacks(const struct folder *folder, struct catalog *catalog, const char *name,
			  const char *consequence)
{
	if (folder->is_unfinished)
		return;
	catalog_damage_error(catalog, error_new(_("%s/%s: the file is missing; %s"), folder->path,
						name, consequence));
}
