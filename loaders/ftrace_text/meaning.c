#include "loaders/ftrace_text/meaning.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/number.h"
#include "loaders/ftrace_text/forms.h"
#include "loaders/linux/marker.h"
#include "loaders/linux/syscall_names.h"

#define LATENCY_COMM_BYTES 8
#define GRAPH_COMM_BYTES 7
#define SHORT_NAME_BYTES 128

static bool may_be_cut(const struct ftrace_columns *columns)
{
	return columns->layout != LAYOUT_USUAL &&
	       columns->comm.length >=
		       (columns->layout == LAYOUT_GRAPH ? GRAPH_COMM_BYTES : LATENCY_COMM_BYTES);
}

static uint32_t add_task(struct ftrace_file *file, int32_t tid, uint16_t cpu, struct span comm)
{
	struct catalog *catalog = file->trace.catalog;
	const struct task_key key = { .number = tid ? tid : cpu % LIMIT_CPUS,
				      .kind = tid ? TASK_THREAD : TASK_IDLE,
				      .machine = file->trace.machine };

	if (!tid)
		comm = span_from("<idle>");
	return catalog_add_task(
		catalog, key, comm.length ? catalog_add_name(catalog, comm.data, comm.length) : 0);
}

/* The kernel looks a name up when it prints, so a task has the same one in every line. */
uint32_t ftrace_add_task(struct ftrace_file *file, const struct ftrace_columns *columns)
{
	const uint32_t task =
		add_task(file, columns->tid, columns->cpu,
			 columns->layout == LAYOUT_USUAL ? span_from("") : columns->comm);

	if (columns->tgid > 0)
		catalog_task(file->trace.catalog, task)->pid = columns->tgid;
	return task;
}

static uint32_t name_id(struct ftrace_interpreter *interpreter, struct span text)
{
	struct catalog *catalog = interpreter->file->trace.catalog;
	uint32_t *slot = &interpreter->names[XXH3_64bits(text.data, text.length) % RECENT_SLOTS];
	const struct name *name = catalog_name(catalog, *slot);

	if (name->length != text.length || memcmp(name->text, text.data, text.length) != 0)
		*slot = catalog_add_name(catalog, text.data, text.length);
	return *slot;
}

uint32_t ftrace_whole_comm(struct ftrace_interpreter *interpreter,
			   const struct ftrace_columns *columns)
{
	return columns->tid > 0 && !may_be_cut(columns) ? name_id(interpreter, columns->comm) : 0;
}

uint32_t ftrace_task(struct ftrace_interpreter *interpreter, int32_t tid, uint16_t cpu)
{
	const uint32_t key = tid ? (uint32_t)tid : UINT32_MAX - cpu;
	struct ftrace_recent_task *slot = &interpreter->tasks[key % RECENT_SLOTS];

	if (UNLIKELY(slot->key != key))
		*slot = (struct ftrace_recent_task){ key, add_task(interpreter->file, tid, cpu,
								   span_from("")) };
	return slot->task;
}

static uint32_t prefixed_name(struct ftrace_interpreter *interpreter, const char *prefix,
			      struct span name)
{
	char whole[SHORT_NAME_BYTES];
	const size_t start = strlen(prefix), length = MIN(name.length, sizeof(whole) - start);

	memcpy(mempcpy(whole, prefix, start), name.data, length);
	return name_id(interpreter, span_of(whole, start + length));
}

/* The text names no system, and some meanings are only those of one. */
static const char *system_of(struct span name)
{
	static const char *const vectors[] = {
		"local_timer",	"reschedule",	    "call_function",	  "call_function_single",
		"irq_work",	"x86_platform_ipi", "spurious_apic",	  "error_apic",
		"thermal_apic", "threshold_apic",   "deferred_error_apic"
	};

	if (span_starts(name, "sys_enter_") || span_starts(name, "sys_exit_"))
		return "syscalls";
	if (!span_drop(&name, "_entry") && !span_drop(&name, "_exit"))
		return "";
	for (size_t i = 0; i < COUNT_OF(vectors); i++) {
		if (span_is(name, vectors[i]))
			return "irq_vectors";
	}
	return "";
}

/* Of the names that tracers have for a field, ftrace's is the first that does not say "tid". */
static struct span own_key(const char *choices)
{
	for (struct span rest = span_from(choices ? choices : ""); rest.length;) {
		const struct span key = span_take_until(&rest, '|');

		if (!span_find(key, "tid"))
			return key;
	}
	return span_from("");
}

static void learn_meaning(struct ftrace_interpreter *interpreter, struct span name,
			  struct ftrace_class *class)
{
	struct linux_meaning known;

