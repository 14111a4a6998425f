#include "loaders/ctf/meaning.h"

#include <strings.h>

#include "lib/ascii.h"
#include "loaders/ctf/trace.h"

struct reading {
	struct ctf_trace *trace;
	const struct ctf_metadata *metadata;
	const char *name;
	struct ctf_plan *plan;
	struct ctf_field **captured;
};

/* An event that is known by its name. Its payload's fields are listed with '|' between choices. */
static const struct known_event {
	const char *names;
	enum event_kind kind;
	enum event_role role;
	uint8_t domain;
	enum ctf_lesson lesson;
	const char *function;
	const char *fields[CTF_CAPTURE_COUNT];
} known_events[] = {
	{ "sched_process_fork|sched:sched_process_fork", .role = ROLE_FORK,
	  .fields = { [CTF_OTHER_TID] = "child_tid|child_pid",
		      [CTF_OTHER_PID] = "child_pid",
		      [CTF_OTHER_COMM] = "child_comm" } },
	{ "lttng_statedump_process_state|perf_comm", .role = ROLE_RENAME,
	  .fields = { [CTF_OTHER_TID] = "tid",
		      [CTF_OTHER_PID] = "pid",
		      [CTF_OTHER_COMM] = "name|comm" } },
	{ "lttng_ust_cyg_profile:func_entry|lttng_ust_cyg_profile_fast:func_entry", EVENT_ENTER,
	  .domain = CTF_DOMAIN_FUNCTIONS, .lesson = CTF_NAME_FUNCTION,
	  .fields = { [CTF_ADDRESS] = "addr" } },
	{ "lttng_ust_cyg_profile:func_exit", EVENT_EXIT, .domain = CTF_DOMAIN_FUNCTIONS,
	  .lesson = CTF_NAME_FUNCTION, .fields = { [CTF_ADDRESS] = "addr" } },
	{ "lttng_ust_cyg_profile_fast:func_exit", EVENT_EXIT, .domain = CTF_DOMAIN_FUNCTIONS },
	{ "lttng_ust_statedump:bin_info|lttng_ust_statedump:soinfo|ust_baddr_statedump:soinfo",
	  .lesson = CTF_LEARN_DUMPED_FILE,
	  .fields = { [CTF_ADDRESS] = "baddr",
		      [CTF_SIZE] = "memsz|size",
		      [CTF_NAME] = "path|sopath" } },
	{ "lttng_ust_dl:dlopen|lttng_ust_dl:dlmopen|lttng_ust_lib:load",
	  .lesson = CTF_LEARN_LOADED_FILE,
	  .fields = { [CTF_ADDRESS] = "baddr",
		      [CTF_SIZE] = "memsz|size",
		      [CTF_NAME] = "path|sopath" } },
	{ "lttng_ust_lib:unload", .lesson = CTF_LEARN_UNLOADED_FILE,
	  .fields = { [CTF_ADDRESS] = "baddr" } },
	{ "lttng_ust_statedump:build_id|lttng_ust_dl:build_id|lttng_ust_lib:build_id",
	  .lesson = CTF_LEARN_BUILD_ID,
	  .fields = { [CTF_ADDRESS] = "baddr", [CTF_BUILD_ID] = "build_id" } },
	{ "lttng_ust_tracef:event|lttng_ust_tracelog:*|lttng_logger", .role = ROLE_MARKER },

	{ "ros2:callback_start", EVENT_ENTER, .domain = CTF_DOMAIN_CALLBACKS,
	  .lesson = CTF_NAME_CALLBACK, .fields = { [CTF_ADDRESS] = "callback" } },
	{ "ros2:callback_end", EVENT_EXIT, .domain = CTF_DOMAIN_CALLBACKS,
	  .lesson = CTF_NAME_CALLBACK, .fields = { [CTF_ADDRESS] = "callback" } },
	{ "ros2:rclcpp_callback_register", .lesson = CTF_LEARN_CALLBACK,
	  .fields = { [CTF_ADDRESS] = "callback", [CTF_NAME] = "symbol" } },

	{ "thread_switched_in", .role = ROLE_SWITCH_IN,
	  .fields = { [CTF_TID] = "thread_id", [CTF_COMM] = "name" } },
	{ "thread_switched_out", .role = ROLE_SWITCH_OUT,
	  .fields = { [CTF_TID] = "thread_id", [CTF_COMM] = "name" } },
	{ "isr_enter", EVENT_ENTER, .domain = DOMAIN_IRQ, .function = "isr" },
	{ "isr_exit|isr_exit_to_scheduler", EVENT_EXIT, .domain = DOMAIN_IRQ, .function = "isr" },
	{ "thread_create", .role = ROLE_FORK,
	  .fields = { [CTF_OTHER_TID] = "thread_id", [CTF_OTHER_COMM] = "name" } },
	{ "thread_name_set", .role = ROLE_RENAME,
	  .fields = { [CTF_OTHER_TID] = "thread_id", [CTF_OTHER_COMM] = "name" } },
	{ "thread_ready|thread_sched_ready", .role = ROLE_WAKE,
	  .fields = { [CTF_OTHER_TID] = "thread_id", [CTF_OTHER_COMM] = "name" } },
	{ "func_entry_with_context", EVENT_ENTER, .domain = CTF_DOMAIN_FUNCTIONS,
	  .lesson = CTF_NAME_FUNCTION,
	  .fields = { [CTF_TID] = "thread_id",
		      [CTF_COMM] = "thread_name",
		      [CTF_CPU] = "cpu",
		      [CTF_ADDRESS] = "callee" } },
	{ "func_exit_with_context", EVENT_EXIT, .domain = CTF_DOMAIN_FUNCTIONS,
	  .lesson = CTF_NAME_FUNCTION,
	  .fields = { [CTF_TID] = "thread_id",
		      [CTF_COMM] = "thread_name",
		      [CTF_CPU] = "cpu",
		      [CTF_ADDRESS] = "callee" } },
};

