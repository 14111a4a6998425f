#include <inttypes.h>
#include <locale.h>

#include "index/analysis/overview.h"
#include "index/export/event_json.h"
#include "index/spans/kind.h"
#include "lib/json.h"
#include "lib/width.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define LABEL_WIDTH 16
#define TASK_WIDTH 28

struct fact_writer {
	struct fact_sink sink;
	struct text *out;
};

static void pad(struct text *out, size_t start, size_t columns)
{
	const size_t width =
		out->length > start ? text_width(out->data + start, out->length - start) : 0;

	text_repeat(out, ' ', columns - MIN(width, columns - 1));
}

static void write_line(struct fact_sink *sink, const char *label, const char *value, size_t length)
{
	struct text *out = CONTAINER_OF(sink, struct fact_writer, sink)->out;
	const size_t start = out->length;

	if (*label)
		text_printf(out, "%s:", label);
	if (length)
		pad(out, start, LABEL_WIDTH);
	text_append(out, value, length);
	text_char(out, '\n');
}

static void write_text(struct session *session, const struct task_table *whole,
		       const struct span_kinds *spans, struct text *out)
{
	struct fact_writer writer = { { write_line }, out };
	struct text names = { 0 };

	overview_describe(session->index, whole, &writer.sink);
	span_kinds_text(spans, &names);
	if (names.length)
		write_line(&writer.sink, "spans", names.data, names.length);
	text_free(&names);
	if (whole->tasks.count)
		text_printf(out, "\n%-*s%10s %12s\n", TASK_WIDTH, "TASK", "PID", "EVENTS");
	for (size_t i = 0; i < whole->tasks.count; i++) {
		const struct task_totals task = task_table_row(whole, i);
		const struct task_key *key = &catalog_task(session->set->catalog, task.task)->key;
		const char *host = trace_set_host_name(session->set, key->machine);
		const size_t start = out->length;

		catalog_task_label(session->set->catalog, task.task, task.comm, out);
		if (host && key->kind != TASK_STANDIN)
			text_printf(out, "@%s", host);
		pad(out, start, TASK_WIDTH);
		text_printf(out, "%10" PRId64 " %12" PRIu64 "\n", task.pid, task.events);
	}
}

/* Keys may repeat, so facts are an array of pairs. */
static void write_pair(struct fact_sink *sink, const char *key, const char *value, size_t length)
{
	struct text *out = CONTAINER_OF(sink, struct fact_writer, sink)->out;

	json_separator(out);
	text_char(out, '{');
	json_string_member(out, "key", key);
	json_key(out, "value");
	json_string(out, value, length);
	text_char(out, '}');
}

static void write_traces(const struct trace_set *set, struct text *out)
{
	text_string(out, ",\"traces\":[");
	for (uint32_t i = 0; i < set->count; i++) {
		const struct trace_member *member = &set->members[i];

		json_separator(out);
		text_char(out, '{');
		json_string_member(out, "path", trace_name(member->trace));
		if (trace_archive_member(member->trace))
			json_string_member(out, "member", trace_archive_member(member->trace));
		json_string_member(out, "format", member->trace->loader->name);
		json_signed_member(out, "shift_ns", member->shift);
		if (member->alignment)
			json_string_member(out, "alignment", member->alignment);
		text_string(out, ",\"facts\":[");
		member->trace->loader->describe(member->trace,
						&(struct fact_writer){ { write_pair }, out }.sink);
		text_string(out, "]}");
	}
	text_char(out, ']');
}

static void write_tasks(const struct trace_set *set, const struct task_table *whole,
			struct text *out)
{
	struct text scratch = { 0 };

