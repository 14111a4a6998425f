#include "index/export/why_json.h"

#include "lib/json.h"

#define FLUSH_BYTES 65536

struct why_printer {
	const struct why_answer *answer;
	const struct trace_set *set;
	void (*write)(struct text *text);
	struct event_reader reader;
	struct text out, word;
	bool has_element; /* the open list has one */
};

static void open_list(struct why_printer *printer, const char *key)
{
	json_key(&printer->out, key);
	text_char(&printer->out, '[');
	printer->has_element = false;
}

static void open_element(struct why_printer *printer)
{
	if (printer->out.length > FLUSH_BYTES)
		printer->write(&printer->out);
	text_string(&printer->out, printer->has_element ? ",{" : "{");
	printer->has_element = true;
}

static void add_number(struct why_printer *printer, const char *key, uint64_t ordinal)
{
	const struct event *event = event_at(&printer->reader, ordinal);

	if (event)
		json_unsigned_member(&printer->out, key,
				     event_number(printer->set, event, ordinal));
}

static void add_time(struct why_printer *printer, int64_t time)
{
	printer->word.length = 0;
	trace_set_time(printer->set, time, &printer->word);
	json_string_member(&printer->out, "time", text_terminate(&printer->word));
}

static void add_label(struct why_printer *printer, uint32_t task, uint32_t comm)
{
	printer->word.length = 0;
	path_task_label(printer->set, &printer->answer->whole, task, comm, &printer->word);
	json_string(&printer->out, printer->word.data, printer->word.length);
}

static void add_tid(struct why_printer *printer, const char *key, uint32_t id)
{
	const struct task *task = catalog_task(printer->set->catalog, id);

	if (task->key.kind != TASK_STANDIN)
		json_signed_member(&printer->out, key, task_tid(task));
}

static void add_task(struct why_printer *printer, uint32_t task, uint32_t comm)
{
	json_key(&printer->out, "task");
	add_label(printer, task, comm);
	add_tid(printer, "tid", task);
}

static void add_names(struct why_printer *printer, const char *key, const struct stack *stack)
{
	json_key(&printer->out, key);
	text_char(&printer->out, '[');
	for (size_t i = 0; i < stack->count; i++) {
		const struct name *name =
			catalog_name(printer->set->catalog, stack->items[i].function);

		json_separator(&printer->out);
		json_string(&printer->out, name->text, name->length);
	}
	text_char(&printer->out, ']');
}

static void add_flag(struct text *out, const char *key, bool is_set)
{
	if (is_set) {
		json_key(out, key);
		text_string(out, "true");
	}
}

static void add_segment(void *context, const struct path_segment *segment)
{
	struct why_printer *printer = context;
	struct text *out = &printer->out;

	open_element(printer);
	add_time(printer, segment->start);
	json_signed_member(out, "duration_ns", segment->end - segment->start);
	add_task(printer, segment->task, segment->comm);
	json_string_member(out, "state", path_state_name(segment->state));
	if (segment->cpu != CPU_NONE)
		json_unsigned_member(out, "cpu", trace_set_cpu_number(printer->set, segment->cpu));
	if (segment->waker)
		json_string_member(out, "waker", segment->waker);
	if (segment->state == PATH_RUNNABLE && segment->cpu != CPU_NONE) {
		json_key(out, "held_by");
		text_char(out, '[');
		for (size_t i = 0; i < segment->holder_count; i++) {
			const struct cpu_holder *holder = &segment->holders[i];

			if (holder->task == TASK_NONE ||
			    catalog_task(printer->set->catalog, holder->task)->key.kind !=
				    TASK_THREAD)
				continue;
			json_separator(out);
			add_label(printer, holder->task, holder->comm);
		}
		text_char(out, ']');
	}
	text_char(out, '}');
}

static void add_states(struct why_printer *printer)
{
	const struct why_answer *answer = printer->answer;
	int64_t split[PATH_STATE_COUNT] = { 0 };

	json_signed_member(&printer->out, "running_ns", answer->split[PATH_RUNNING]);
	json_signed_member(&printer->out, "runnable_ns", answer->split[PATH_RUNNABLE]);
	json_signed_member(&printer->out, "asleep_ns", answer->split[PATH_ASLEEP]);
	if (answer->split[PATH_UNKNOWN])
		json_signed_member(&printer->out, "unknown_ns", answer->split[PATH_UNKNOWN]);
	open_list(printer, "path");
	path_walk(answer->index, &answer->whole, answer->stretch, add_segment, printer, split,
		  NULL);
	text_char(&printer->out, ']');
}