	if (!linux_event_meaning(span_from(system_of(name)), name, &known))
		return;
	class->has_one_line = true;
	class->kind = known.kind;
	class->role = known.role;
	class->domain = known.domain;
	class->naming = known.naming;
	class->prefix = known.prefix;
	class->subject = own_key(known.subject);
	class->subject_comm = own_key(known.subject_comm);
	if (known.naming == LINUX_NAMED_BY_EVENT)
		class->function = prefixed_name(interpreter, known.prefix, known.function);
}

/* @key is a word and then ':' for a named event, or '(' or ' ' for a system call. */
static NOINLINE void learn_class(struct ftrace_interpreter *interpreter, struct span key,
				 struct ftrace_class *class)
{
	const char end = key.data[key.length - 1];
	struct span name = span_of(key.data, key.length - 1);

	*class = (struct ftrace_class){ .shape = SHAPE_NAMED };
	if (end != ':') {
		class->shape = end == '(' ? SHAPE_SYSCALL_ENTRY : SHAPE_SYSCALL_EXIT;
		class->name = prefixed_name(interpreter, end == '(' ? "sys_enter_" : "sys_exit_",
					    span_after(name, strlen("sys_")));
		name = span_from(catalog_name(interpreter->file->trace.catalog, class->name)->text);
	} else if (span_is(name, "tracing_mark_write") || span_is(name, "0")) {
		class->shape = SHAPE_MARKER;
		name = span_from("print");
	} else if (span_is(name, "print") || span_is(name, "bprint") || span_is(name, "bputs")) {
		class->shape = SHAPE_MARKER;
	} else if (span_is(name, "kernel_stack") || span_is(name, "user_stack")) {
		class->shape = SHAPE_STACK;
	} else if (span_is(name, "function")) {
		class->shape = SHAPE_FUNCTION;
		class->has_one_line = true;
	}
	class->is_graph = span_is(name, "funcgraph_entry") || span_is(name, "funcgraph_exit") ||
			  span_is(name, "fgraph_retaddr_entry");
	class->name = name_id(interpreter, name);
	learn_meaning(interpreter, name, class);
}

static const struct ftrace_class *class_of(struct ftrace_interpreter *interpreter, struct span key)
{
	if (UNLIKELY(key.length > CLASS_KEY_BYTES)) {
		learn_class(interpreter, key, &interpreter->spare);
		return &interpreter->spare;
	}
	if (UNLIKELY(interpreter->class_count == CLASS_SLOTS / 2)) {
		memset(interpreter->classes, 0, sizeof(interpreter->classes));
		interpreter->class_count = 0;
	}
	for (uint64_t at = XXH3_64bits(key.data, key.length);; at++) {
		struct ftrace_class *class = &interpreter->classes[at % CLASS_SLOTS];

		if (UNLIKELY(!class->key_length)) {
			learn_class(interpreter, key, class);
			memcpy(class->key, key.data, key.length);
			class->key_length = (uint8_t)key.length;
			interpreter->class_count++;
			return class;
		}
		if (span_equal(key, span_of(class->key, class->key_length)))
			return class;
	}
}

/*
 * Finds the last "@key=" in @text and returns all that follows, or NULL `data`. @text is cut to
 * what precedes the key. Names are not quoted, so only the keys after them can be trusted.
 */
static inline struct span take_last_value(struct span *text, struct span key)
{
	for (size_t end = text->length; end > key.length;) {
		const char *const sign = memrchr(text->data + key.length, '=', end - key.length);

		if (!sign)
			break;

		const char *const start = sign - key.length;

		if (*start == *key.data && (start == text->data || start[-1] == ' ') &&
		    !memcmp(start, key.data, key.length)) {
			const struct span value = span_between(sign + 1, span_end(*text));

			*text = span_between(text->data, start - (start > text->data));
			return value;
		}
		end = (size_t)(sign - text->data);
	}
	return (struct span){ 0 };
}

static ALWAYS_INLINE bool parse_number(struct span text, uint64_t *number)
{
	if (!text.data)
		return false;
	return (span_take(&text, "0x") ? span_take_number(&text, 16, number)
				       : scan_digits(&text, number) > 0) &&
	       (!text.length || *text.data == ' ');
}

static bool set_other(struct ftrace_interpreter *interpreter, struct span tid, struct span comm,
		      struct event *event)
{
	uint64_t number;

