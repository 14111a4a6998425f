#include "loaders/chrome/print.h"

#include "lib/number.h"
#include "loaders/chrome/details.h"

#define TID_WIDTH 7
#define TIME_WIDTH 18

/* Moves what @out holds from byte @start on to the right of a column of @width. */
static void align_right(struct text *out, size_t start, size_t width)
{
	const size_t length = out->length - start, padding = width - MIN(length, width);

	text_repeat(out, ' ', padding);
	memmove(out->data + start + padding, out->data + start, length);
	memset(out->data + start, ' ', padding);
}

/* A thread that has a name for its tid shows that. */
static void start_line(const struct trace *trace, const struct event *event, int64_t duration,
		       struct text *out)
{
	const struct task *task = catalog_task(trace->catalog, event->task);

	text_char(out, ' ');
	text_commit(out, put_duration_column(text_reserve(out, NUMBER_ROOM), duration));
	text_string(out, " [");

	size_t start = out->length;

	if (task->key.kind == TASK_STANDIN)
		catalog_task_label(trace->catalog, event->task, 0, out);
	else
		text_signed(out, task_tid(task));
	align_right(out, start, TID_WIDTH);
	text_string(out, "] ");
	start = out->length;
	text_seconds(out, event->time);
	align_right(out, start, TIME_WIDTH);
	text_string(out, " | ");
	text_repeat(out, ' ', 2 * (size_t)event->depth);
}

static bool is_exit_of(const struct event *next, const struct event *entry)
{
	return next->kind == EVENT_EXIT && next->task == entry->task &&
	       next->depth == entry->depth && next->function == entry->function &&
	       !(next->flags & EVENT_UNPAIRED) && next->duration == next->time - entry->time;
}

/* @exit is the one to fold into the line of an entry, or NULL. */
static void print_line(struct trace *trace, const struct event *event, const struct event *exit,
		       struct text *out)
{
	const struct event *timed = event->kind == EVENT_EXIT ? event : exit;

	start_line(trace, event, timed ? timed->duration : 0, out);
	if (event->kind == EVENT_ENTER) {
		chrome_text(trace, event, out);
		if (exit)
			chrome_result_text(trace, exit, " = ", out);
		text_string(out, exit ? ";\n" : " {\n");
		return;
	}
	if (event->kind == EVENT_EXIT) {
		text_char(out, '}');
		text_string(out, chrome_result_text(trace, event, " = ", out) ? "; /* " : " /* ");
		text_string(out, catalog_name(trace->catalog, event->name)->text);
	} else {
		text_string(out, "/* ");
		chrome_text(trace, event, out);
	}
	text_string(out, " */\n");
}

size_t chrome_print(struct trace *trace, const struct event *events, size_t count, struct text *out)
{
	size_t at = 0;

	while (at < count && (!at || out->length < PRINT_BYTES)) {
		const struct event *event = &events[at++];
		const bool folds =
			event->kind == EVENT_ENTER && at < count && is_exit_of(event + 1, event);

		print_line(trace, event, folds ? event + 1 : NULL, out);
		at += folds;
	}
	return at;
}

void chrome_print_start(struct trace *trace, struct text *out)
{
	(void)trace;
	text_printf(out, "# DURATION     TID%*sTIMESTAMP       FUNCTION\n", TID_WIDTH + 2, "");
}
