#include <inttypes.h>

#include "lib/cache_folder.h"
#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

static void print_cleaning(const char *folder, const struct cache_cleaning *cleaning)
{
	struct text out = { 0 }, size = { 0 };

	sanitize_append(&out, folder, strlen(folder), SANITIZE_LINE);
	text_string(&out, ": ");
	text_size(&size, cleaning->removed_bytes);
	text_printf(&out,
		    P_("removed %" PRIu32 " entry of %s", "removed %" PRIu32 " entries of %s",
		       cleaning->removed),
		    cleaning->removed, text_terminate(&size));
	size.length = 0;
	text_size(&size, cleaning->used_bytes);
	if (cleaning->in_use)
		text_printf(&out,
			    P_("; kept %" PRIu32 " of %s that is in use",
			       "; kept %" PRIu32 " of %s that are in use", cleaning->in_use),
			    cleaning->in_use, text_terminate(&size));
	text_char(&out, '\n');
	output_write(&out);
	text_free(&out);
	text_free(&size);
}

static enum exit_status clean(const struct options *options)
{
	if (options->traces.count || options->values[OPTION_REBUILD]) {
		output_error(
			error_new("%s", _("--clean empties the whole cache, and takes neither a "
					  "trace nor --rebuild")));
		return EXIT_USAGE;
	}

	char *folder = cache_folder_path();

	if (!folder)
		return EXIT_DONE;

	const struct cache_cleaning cleaning = cache_folder_clean(folder);

	print_cleaning(folder, &cleaning);
	if (cleaning.failure)
		output_error(error_new(_("%s: not everything could be removed: %s"), folder,
				       strerror(cleaning.failure)));
	free(folder);
	return cleaning.failure ? EXIT_FAILED : EXIT_DONE;
}

static enum exit_status build(const struct options *options)
{
	struct session session;
	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	session_finish_index(&session);

	char *path = index_path(session.index), *folder = cache_folder_path();
	struct error *error = NULL;

	if (session.set->has_pipe)
		error = error_new("%s", _("no index is kept for what comes through a pipe; save it "
					  "to a file first"));
	else if (!path && !folder)
		error = error_new("%s", _("there is no cache folder to keep the index in; set "
					  "XDG_CACHE_HOME or HOME"));
	else if (!path && inputs_failed(&session.set->catalog->inputs))
		error = error_new("%s",
				  _("the index was not kept, because a file could not be read"));
	else if (!path)
		error = error_new(_("%s: the index could not be kept; the folder is full or "
				    "read-only, or the trace is still changing"),
				  folder);
	free(path);
	free(folder);
	return session_close(&session, error);
}

enum exit_status index_run(const struct options *options)
{
	return options->values[OPTION_CLEAN] ? clean(options) : build(options);
}