	text_string(out, ",\"tasks\":[");
	for (size_t i = 0; i < whole->tasks.count; i++) {
		const struct task_totals task = task_table_row(whole, i);

		json_separator(out);
		text_char(out, '{');
		json_task(set, task.task, task.comm, &scratch, out);
		if (catalog_task(set->catalog, task.task)->pid)
			json_signed_member(out, "pid", task.pid);
		json_unsigned_member(out, "events", task.events);
		json_unsigned_member(out, "calls", task.calls);
		if (task.events) {
			json_time(set, "start", task.first_time, out);
			json_time(set, "end", task.last_time, out);
		}
		if (task.has_schedule) {
			json_signed_member(out, "on_cpu_ns", task.on_cpu);
			json_unsigned_member(out, "switches", task.switches);
		}
		if (task.worst_latency) {
			json_signed_member(out, "worst_wakeup_ns", task.worst_latency);
			json_unsigned_member(out, "worst_wakeup_number", task.worst_latency_at);
		}
		if (task.worst_wait) {
			json_signed_member(out, "worst_wait_ns", task.worst_wait);
			json_unsigned_member(out, "worst_wait_number", task.worst_wait_at);
		}
		if (task.worst_wait_is_open)
			text_string(out, ",\"worst_wait_open\":true");
		text_char(out, '}');
	}
	text_char(out, ']');
	text_free(&scratch);
}

static void write_span_kinds(const struct span_kinds *spans, struct text *out)
{
	text_string(out, ",\"spans\":[");
	for (size_t i = 0; i < spans->kinds.count; i++) {
		json_separator(out);
		json_string(out, spans->kinds.items[i]->name, strlen(spans->kinds.items[i]->name));
	}
	text_char(out, ']');
}

static void write_json(struct session *session, const struct task_table *whole,
		       const struct span_kinds *spans, struct text *out)
{
	const struct trace_set *set = session->set;
	const struct index_progress progress = index_progress(session->index);
	char *path = index_path(session->index);

	text_char(out, '{');
	json_string_member(out, "format", set->members[0].trace->loader->name);
	json_unsigned_member(out, "events", progress.events);
	if (progress.events) {
		json_time(set, "start", progress.start, out);
		json_time(set, "end", progress.reach, out);
	}
	if (set->has_frames)
		json_unsigned_member(out, "frames", progress.frames);
	json_unsigned_member(out, "gaps", whole->summary.gaps);
	json_unsigned_member(out, "lost_events", whole->summary.lost_events);
	text_printf(out, ",\"damaged\":%s,\"problems\":[",
		    set->catalog->damaged ? "true" : "false");
	for (uint32_t i = 0; i < set->catalog->problem_count; i++) {
		json_separator(out);
		json_string(out, set->catalog->problems[i].message,
			    strlen(set->catalog->problems[i].message));
	}
	text_string(out, "],\"index\":{");
	json_unsigned_member(out, "bytes", index_size(session->index));
	json_unsigned_member(out, "reused_events", index_reused_events(session->index));
	if (path)
		json_string_member(out, "path", path);
	text_char(out, '}');
	write_span_kinds(spans, out);
	write_traces(set, out);
	write_tasks(set, whole, out);
	text_string(out, "}\n");
	free(path);
}

enum exit_status info_run(const struct options *options)
{
	const bool json = !strcmp(options->format, "json");
	struct session session;
	struct task_table whole = { 0 };
	struct span_kinds spans = { 0 };
	struct text out = { 0 };

	/* The object lists the problems, and data never depends on the locale. */
	if (json)
		setlocale(LC_MESSAGES, "C");

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	session_finish_index(&session);
	overview_check_overlap(session.index);
	task_table_fill(&whole, session.index, 0, ORDINAL_NONE);

	struct error *in_config = span_kinds_list(&spans);

	if (in_config)
		output_error(in_config);
	span_kinds_narrow(&spans, session.index);
	(json ? write_json : write_text)(&session, &whole, &spans, &out);
	span_kinds_free(&spans);
	output_write(&out);
	text_free(&out);
	task_table_free(&whole);
	return session_close(&session, NULL);
}