/* Moves past the next of the '|'-separated @choices, and returns its length. */
static size_t next_choice(const char **choices)
{
	const size_t length = strcspn(*choices, "|");

	*choices += length + ((*choices)[length] == '|');
	return length;
}

/* A choice that ends in '*' stands for all names that start so. */
static bool is_among(const char *name, const char *choices)
{
	while (*choices) {
		const char *const choice = choices;
		const size_t length = next_choice(&choices);

		if (choice[length - 1] == '*' ? !strncmp(name, choice, length - 1)
					      : !strncmp(name, choice, length) && !name[length])
			return true;
	}
	return false;
}

static bool can_capture(const struct ctf_field *field, enum ctf_capture capture)
{
	if (capture == CTF_BUILD_ID)
		return field->stride == 8 && field->alignment >= 8;
	if (capture != CTF_COMM && capture != CTF_OTHER_COMM && capture != CTF_NAME)
		return ctf_is_integer(field);
	return field->unit == 1 &&
	       (field->kind == CTF_STRING || (field->kind == CTF_TEXT && !field->source));
}

/* The first of the @choices that @scope has as a field fit for @capture, or NULL. */
static struct ctf_field *find_field(const struct reading *reading, enum ctf_scope scope,
				    enum ctf_capture capture, const char *choices)
{
	while (*choices) {
		const char *const choice = choices;
		char name[32] = "";

		memcpy(name, choice, next_choice(&choices));

		struct ctf_field *field =
			ctf_member_named(reading->plan->layout.scopes[scope], name);

		if (field && can_capture(field, capture))
			return field;
	}
	return NULL;
}

static void capture_contexts(struct reading *reading)
{
	const bool is_kernel = !strcmp(ctf_setting_text(reading->metadata, "domain"), "kernel");
	const bool is_otf2 = !strcmp(ctf_setting_text(reading->metadata, "tracer_name"), "otf2");
	/* A kernel's switches name tasks by their outermost ids, which a vtid would not match. */
	const bool is_outermost = is_kernel && ctf_has_switches(reading->metadata);
	/* Beside that, a payload's cpu_id is the CPU that the event is about. */
	const bool has_packet_cpu =
		ctf_member_named(reading->plan->layout.scopes[CTF_PACKET_CONTEXT], "cpu_id");
	const char *const in_contexts[] = {
		[CTF_TID] = is_outermost ? "tid"
			    : is_kernel	 ? "tid|vtid"
					 : "vtid|tid",
		[CTF_PID] = is_outermost ? "pid"
			    : is_kernel	 ? "pid|vpid"
					 : "vpid|pid",
		[CTF_NAMESPACE] = "pid_ns",
		[CTF_COMM] = "procname",
		[CTF_CPU] = "cpu_id",
	};
	const char *const in_payload[] = {
		[CTF_TID] = is_otf2 ? "locationID" : "perf_tid",
		[CTF_PID] = "perf_pid",
		[CTF_NAMESPACE] = "",
		[CTF_COMM] = "",
		[CTF_CPU] = is_kernel && !has_packet_cpu ? "perf_cpu|cpu_id" : "perf_cpu",
	};

	for (enum ctf_capture capture = CTF_TID; capture <= CTF_CPU; capture++)
		reading->captured[capture] =
			find_field(reading, CTF_COMMON_CONTEXT, capture, in_contexts[capture])
				?: find_field(reading, CTF_SPECIFIC_CONTEXT, capture, in_contexts[capture])
				?: find_field(reading, CTF_PAYLOAD, capture, in_payload[capture]);
}

