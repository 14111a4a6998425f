#include "ui/editor.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "lib/i18n.h"
#include "lib/paths.h"
#include "ui/draw/event_row.h"

/* How an editor is told the line. */
enum line_style {
	LINE_AFTER_PLUS,   /* +LINE FILE */
	LINE_AFTER_OPTION, /* OPTION LINE FILE */
	LINE_AFTER_COLON,  /* [OPTION] FILE:LINE */
};

struct editor_habit {
	const char *names; /* of the programs, each between blanks */
	enum line_style style;
	char *option;
};

static const struct editor_habit editor_habits[] = {
	{ " code code-insiders code-oss codium vscodium cursor ", LINE_AFTER_COLON, "--goto" },
	{ " subl sublime_text zed zeditor hx helix qtcreator ", LINE_AFTER_COLON, NULL },
	{ " kate kwrite clion idea pycharm goland rustrover ", LINE_AFTER_OPTION, "--line" },
};

/* Returns the real path of @folder/@name, to be freed, if that is a plain file; else NULL. */
static char *plain_file(const char *folder, const char *name)
{
	char *candidate = folder ? xasprintf("%s/%s", folder, name) : NULL;
	struct stat status;
	char *found = candidate && !stat(candidate, &status) && S_ISREG(status.st_mode)
			      ? realpath(candidate, NULL)
			      : NULL;

	free(candidate);
	return found;
}

/* The folder of the program or library that holds @event's function, to be freed; or NULL. */
static char *folder_of_module(struct trace *trace, const struct event *event)
{
	struct text path = { 0 };
	char *folder = trace->loader->module_path && trace->loader->module_path(trace, event, &path)
			       ? folder_of(text_terminate(&path))
			       : NULL;

	text_free(&path);
	return folder;
}

/*
 * The path comes from the trace: it must be a plain file, and made absolute it cannot pass for an
 * option. A relative one counts from where the program was built, which is often its own folder or
 * the one above.
 */
static char *find_source(const struct ui_context *ui, struct trace *trace,
			 const struct event *event, const char *path)
{
	const char *sysroot = ui->doc->set->options.sysroot;
	char *beside = folder_of(trace->path), *found = NULL;
	char *built = folder_of_module(trace, event);
	char *rooted = built && sysroot ? xasprintf("%s/%s", sysroot, built) : NULL;
	char *above = built ? xasprintf("%s/..", rooted ? rooted : built) : NULL;
	const char *const folders[] = { sysroot, *path == '/' ? "" : ".", beside, rooted, built,
					above };
	const char *const names[] = { path, basename(path) };

	for (size_t i = 0; i < COUNT_OF(folders) * COUNT_OF(names) && !found; i++)
		found = plain_file(folders[i % COUNT_OF(folders)], names[i / COUNT_OF(folders)]);
	free(above);
	free(rooted);
	free(built);
	free(beside);
	return found;
}

static struct editor_habit habit_of(const char *program)
{
	struct editor_habit habit = { .style = LINE_AFTER_PLUS };
	char *name = xasprintf(" %s ", basename(program));

	for (size_t i = 0; i < COUNT_OF(editor_habits); i++) {
		if (strstr(editor_habits[i].names, name))
			habit = editor_habits[i];
	}
	free(name);
	return habit;
}

static struct error *run_editor(char *file, uint32_t line)
{
	const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
	const char *command = visual && *visual ? visual : editor && *editor ? editor : "vi";
	wordexp_t words;

	if (wordexp(command, &words, WRDE_NOCMD))
		return error_new(_("cannot split the editor's command into words: %s"), command);

	const struct editor_habit habit = habit_of(words.we_wordc ? words.we_wordv[0] : "");
	char **arguments = xcalloc(words.we_wordc + 4, sizeof(*arguments));
	char **next = mempcpy(arguments, words.we_wordv, words.we_wordc * sizeof(*arguments));
	char *place =
		habit.style == LINE_AFTER_COLON
			? xasprintf("%s:%" PRIu32, file, line)
			: xasprintf("%s%" PRIu32, habit.style == LINE_AFTER_PLUS ? "+" : "", line);

	if (habit.option)
		*next++ = habit.option;
	*next++ = place;
	*next = habit.style == LINE_AFTER_COLON ? NULL : file;

	struct error *error = terminal_run(arguments);

	free(place);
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
	else if (!(file = find_source(ui, trace, event, text_terminate(&path))))
		workspace_complain(ui->workspace,
				   error_new(_("%s: no such source file here, beside the trace or "
					       "the program, or under --sysroot"),
					     path.data));
	else
		workspace_complain(ui->workspace, run_editor(file, line));
	text_free(&path);
	free(file);
}
