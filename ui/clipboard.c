#include "ui/clipboard.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "ui/draw/event_row.h"

#define PLAIN_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%"

static void copy(struct ui_context *ui, struct text *text)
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
		workspace_say(ui->workspace, _("copied: %.*s"), (int)MIN(length, 500), start);
	}
	text_free(text);
}

void copy_row(struct ui_context *ui)
{
	struct pane *pane = workspace_pane(ui->workspace);
	const struct event *event = cursor_event(ui->cursor);
	struct text text = { 0 };

	if (pane->operations->copy) {
		pane->operations->copy(pane, &text);
	} else if (event) {
		trace_set_time(ui->doc->set,
			       ui->doc->set->numbered ? (int64_t)event->extra : event->time, &text);
		text_printf(&text, " %s ",
			    format_task(ui->doc, event->task, event_comm(ui->doc->set, event)));
		event_text(ui->doc->set, event, &text);
	}
	copy(ui, &text);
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

void copy_command(struct ui_context *ui)
{
	const struct trace_set *set = ui->doc->set;
	const struct event *event = cursor_event(ui->cursor);
	struct text text = { 0 };

	if (!event)
		return;
	text_string(&text, PACKAGE " --at ");
	if (cursor_preview(ui->cursor))
		trace_set_time(set, event->time, &text);
	else
		text_printf(&text, "'#%" PRIu64 "'",
			    event_number(set, event, cursor_ordinal(ui->cursor)));
	if (set->options.sysroot) {
		append_word("--sysroot", &text);
		append_word(set->options.sysroot, &text);
	}
	for (uint32_t i = 0; i < set->count; i++)
		append_trace(&set->members[i], &text);
	copy(ui, &text);
}