	if (!parse_number(tid, &number) || number > INT32_MAX)
		return false;
	event->other = ftrace_task(interpreter, (int32_t)number, event->cpu);
	event->other_comm = number && comm.data ? name_id(interpreter, comm) : 0;
	return true;
}

/* trace-cmd's plugin prints 'W' for an idle thread, and 'x' also for a parked one. */
static enum task_state parse_state(struct span text, bool is_from_plugin)
{
	struct linux_states states = { 0 };
	uint64_t bits;

	if (parse_number(text, &bits)) {
		states = linux_states_of_release("", false);
		return linux_task_state(&states, bits);
	}
	for (size_t i = 0; i < text.length && text.data[i] != ' '; i++) {
		const char letter = text.data[i];

		if (is_letter(letter))
			linux_states_learn(&states, 1,
					   !is_from_plugin ? letter
					   : letter == 'W' ? 'I'
					   : letter == 'x' ? 'S'
							   : letter);
	}
	return text.length ? linux_task_state(&states, 1) : STATE_UNKNOWN;
}

static bool interpret_switch(struct ftrace_interpreter *interpreter,
			     const struct ftrace_class *class, struct span detail,
			     struct event *event)
{
	struct span rest = detail, tid = take_last_value(&rest, class->subject);
	struct span comm, own_comm, state;
	struct ftrace_form_match match;
	const bool has_keys = tid.data;

	if (has_keys) {
		comm = take_last_value(&rest, class->subject_comm);
		state = take_last_value(&rest, span_from("prev_state"));
		own_comm = !event->comm && take_last_value(&rest, span_from("prev_pid")).data &&
					   span_take(&rest, "prev_comm=")
				   ? rest
				   : (struct span){ 0 };
	} else if (ftrace_form_match(span_from("sched_switch"), detail, &match)) {
		tid = ftrace_form_value(&match, "next_pid");
		comm = ftrace_form_value(&match, "next_comm");
		state = ftrace_form_value(&match, "prev_state");
		own_comm = ftrace_form_value(&match, "prev_comm");
	} else {
		return false;
	}
	if (!event->comm && own_comm.data && !span_starts(own_comm, "swapper"))
		event->comm = name_id(interpreter, own_comm);
	event->state = parse_state(state, !has_keys);
	return set_other(interpreter, tid, comm, event);
}

static bool interpret_other(struct ftrace_interpreter *interpreter,
			    const struct ftrace_class *class, struct span detail,
			    struct event *event)
{
	struct span rest = detail, comm = { 0 };
	struct ftrace_form_match match;

	if (class->role == ROLE_RENAME) {
		take_last_value(&rest, span_from("oom_score_adj"));
		comm = take_last_value(&rest, class->subject_comm);
	}

	const struct span tid = take_last_value(&rest, class->subject);

	if (class->role == ROLE_RENAME && !tid.data && comm.length && event->task != TASK_OF_CPU) {
		event->other = event->task;
		event->other_comm = name_id(interpreter, comm);
		return true;
	}
	if (class->role == ROLE_WAKE && tid.data && span_take(&rest, "comm="))
		comm = rest;
	if (class->role == ROLE_WAKE && !tid.data &&
	    ftrace_form_match(span_from("sched_wakeup"), detail, &match))
		return set_other(interpreter, ftrace_form_value(&match, "pid"),
				 ftrace_form_value(&match, "comm"), event);
	return set_other(interpreter, tid, comm, event);
}

/* The text does not tell the processor, so a call that has only a number keeps it. */
static bool name_syscall(struct ftrace_interpreter *interpreter, struct span detail,
			 struct event *event)
{
	uint64_t number;

	if (!span_take(&detail, "NR ") && !span_take(&detail, "id="))
		return false;
	/* A return from a signal handler has lost its number by the time that it exits. */
	if (span_starts(detail, "-") && event->kind == EVENT_EXIT)
		return true;

	const bool is_negative = scan_byte(&detail, '-');

	if (!parse_number(detail, &number) || number > INT64_MAX)
		return false;

	uint32_t *slot = number < RECENT_SLOTS && !is_negative ? &interpreter->syscalls[number]
							       : &event->function;

	if (UNLIKELY(!*slot)) {
		struct text name = { 0 };

		syscalls_name("", is_negative ? -(int64_t)number : (int64_t)number, &name);
		*slot = name_id(interpreter, span_of(name.data, name.length));
		text_free(&name);
	}
	event->function = *slot;
	return true;
}

/* "vec=1 [action=TIMER]", "(Rescheduling interrupts)", or a bare "vec=1". */
static struct span find_label(const struct ftrace_class *class, struct span detail)
{
	const char *const sign = memrchr(detail.data, '=', detail.length);