static void make_call(struct reading *reading, enum event_kind kind, uint8_t domain,
		      const char *function)
{
	struct event *const model = &reading->plan->model;

	model->kind = kind;
	model->domain = domain;
	model->level = domain < LINUX_DOMAIN_COUNT ? 0 : LEVEL_NONE;
	model->function = catalog_add_string(reading->trace->base.catalog, function);
}

/* An event that lacks a number that its name calls for is some other tracer's. */
static bool apply_known(struct reading *reading, const struct known_event *known)
{
	struct ctf_field *found[CTF_CAPTURE_COUNT] = { 0 };
	struct ctf_plan *const plan = reading->plan;

	for (enum ctf_capture capture = 0; capture < CTF_CAPTURE_COUNT; capture++) {
		if (!known->fields[capture])
			continue;
		found[capture] = find_field(reading, CTF_PAYLOAD, capture, known->fields[capture]);
		if (!found[capture] && capture != CTF_COMM && capture != CTF_OTHER_COMM &&
		    capture != CTF_OTHER_PID && capture != CTF_CPU)
			return false;
	}
	/* To perf, a fork's child_pid is the thread. */
	if (found[CTF_OTHER_PID] == found[CTF_OTHER_TID])
		found[CTF_OTHER_PID] = NULL;
	for (enum ctf_capture capture = 0; capture < CTF_CAPTURE_COUNT; capture++)
		reading->captured[capture] = found[capture] ?: reading->captured[capture];
	if (known->kind != EVENT_INSTANT) {
		make_call(reading, known->kind, known->domain, known->function ?: "");
		plan->model.level = LEVEL_NONE; /* unlike Linux's, Zephyr's interrupts nest */
	}
	plan->state = found[CTF_STATE];
	if (known->role != ROLE_RENAME || found[CTF_OTHER_COMM])
		plan->model.role = known->role;
	plan->lesson = known->lesson;
	if (known->lesson || (known->role == ROLE_FORK && found[CTF_OTHER_PID]))
		plan->model.flags |= EVENT_UNRESOLVED;
	if (known->domain == CTF_DOMAIN_FUNCTIONS || known->domain == CTF_DOMAIN_CALLBACKS)
		plan->model.flags |= EVENT_BY_ADDRESS;
	plan->address = known->kind != EVENT_INSTANT ? found[CTF_ADDRESS] : NULL;
	return true;
}

static bool read_known(struct reading *reading)
{
	for (size_t i = 0; i < COUNT_OF(known_events); i++) {
		if (is_among(reading->name, known_events[i].names))
			return apply_known(reading, &known_events[i]);
	}
	return false;
}

/* A call whose name is in a field, if the event has that, and else is the name of its kind. */
static void make_kernel_call(struct reading *reading, const struct linux_meaning *kernel)
{
	static const char *const unnamed[LINUX_DOMAIN_COUNT] = {
		[LINUX_DOMAIN_SYSCALL] = "syscall",
		[LINUX_DOMAIN_SOFTIRQ] = "softirq",
		[LINUX_DOMAIN_IRQ] = "irq_handler",
		[LINUX_DOMAIN_VECTOR] = "ipi",
	};
	const enum ctf_capture capture =
		kernel->domain == LINUX_DOMAIN_SOFTIRQ || kernel->domain == LINUX_DOMAIN_SYSCALL
			? CTF_VECTOR
			: CTF_NAME;

	if (kernel->naming == LINUX_NAMED_BY_EVENT) {
		char *function = xasprintf("%s%.*s", kernel->prefix, (int)kernel->function.length,
					   kernel->function.data);

		make_call(reading, kernel->kind, kernel->domain, function);
		free(function);
		return;
	}
	make_call(reading, kernel->kind, kernel->domain,
		  kernel->kind == EVENT_EXIT ? "" : unnamed[kernel->domain]);
	if (kernel->naming == LINUX_NAMED_BY_ENTRY)
		return;
	reading->captured[capture] = find_field(reading, CTF_PAYLOAD, capture, kernel->subject);
	if (reading->captured[capture])
		reading->plan->call_prefix = kernel->prefix;
}

