#include "ui/editor.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "lib/i18n.h"
#include "lib/paths.h"
#include "ui/draw/event_row.h"

/*
 * The path comes from the trace: it must be a plain file, and made absolute it cannot pass for an
 * option.
 */
static char *find_source(const struct ui_context *ui, const struct trace *trace, const char *path)
{
	const char *sysroot = ui->doc->set->options.sysroot;
	char *beside = folder_of(trace->path), *found = NULL;
	const char *const folders[] = { sysroot, *path == '/' ? "" : ".", beside };
	const char *const names[] = { path, basename(path) };

	for (size_t i = 0; i < COUNT_OF(folders) * COUNT_OF(names) && !found; i++) {
		const char *folder = folders[i % COUNT_OF(folders)];
		char *candidate =
			folder ? xasprintf("%s/%s", folder, names[i / COUNT_OF(folders)]) : NULL;
		struct stat status;

		if (candidate && !stat(candidate, &status) && S_ISREG(status.st_mode))
			found = realpath(candidate, NULL);
		free(candidate);
	}
	free(beside);
	return found;
}

static struct error *run_editor(char *file, uint32_t line)
{
	const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
	const char *command = visual && *visual ? visual : editor && *editor ? editor : "vi";
	wordexp_t words;

	if (wordexp(command, &words, WRDE_NOCMD))
		return error_new(_("cannot split the editor's command into words: %s"), command);

	char **arguments = xcalloc(words.we_wordc + 3, sizeof(*arguments));

	memcpy(arguments, words.we_wordv, words.we_wordc * sizeof(*arguments));
	arguments[words.we_wordc] = xasprintf("+%" PRIu32, line);
	arguments[words.we_wordc + 1] = file;

	struct error *error = terminal_run(arguments);

	free(arguments[words.we_wordc]);
	free(arguments);
	wordfree(&words);
	return error;
}

void edit_source(struct ui_context *ui)
{
	const struct event *event = cursor_event(ui->cursor);
	struct trace *trace = event ? event_trace(ui->doc->set, event) : NULL;
	struct text path = { 0 };
	uint32_t line = 0;
	char *file = NULL;

	if (!trace || !find_source_line(ui, event, &path, &line))
		workspace_say(ui->workspace, "%s", _("the trace has no source line for this"));
	else if (!(file = find_source(ui, trace, text_terminate(&path))))
		workspace_complain(ui->workspace,
				   error_new(_("%s: no such source file here, beside the "
					       "trace or under --sysroot"),
					     path.data));
	else
		workspace_complain(ui->workspace, run_editor(file, line));
	text_free(&path);
	free(file);
}