	if (sign && span_drop(&detail, "]"))
		return span_between(sign + 1, span_end(detail));
	if (scan_byte(&detail, '(') && span_drop(&detail, ")"))
		return detail;
	return take_last_value(&detail, class->subject);
}

static bool interpret_call(struct ftrace_interpreter *interpreter, const struct ftrace_class *class,
			   struct span detail, struct event *event)
{
	event->kind = class->kind;
	event->domain = class->domain;
	event->function = class->function;
	if (class->naming == LINUX_NAMED_BY_SYSCALL)
		return name_syscall(interpreter, detail, event);
	if (class->naming != LINUX_NAMED_BY_STRING && class->naming != LINUX_NAMED_BY_LABEL)
		return true;

	const struct span name = class->naming == LINUX_NAMED_BY_LABEL
					 ? find_label(class, detail)
					 : take_last_value(&detail, class->subject);

	if (name.data)
		event->function = prefixed_name(interpreter, class->prefix, name);
	return name.data;
}

static void interpret_marker(struct ftrace_interpreter *interpreter, struct span text,
			     struct event *event)
{
	struct atrace_marker marker;

	event->role = ROLE_MARKER;
	if (!atrace_parse(text, &marker))
		return;
	atrace_interpret(&marker, event);
	if (event->kind == EVENT_ENTER)
		event->function = name_id(interpreter, marker.name);
}

/* Where a word that may be a symbol ends. */
static inline size_t symbol_length(struct span text)
{
	return span_until_any(text, ' ', ':', '(');
}

uint32_t ftrace_graph_name(struct ftrace_interpreter *interpreter, enum event_kind kind)
{
	return name_id(interpreter,
		       span_from(kind == EVENT_EXIT ? "funcgraph_exit" : "funcgraph_entry"));
}

static void interpret_graph(struct ftrace_interpreter *interpreter,
			    const struct ftrace_columns *columns, struct event *event,
			    struct ftrace_reading *reading)
{
	struct span rest = columns->body;
	const bool is_exit = scan_byte(&rest, '}');

	if (is_exit &&
	    (!span_take(&rest, " /* ") || span_starts(rest, "ret=") || span_starts(rest, "= ")))
		rest.length = 0;
	event->kind = is_exit ? EVENT_EXIT : EVENT_ENTER;
	event->name = ftrace_graph_name(interpreter, event->kind);
	event->domain = LINUX_DOMAIN_GRAPH;
	event->level = columns->level;
	event->function = name_id(interpreter, span_of(rest.data, symbol_length(rest)));
	/* These are nanoseconds whatever the trace's clock is. */
	if (columns->unit != TIME_UNIT_TICKS)
		event->duration = columns->duration;
	*reading = (struct ftrace_reading){ .extra.shape = SHAPE_CALL,
					    .body = columns->body,
					    .has_one_line = true,
					    .is_leaf = !is_exit && !span_find(rest, ") {") };
}

/* Without its plugin trace-cmd prints "--> name (depth)" and "<-- name (depth) (start: ...". */
static void interpret_arrow(struct ftrace_interpreter *interpreter, struct span detail,
			    struct event *event)
{
	const bool is_entry = span_take(&detail, "--> ");
	uint64_t depth, start, end;

	if (!is_entry && !span_take(&detail, "<-- "))
		return;

	const struct span name = span_of(detail.data, symbol_length(detail));

	span_take_until(&detail, '(');
	if (!scan_digits(&detail, &depth) || depth >= LIMIT_CALL_DEPTH)
		return;
	event->kind = is_entry ? EVENT_ENTER : EVENT_EXIT;
	event->domain = LINUX_DOMAIN_GRAPH;
	event->level = (uint16_t)depth;
	event->function = name_id(interpreter, name);
	if (interpreter->file->unit != TIME_UNIT_TICKS && span_take(&detail, ") (start: ") &&
	    span_take_number(&detail, 16, &start) && span_take(&detail, "  end: ") &&
	    span_take_number(&detail, 16, &end))
		event->duration = MAX((int64_t)(end - start), DURATION_UNKNOWN);
}

/* The bodies that do not start with their event's name. */
static NOINLINE void interpret_nameless(struct ftrace_interpreter *interpreter, struct event *event,
					struct ftrace_reading *reading)
{
	const struct span body = reading->body;
	const size_t length = symbol_length(body);
	struct ftrace_form_match match;
	const char *name = "print";