/* LTTng names an event without its system, or after it with an underscore; perf as "system:name".
 */
static bool read_kernel_event(struct reading *reading)
{
	struct span name = span_from(reading->name), system = span_from("");
	struct linux_meaning kernel;

	if (strchr(name.data, ':'))
		system = span_take_until(&name, ':');
	else if (span_take(&name, "x86_irq_vectors_"))
		system = span_from("irq_vectors");
	if (!linux_event_meaning(system, name, &kernel) || kernel.role == ROLE_RENAME)
		return false;
	if (kernel.kind != EVENT_INSTANT) {
		make_kernel_call(reading, &kernel);
		return true;
	}
	return apply_known(reading, &(struct known_event){
					    .role = kernel.role,
					    .fields = { [CTF_TID] = kernel.own_tid,
							[CTF_COMM] = kernel.own_comm,
							[CTF_STATE] = kernel.state,
							[CTF_OTHER_TID] = kernel.subject,
							[CTF_OTHER_COMM] = kernel.subject_comm } });
}

/* Before 2.6, LTTng named an entry "sys_NAME", and every exit "exit_syscall". */
static bool read_old_syscall(struct reading *reading)
{
	struct span name = span_from(reading->name);

	span_take(&name, "compat_");
	if (!span_take(&name, "sys_") || !ctf_declares_event(reading->metadata, "exit_syscall"))
		return false;
	make_call(reading, EVENT_ENTER, LINUX_DOMAIN_SYSCALL, name.data);
	return true;
}

static bool is_capital(char character)
{
	return character >= 'A' && character <= 'Z';
}

/* Whether a word starts or ends before the byte @at, as in snake_case and CamelCase. */
static bool is_word_edge(const char *name, size_t at)
{
	return !at || !is_letter(name[at - 1]) || !is_letter(name[at]) ||
	       (is_capital(name[at]) && !is_capital(name[at - 1]));
}

/* Whether the trace has the event whose name has @other in place of the word at @at. */
static bool has_partner(const struct reading *reading, size_t at, size_t length, const char *other)
{
	const char *const name = reading->name;
	char *partner = xasprintf("%.*s%s%s", (int)at, name, other, name + at + length);

	for (size_t i = 0; other[i]; i++) {
		if (is_capital(name[at + MIN(i, 1)]))
			partner[at + i] &= ~0x20;
	}

	const bool found = ctf_declares_event(reading->metadata, partner);

	free(partner);
	return found;
}

/* The call is named by what remains without the word and one separator. */
static void make_pair(struct reading *reading, enum event_kind kind, size_t at, size_t length)
{
	const char *const name = reading->name;
	size_t end = at + length;

	if (name[end] && strchr("_:.- ", name[end]))
		end++;
	else if (at && !name[end] && strchr("_:.- ", name[at - 1]))
		at--;

	char *function = xasprintf("%.*s%s", (int)at, name, name + end);

	make_call(reading, kind, CTF_DOMAIN_PAIRS, *function ? function : "call");
	free(function);
}

static void read_pair(struct reading *reading)
{
	static const char *const pairs[][2] = {
		{ "entry", "exit" }, { "enter", "exit" }, { "enter", "leave" },
		{ "begin", "end" },  { "start", "end" },  { "entry", "return" },
	};
	const char *const name = reading->name;

	for (size_t at = strnlen(name, LIMIT_NAME_BYTES); at--;) {
		for (size_t i = 0; is_word_edge(name, at) && i < 2 * COUNT_OF(pairs); i++) {
			const char *const word = pairs[i / 2][i % 2];
			const size_t length = strlen(word);

			if (strncasecmp(name + at, word, length) != 0 ||
			    !is_word_edge(name, at + length) ||
			    !has_partner(reading, at, length, pairs[i / 2][1 - i % 2]))
				continue;
			make_pair(reading, i % 2 ? EVENT_EXIT : EVENT_ENTER, at, length);
			return;
		}
	}
}