static void add_comparison(struct why_printer *printer)
{
	const struct why_answer *answer = printer->answer;
	struct text *out = &printer->out;
	struct stack path = { 0 };

	json_key(out, "typical");
	text_char(out, '{');
	add_number(printer, "number", answer->typical.entry);
	json_signed_member(out, "duration_ns", answer->typical.duration);
	text_char(out, '}');
	open_list(printer, "excess");
	for (size_t i = 0; i < answer->excess.order.count; i++) {
		const uint32_t node = answer->excess.order.items[i];
		const int64_t *self = answer->excess.nodes.items[node].self;

		open_element(printer);
		excess_path(&answer->excess, node, &path);
		add_names(printer, "path", &path);
		json_signed_member(out, "self_ns", self[SIDE_OWN]);
		json_signed_member(out, "typical_self_ns", self[SIDE_TYPICAL]);
		text_char(out, '}');
	}
	text_char(out, ']');
	free(path.items);
	open_list(printer, "arguments");
	for (size_t i = 0; i < answer->arguments.rows.count; i++) {
		const struct argument_change *change = &answer->arguments.rows.items[i];

		open_element(printer);
		json_string_member(out, "name", change->name);
		json_string_member(out, "text", change->value);
		json_string_member(out, "typical_text", change->typical);
		text_char(out, '}');
	}
	text_char(out, ']');
}

static void add_locks(struct why_printer *printer)
{
	const struct locks *locks = &printer->answer->locks;
	struct text *out = &printer->out;

	open_list(printer, "locks");
	for (size_t i = 0; i < locks->waits.count; i++) {
		const struct lock_wait *wait = &locks->waits.items[i];

		if (!wait->has_address)
			continue;
		open_element(printer);
		add_number(printer, "number", wait->call.entry);
		json_unsigned_member(out, "address", wait->address);
		json_signed_member(out, "duration_ns", wait->call.duration);
		if (wait->holder == TASK_NONE) {
			text_string(out, ",\"holder_tid\":null");
		} else {
			json_key(out, "holder");
			add_label(printer, wait->holder, wait->holder_comm);
			add_tid(printer, "holder_tid", wait->holder);
		}
		add_names(printer, "stack", &wait->stack);
		text_char(out, '}');
	}
	text_char(out, ']');
}

static void add_answer(struct why_printer *printer)
{
	const struct why_answer *answer = printer->answer;
	const bool is_call = answer->kind == WHY_CALL;
	struct text *out = &printer->out;

	text_char(out, '{');
	if (is_call) {
		json_string_member(
			out, "name",
			catalog_name(printer->set->catalog, answer->call.function)->text);
		add_number(printer, "number", answer->call.entry);
	}
	add_time(printer, answer->stretch.start);
	json_signed_member(out, "duration_ns",
			   is_call ? answer->call.duration
				   : answer->stretch.end - answer->stretch.start);
	add_task(printer, answer->stretch.task, answer->comm);
	add_flag(out, "unfinished", is_call && answer->call.is_cut);
	if (answer->has_states)
		add_states(printer);
	if (answer->has_typical)
		add_comparison(printer);
	if (is_call)
		add_locks(printer);
	text_string(out, "}\n");
}

static void add_place(struct why_printer *printer, const struct trace_place *place)
{
	static const char *const kinds[] = { [PLACE_SLOW_CALL] = "call",
					     [PLACE_CPU_WAIT] = "runnable",
					     [PLACE_HEAVY_FRAME] = "frame",
					     [PLACE_LOST_EVENTS] = "lost" };
	struct text *out = &printer->out;

	text_char(out, '{');
	add_number(printer, "number", place->ordinal);
	json_string_member(out, "kind", kinds[place->kind]);
	json_string_member(out, "name", place->name);
	if (place->duration >= 0)
		json_signed_member(out, "duration_ns", place->duration);
	else
		text_string(out, ",\"duration_ns\":null");
	json_string_member(out, "task", place->task_label);
	add_tid(printer, "tid", place->task);
	json_string_member(out, "reason", place->reason);
	text_string(out, "}\n");
}

void why_print_json(const struct why_answer *answer, void (*write)(struct text *text))
{
	struct why_printer printer = { .answer = answer,
				       .set = index_set(answer->index),
				       .write = write,
				       .reader.index = answer->index };

	if (answer->kind != WHY_TRACE)
		add_answer(&printer);
	for (size_t i = 0; i < answer->places.rows.count; i++)
		add_place(&printer, &answer->places.rows.items[i]);
	write(&printer.out);
	event_reader_release(&printer.reader);
	text_free(&printer.out);
	text_free(&printer.word);
}
