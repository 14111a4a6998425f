#include "ui/clipboard.h"

#include <inttypes.h>

#include "index/request/words.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "ui/draw/event_row.h"
#include "ui/term/copy.h"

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

	struct error *error = length ? terminal_copy(start, length)
				     : error_new("%s", _("there is nothing to copy here"));

	if (error)
		workspace_complain(ui->workspace, error);
	else
		workspace_say(ui->workspace, _("copied: %.*s"), (int)MIN(length, 500), start);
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

static void append_trace(const struct trace_member *member, struct text *out)
{
	char *path = trace_whole_name(member->trace);
	struct text shift = { 0 };

	if (member->user_shift) {
		text_printf(&shift, "--shift=%s=%" PRId64 "ns", path, member->user_shift);
		word_append(text_terminate(&shift), out);
	}
	word_append(path, out);
	text_free(&shift);
	free(path);
}

static bool has_own_tid(const struct catalog *catalog, uint32_t task)
{
	const struct task_key key = catalog_task(catalog, task)->key;

	for (uint32_t other = 0; other < catalog->task_count; other++) {
		if (other != task && catalog_task(catalog, other)->key.kind == TASK_THREAD &&
		    catalog_task(catalog, other)->key.number == key.number)
			return false;
	}
	return key.kind == TASK_THREAD;
}

/* Adds to @step a test for its task, which has no tid of its own, and so is told by its label. */
static void add_task_test(const struct ui_context *ui, struct selection_step *step)
{
	const struct task_key key = catalog_task(ui->doc->set->catalog, step->task)->key;
	const char *where = step_value(step, OPTION_WHERE),
		   *label = format_task(ui->doc, step->task, 0);
	struct text test = { 0 };

	if (where)
		text_printf(&test, "(%s) && ", where);
	text_string(&test, "task == ");
	expression_quote(label, strlen(label), &test);
	if (key.kind == TASK_IDLE)
		text_printf(&test, " && common_cpu == %u",
			    trace_set_cpu_number(ui->doc->set, (uint16_t)key.number));
	step_add(step, OPTION_WHERE, text_terminate(&test));
	text_free(&test);
}

static void append_selection(const struct ui_context *ui, struct text *out)
{
	const struct catalog *catalog = ui->doc->set->catalog;
	const uint32_t task = selection_step(ui->selection)->task;
	const bool by_tid = task != TASK_NONE && has_own_tid(catalog, task);
	struct selection_step step =
		step_copy(selection_step(ui->selection), by_tid ? TAKES(TID) : 0);

	if (by_tid)
		step_add(&step, OPTION_TID,
			 format_string("%" PRId64, task_tid(catalog_task(catalog, task))));
	else if (task != TASK_NONE)
		add_task_test(ui, &step);
	step_append_words(&step, UINT64_MAX, out);
	step_free(&step);
}

/* The pane that a command opened or else the tab, unless the browser starts on that anyway. */
static void append_pane(const struct ui_context *ui, struct text *out)
{
	const struct workspace *workspace = ui->workspace;
	const char *command = workspace_pane(workspace)->command;
	const enum tab first = ui->doc->set->opens_on_calls ? TAB_TREE : TAB_EVENTS;

	if (!command)
		command = workspace->tabs[workspace->tab]->command;
	if (!command && workspace->tab != first && workspace->tab != TAB_DIFF)
		command = action_rows[ACTION_EVENTS + workspace->tab].name;
	if (command) {
		word_append("--open", out);
		word_append(command, out);
	}
}

static void append_traces(const struct trace_set *set, struct text *out)
{
	for (uint32_t i = 0; i < set->count; i++)
		append_trace(&set->members[i], out);
}

void copy_command(struct ui_context *ui)
{
	const struct trace_set *set = ui->doc->set;
	const struct event *event = cursor_event(ui->cursor);
	const struct pane *pane = workspace_pane(ui->workspace);
	const bool aligns = ui->sides[0] && pane->command && !strncmp(pane->command, "diff ", 5);
	const bool compares = aligns || (ui->sides[0] && pane == ui->workspace->tabs[TAB_DIFF]);
	struct text text = { 0 };

	if (compares)
		text_printf(&text, PACKAGE " %s", aligns ? pane->command : "diff");
	else
		text_string(&text, event ? PACKAGE " --at " : PACKAGE);
	if (!compares && event && cursor_preview(ui->cursor))
		trace_set_time(set, event->time, &text);
	else if (!compares && event)
		text_printf(&text, "'#%" PRIu64 "'",
			    event_number(set, event, cursor_ordinal(ui->cursor)));
	if (set->options.sysroot) {
		word_append("--sysroot", &text);
		word_append(set->options.sysroot, &text);
	}
	if (set->options.frame_end) {
		word_append("--frame-end", &text);
		word_append(set->options.frame_end, &text);
	}
	if (compares) {
		step_append_words(selection_step(ui->selection), TAKES_SELECTION, &text);
		append_traces(ui->sides[0]->doc->set, &text);
		append_traces(ui->sides[1]->doc->set, &text);
	} else {
		append_selection(ui, &text);
		append_pane(ui, &text);
		append_traces(set, &text);
	}
	copy(ui, &text);
}