	reading->has_one_line = true;
	if (span_starts(body, "<stack trace") || span_starts(body, "<user stack trace")) {
		name = body.data[1] == 's' ? "kernel_stack" : "user_stack";
		reading->extra.shape = SHAPE_STACK;
		reading->has_one_line = false;
	} else if (!reading->extra.is_comment && length &&
		   (length == body.length || span_find(body, " <-") ||
		    span_starts(span_after(body, length), " [") ||
		    span_starts(span_after(body, length), " <"))) {
		name = "function";
		reading->extra.shape = SHAPE_FUNCTION;
	} else if (ftrace_form_match(span_from("wakeup"), body, &match)) {
		name = "wakeup";
	} else if (ftrace_form_match(span_from("context_switch"), body, &match)) {
		name = "context_switch";
	} else {
		reading->extra.shape = SHAPE_MARKER;
		reading->has_one_line = false;
		interpret_marker(interpreter, body, event);
	}
	event->name = name_id(interpreter, span_from(name));
}

/* The length of the body's key for class_of(), or 0 if it has none. */
static inline size_t key_length(struct span body)
{
	const size_t length = symbol_length(body);
	const struct span rest = span_after(body, length);

	if (!length || !rest.length || length > MOST_NAME_BYTES)
		return 0;
	if (LIKELY(*rest.data == ':'))
		return (rest.length == 1 || rest.data[1] == ' ') && is_word_byte(*body.data) &&
				       (length < 2 || body.data[1] != '|') &&
				       /* The wakeup tracers pad a priority, as in "19: 98:R". */
				       (!is_digit(*body.data) || *body.data == '0' ||
					is_letter(body.data[length - 1]) || length > 7)
			       ? length + 1
			       : 0;
	return span_starts(body, "sys_") && length > strlen("sys_") &&
			       (*rest.data == '(' ? !span_find(rest, " <-")
						  : span_starts(rest, " -> "))
		       ? length + 1
		       : 0;
}

/* trace-cmd prints "print: SYMBOL: text", and the kernel leaves out the first of these. */
static struct span marker_text(struct span key, struct span detail)
{
	struct span rest = span_after(detail, symbol_length(detail));

	if (span_is(key, "tracing_mark_write:") || span_is(key, "0:") || !scan_byte(&rest, ':'))
		return detail;
	scan_byte(&rest, ' ');
	return rest;
}

void ftrace_interpret(struct ftrace_interpreter *interpreter, struct ftrace_columns *columns,
		      struct event *event, struct ftrace_reading *reading)
{
	struct span body = columns->body;

	*reading = (struct ftrace_reading){ 0 };
	if (UNLIKELY(columns->layout == LAYOUT_GRAPH)) {
		if (!span_take(&body, "/*")) {
			interpret_graph(interpreter, columns, event, reading);
			return;
		}
		scan_byte(&body, ' ');
		if (span_drop(&body, "*/"))
			span_drop(&body, " ");
		reading->extra.is_comment = true;
	}
	reading->body = body;

	const struct span key = { body.data, key_length(body) };

	if (UNLIKELY(!key.length)) {
		interpret_nameless(interpreter, event, reading);
		return;
	}

	const struct ftrace_class *class = class_of(interpreter, key);
	struct span detail = span_after(body, key.length);

	scan_spaces(&detail);
	if (UNLIKELY(class->is_graph)) {
		columns->body = detail;
		if (ftrace_columns_take_duration(columns)) {
			interpret_graph(interpreter, columns, event, reading);
			return;
		}
		interpret_arrow(interpreter, detail, event);
	} else if (UNLIKELY(class->shape == SHAPE_MARKER)) {
		detail = marker_text(key, detail);
		interpret_marker(interpreter, detail, event);
	} else if (class->kind != EVENT_INSTANT) {
		reading->is_raw_syscall = class->naming == LINUX_NAMED_BY_SYSCALL;
		reading->is_incomplete = !interpret_call(interpreter, class, detail, event);
	} else if (class->role != ROLE_NONE) {
		event->role = class->role;
		reading->is_incomplete =
			class->role == ROLE_SWITCH
				? !interpret_switch(interpreter, class, detail, event)
				: !interpret_other(interpreter, class, detail, event);
	}
	if (UNLIKELY(reading->is_incomplete)) {
		event->kind = EVENT_INSTANT;
		event->role = ROLE_NONE;
	}
	event->name = class->name;
	reading->has_one_line = class->has_one_line;
	reading->extra.shape = class->shape;
	reading->extra.name = key.data[key.length - 1] == ':' ? key.length : 0;
	reading->extra.detail = MIN(detail.data - body.data, MOST_DETAIL_OFFSET);
}
