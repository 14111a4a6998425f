#include "loaders/origin.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/path_alias.h"
#include "lib/paths.h"

#define STANDARD_INPUT_PATH OWN_DESCRIPTORS "/0"

static bool is_pipe(const char *name)
{
	struct stat status;

	return pipe_copy_find(name) ||
	       (!stat(name, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

/* After `< FILE` there is no need for a copy. */
static bool standard_input_is_whole_file(void)
{
	struct stat status;

	return !pipe_copy_find(STANDARD_INPUT_NAME) && !fstat(STDIN_FILENO, &status) &&
	       S_ISREG(status.st_mode) && status.st_size && !lseek(STDIN_FILENO, 0, SEEK_CUR) &&
	       !access(STANDARD_INPUT_PATH, R_OK);
}

/* They pass for regular files with nothing in them. */
static bool is_kernel_file(const char *name)
{
	struct statfs system;
	struct stat status;

	return !statfs(name, &system) &&
	       (system.f_type == TRACEFS_MAGIC || system.f_type == DEBUGFS_MAGIC) &&
	       !stat(name, &status) && S_ISREG(status.st_mode);
}

struct error *origin_start_pipe(const char *name, bool followed, struct pipe_copy **pipe)
{
	const bool is_read_once = !strcmp(name, STANDARD_INPUT_NAME)
					  ? !isatty(STDIN_FILENO) && !standard_input_is_whole_file()
					  : is_pipe(name) || (followed && is_kernel_file(name));

	*pipe = NULL;
	return is_read_once ? pipe_copy_open(name, pipe) : NULL;
}

const char *origin_file(const char *name)
{
	return strcmp(name, STANDARD_INPUT_NAME) ? name : STANDARD_INPUT_PATH;
}

static struct error *read_pipe(struct origin *origin, const struct open_options *options)
{
	struct error *error =
		options->follow ? NULL : pipe_copy_finish(origin->pipe, options->watcher);

	if (error)
		return error;
	origin->path = xstrdup(pipe_copy_path(origin->pipe));
	if (options->follow && !pipe_copy_wait(origin->pipe, 0, 0).bytes)
		return error_new(_("%s: nothing has come through the pipe yet"), origin->name);
	if (!pipe_copy_wait(origin->pipe, 0, 0).bytes)
		return error_new(_("%s: nothing came through the pipe; did the command that writes "
				   "to it fail?"),
				 origin->name);
	return NULL;
}

/* Sets `path` to a regular file or a folder, or to what the user must be told is neither. */
static struct error *find_bytes(struct origin *origin, const struct open_options *options)
{
	const bool is_standard_input = !strcmp(origin->name, STANDARD_INPUT_NAME);

	if (is_standard_input && isatty(STDIN_FILENO))
		return error_new(
			_("%s: standard input is a terminal; pipe a trace into it, or name "
			  "a file"),
			origin->name);

	/* Even a look at the start of trace_pipe would take events out of the kernel's buffer. */
	if (!is_standard_input && !options->follow && is_kernel_file(origin->name))
		return error_new(_("%s: the kernel makes this text up as it is read; add --follow, "
				   "or save it to a file with 'cat'"),
				 origin->name);

	struct error *error = origin_start_pipe(origin->name, options->follow, &origin->pipe);

	if (error || origin->pipe)
		return error ? error : read_pipe(origin, options);
	origin->file = xstrdup(origin_file(origin->name));
	origin->path = xstrdup(origin->file);
	if (is_standard_input)
		path_alias_add(origin->path, origin->name, false);
	return NULL;
}

static struct error *identify(struct origin *origin, const struct open_options *options,
			      const struct loader **loader)
{
	const struct pipe_progress piped =
		origin->pipe ? pipe_copy_wait(origin->pipe, 0, 0) : (struct pipe_progress){ 0 };

	if (origin->pipe && !piped.has_ended)
		return packing_put_off(origin->path, loader);

	struct error *error =
		packing_open(&origin->packing, &origin->path, origin->name,
			     origin->pipe ? &piped.hash : NULL, options->watcher, loader);

	/* The user's path may go on inside the archive. */
	if (origin->file && origin->packing.count)
		origin->file[strlen(origin->packing.file)] = '\0';
	return error;
}

struct error *origin_open(const char *name, const struct open_options *options,
			  struct origin **result, const struct loader **loader)
{
	struct origin *origin = xcalloc(1, sizeof(*origin));

	origin->name = xstrdup(name);

	struct error *error = find_bytes(origin, options);

	if (!error)
		error = identify(origin, options, loader);
	*result = error || !strcmp(origin->path, name) ? NULL : origin;
	if (!*result)
		origin_close(origin);
	return error;
}

void origin_close(struct origin *origin)
{
	if (!origin)
		return;
	packing_close(&origin->packing);
	free(origin->name);
	free(origin->path);
	free(origin->file);
	free(origin);
}

char *origin_whole_name(const struct origin *origin)
{
	char *real = realpath(origin->file ? origin->file : origin->name, NULL);
	const bool goes_on =
		origin->file && !strncmp(origin->name, origin->file, strlen(origin->file));
	char *whole =
		real ? xasprintf("%s%s", real, goes_on ? origin->name + strlen(origin->file) : "")
		     : xstrdup(origin->name);

	free(real);
	return whole;
}

char *origin_key(const struct origin *origin)
{
	if (!origin->pipe)
		return origin_whole_name(origin);

	const struct pipe_progress progress = pipe_copy_wait(origin->pipe, 0, 0);

	return progress.has_ended ? xasprintf("pipe %016" PRIx64, progress.hash) : NULL;
}
