#include "index/export/event_json.h"
#include "index/analysis/overview.h"
#include "lib/i18n.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

struct printing {
	const struct trace_set *set;
	struct cursor cursor;
	int64_t now;
	struct text out, scratch;
};

/* Puts the text of the frame's entry in `scratch`. NULL unless it is a call that was seen. */
static const struct event *fetch_entry(struct printing *printing, const struct frame *frame)
{
	const struct event *entry =
		frame->flags ? NULL : cursor_get(&printing->cursor, frame->entry);

	printing->scratch.length = 0;
	if (entry)
		event_text(printing->set, entry, &printing->scratch);
	return entry;
}

static void print_json(struct printing *printing, const struct task_moment *task)
{
	const struct trace_set *set = printing->set;
	struct text *out = &printing->out;

	text_char(out, '{');
	json_task(set, task->task, task->status.comm, &printing->scratch, out);
	if (task->status.state) {
		json_string_member(out, "state", task_state_name(task->status.state));
		json_time(set, "since", task->status.since, out);
	}
	if (task->status.cpu != CPU_NONE)
		json_unsigned_member(out, "cpu", task->status.cpu);
	text_string(out, ",\"stack\":[");
	for (size_t depth = 0; depth < task->stack.count; depth++) {
		const struct frame *frame = &task->stack.items[depth];
		const struct event *entry = fetch_entry(printing, frame);

		if (!entry)
			continue;
		json_separator(out);
		text_char(out, '{');
		json_string_member(out, "name", catalog_name(set->catalog, frame->function)->text);
		json_unsigned_member(out, "number", event_number(set, entry, frame->entry));
		json_time(set, "time", frame->start, out);
		if (set->clock != CLOCK_KIND_NONE)
			json_signed_member(out, "age_ns", printing->now - frame->start);
		json_key(out, "text");
		json_string(out, printing->scratch.data, printing->scratch.length);
		text_char(out, '}');
	}
	text_string(out, "]}\n");
}

static void print_text(struct printing *printing, const struct task_moment *task)
{
	const struct trace_set *set = printing->set;
	struct text *out = &printing->out;
	int indent = 0;

	catalog_task_label(set->catalog, task->task, task->status.comm, out);
	if (task->status.state) {
		text_printf(out, "  %s", task_state_name(task->status.state));
		if (task->status.cpu != CPU_NONE)
			text_printf(out, " on cpu %u", task->status.cpu);
		text_string(out, " for ");
		span_text(set, printing->now - task->status.since, out);
	}
	text_char(out, '\n');
	for (size_t depth = 0; depth < task->stack.count; depth++) {
		const struct frame *frame = &task->stack.items[depth];
		const struct event *entry = fetch_entry(printing, frame);
		struct text column = { 0 };

		if (!entry)
			continue;
		if (set->clock != CLOCK_KIND_NONE) {
			span_text(set, printing->now - frame->start, &column);
			text_printf(out, "  %10s", text_terminate(&column));
			column.length = 0;
		}
		text_unsigned(&column, event_number(set, entry, frame->entry));
		text_printf(out, "  #%-9s %*s", text_terminate(&column), 2 * MIN(indent, 40), "");
		indent++;
		sanitize_append(out, printing->scratch.data, printing->scratch.length,
				SANITIZE_LINE);
		text_char(out, '\n');
		text_free(&column);
	}
}

enum exit_status stacks_run(const struct options *options)
{
	struct session session;
	struct snapshot snapshot = { 0 };

	if (!options->values[OPTION_AT]) {
		output_error(error_new("%s", _("'stacks' needs --at POS, such as --at 50%")));
		return EXIT_USAGE;
	}

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	/* Tasks are listed by process, which may be learned only later in the trace. */
	session_finish_index(&session);

	const uint64_t events = index_progress(session.index).events;
	const uint64_t ordinal = session_find(&session, &session.at, TIME_NONE, false);

	if (events)
		snapshot_take(&snapshot, session.index, MIN(ordinal, events - 1));

	struct printing printing = { .set = session.set,
				     .cursor.index = session.index,
				     .now = snapshot.time };

	for (size_t i = 0; i < snapshot.tasks.count; i++) {
		(strcmp(options->format, "json") ? print_text
						 : print_json)(&printing, &snapshot.tasks.items[i]);
		output_write(&printing.out);
	}
	cursor_release(&printing.cursor);
	text_free(&printing.out);
	text_free(&printing.scratch);
	snapshot_free(&snapshot);
	return session_close(&session, NULL);
}
