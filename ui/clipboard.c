#include "ui/clipboard.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/paths.h"
#include "lib/sanitize.h"
#include "ui/draw/event_row.h"

#define PLAIN_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%"

static void copy(struct browser *browser, struct text *text)
{
	/*
	 * One line, since a newline from a trace would run whatever precedes it if pasted in a
	 * shell.
	 */
	sanitize_tail(text, 0, SANITIZE_LINE);

	const char *start = text_terminate(text);

	start += strspn(start, " ");

	size_t length = strlen(start);

	while (length && start[length - 1] == ' ')
		length--;
	if (length) {
		terminal_copy(start, length);
		browser_say(browser, _("copied: %.*s"), (int)MIN(length, 500), start);
	}
	text_free(text);
}

void copy_row(struct browser *browser)
{
	struct pane *pane = browser_pane(browser);
	const struct event *event = browser_event(browser);
	struct text text = { 0 };

	if (pane->operations->copy) {
		pane->operations->copy(pane, &text);
	} else if (event) {
		trace_set_time(browser->set,
			       browser->set->numbered ? (int64_t)event->extra : event->time, &text);
		text_printf(&text, " %s ",
			    format_task(browser, event->task, event_comm(browser->set, event)));
		event_text(browser->set, event, &text);
	}
	copy(browser, &text);
}

/* A word with bytes that could act on a terminal is written as $'...'. */
static void append_word(const char *word, struct text *out)
{
	struct text clean = { 0 };

	sanitize_append(&clean, word, strlen(word), SANITIZE_LINE);

	const bool escapes = clean.length != strlen(word),
		   plain = *word && !word[strspn(word, PLAIN_IN_A_SHELL)];

	text_string(out, plain ? " " : escapes ? " $'" : " '");
	for (const char *at = word; *at; at++) {
		if (escapes && !strchr(PLAIN_IN_A_SHELL, *at))
			text_printf(out, "\\x%02x", (uint8_t)*at);
		else if (*at == '\'')
			text_string(out, "'\\''");
		else
			text_char(out, *at);
	}
	text_string(out, plain ? "" : "'");
	text_free(&clean);
}

static void append_trace(const struct trace_member *member, struct text *out)
{
	char *real = realpath(member->trace->path, NULL);
	const char *path = real ? real : member->trace->path;
	struct text shift = { 0 };

	if (member->user_shift) {
		text_printf(&shift, "--shift=%s=%" PRId64 "ns", path, member->user_shift);
		append_word(text_terminate(&shift), out);
	}
	append_word(path, out);
	text_free(&shift);
	free(real);
}

void copy_command(struct browser *browser)
{
	const struct trace_set *set = browser->set;
	const struct event *event = browser_event(browser);
	struct text text = { 0 };

	if (!event)
		return;
	text_string(&text, PACKAGE " --at ");
	if (browser->previewing)
		trace_set_time(set, event->time, &text);
	else
		text_printf(&text, "'#%" PRIu64 "'", event_number(set, event, browser->at));
	if (set->options.sysroot) {
		append_word("--sysroot", &text);
		append_word(set->options.sysroot, &text);
	}
	for (uint32_t i = 0; i < set->count; i++)
		append_trace(&set->members[i], &text);
	copy(browser, &text);
}

/*
 * The path comes from the trace: it must be a plain file, and made absolute it cannot pass for an
 * option.
 */
static char *find_source(const struct browser *browser, const struct trace *trace, const char *path)
{
	const char *sysroot = browser->set->options.sysroot;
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

void edit_source(struct browser *browser)
{
	const struct event *event = browser_event(browser);
	struct trace *trace = event ? event_trace(browser->set, event) : NULL;
	struct text path = { 0 };
	uint32_t line = 0;
	char *file = NULL;

	if (!trace || !find_source_line(browser, event, &path, &line))
		browser_say(browser, "%s", _("the trace has no source line for this"));
	else if (!(file = find_source(browser, trace, text_terminate(&path))))
		browser_complain(browser, error_new(_("%s: no such source file here, beside the "
						      "trace or under --sysroot"),
						    path.data));
	else
		browser_complain(browser, run_editor(file, line));
	text_free(&path);
	free(file);
}