static bool is_zephyr(const struct ctf_metadata *metadata)
{
	return ctf_declares_event(metadata, "thread_switched_in");
}

bool ctf_has_switches(const struct ctf_metadata *metadata)
{
	return ctf_declares_event(metadata, "sched_switch") ||
	       ctf_declares_event(metadata, "sched:sched_switch") || is_zephyr(metadata);
}

/* A kernel trace also tells who emitted the user-space events of its machine. */
static bool follows_cpu(const struct reading *reading)
{
	return ctf_has_switches(reading->metadata) ||
	       (*ctf_setting_text(reading->metadata, "hostname") &&
		reading->trace->base.catalog->hosts[reading->plan->machine].has_switches);
}

/* perf records the kernel's flags. With LTTng a context is known only from interrupts' calls. */
static void choose_context(struct reading *reading)
{
	static const char *const entries[] = { "irq_handler_entry", "irq:irq_handler_entry",
					       "softirq_entry",	    "irq_softirq_entry",
					       "irq:softirq_entry", "isr_enter" };
	struct event *const model = &reading->plan->model;

	reading->captured[CTF_FLAGS] = find_field(reading, CTF_PAYLOAD, CTF_FLAGS, "common_flags");
	for (size_t i = 0; i < COUNT_OF(entries); i++) {
		if (ctf_declares_event(reading->metadata, entries[i]))
			model->context = CONTEXT_BY_CALLS;
	}
}

/* For events that name no thread. */
static void choose_task(struct reading *reading)
{
	struct catalog *const catalog = reading->trace->base.catalog;
	struct ctf_plan *const plan = reading->plan;

	plan->pid = ctf_setting_number(reading->metadata, "vpid");
	plan->follows_cpu = follows_cpu(reading);
	if (is_zephyr(reading->metadata))
		plan->model.cpu = 0;
	if (plan->follows_cpu && !reading->captured[CTF_TID])
		return;
	plan->model.comm =
		catalog_add_string(catalog, ctf_setting_text(reading->metadata, "procname"));
	if (!reading->captured[CTF_TID])
		reading->captured[CTF_TID] = reading->captured[CTF_PID];
	if (reading->captured[CTF_TID] || !plan->pid)
		return;
	plan->has_task = true;
	plan->model.task = catalog_add_task(catalog,
					    (struct task_key){ .number = plan->pid,
							       .kind = TASK_THREAD,
							       .machine = plan->machine },
					    0);
	catalog_task(catalog, plan->model.task)->pid = plan->pid;
}

void ctf_plan_meaning(struct ctf_trace *trace, const struct ctf_event_class *class,
		      struct ctf_plan *plan, struct ctf_field *captured[CTF_CAPTURE_COUNT])
{
	struct reading reading = { trace, class->stream->metadata, class->name ?: "<unknown>", plan,
				   captured };

	plan->model = EVENT_BLANK;
	plan->model.type = class->number;
	plan->model.name = catalog_add_string(trace->base.catalog, reading.name);
	plan->state_code = ctf_state_code_of(reading.metadata);
	plan->trace = reading.metadata->source;
	plan->machine = trace->sources.items[plan->trace].machine;
	capture_contexts(&reading);
	if (!read_known(&reading) && !read_kernel_event(&reading) && !read_old_syscall(&reading))
		read_pair(&reading);
	if (plan->model.kind == EVENT_EXIT &&
	    !ctf_member_named(plan->layout.scopes[CTF_PAYLOAD], "retval"))
		plan->result = find_field(&reading, CTF_PAYLOAD, CTF_STATE, "ret");
	choose_context(&reading);
	choose_task(&reading);
	/* Only a vtid or a vpid counts within a namespace. */
	if (!captured[CTF_TID] || *captured[CTF_TID]->name != 'v')
		captured[CTF_NAMESPACE] = NULL;
	plan->has_details = plan->call_prefix || captured[CTF_FLAGS];
	/* A stand-in keeps its own name, whichever thread it stands in for. */
	if (!captured[CTF_TID] && !plan->has_task && !plan->follows_cpu) {
		captured[CTF_COMM] = NULL;
		plan->model.comm = 0;
	}
}
