#include "index/store/cache_folder.h"
#include "lib/i18n.h"
#include "src/commands.h"
#include "src/session.h"

enum exit_status index_run(const struct options *options)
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
