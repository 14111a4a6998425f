#include "loaders/tracedat/classes.h"

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/ftrace/render.h"

#define NAME_COLUMNS 20
#define STATE_BITS 16

static const struct event_field *text_field(const struct event_format *format, const char *name)
{
	const struct event_field *field = format_field(format, name);

	return field && field->is_text ? field : NULL;
}

/* The bits of a task's state differ between kernels, so the print format is asked for each. */
static void learn_states(struct tracedat *file, struct event_class *class)
{
	const struct event_field *state = class->state;
	const uint32_t size = class->format->least_size;
	uint8_t *payload = xcalloc(size + sizeof(uint64_t), 1);
	struct text label = { 0 };

	for (uint32_t bit = 0; bit < MIN(STATE_BITS, 8 * state->size); bit++) {
		const uint32_t at =
			state->offset + (state->big_endian ? state->size - 1 - bit / 8 : bit / 8);

		label.length = 0;
		payload[at] = 1 << bit % 8;
		if (format_accepts(class->format, payload, size))
			render_field_label(&file->kernel, class->format, state, payload, size,
					   &label);
		payload[at] = 0;

		const char letter = label.length ? label.data[0] : bit < 2 ? "SD"[bit] : 'R';

		if (letter == 'X' || letter == 'Z' || letter == 'x')
			class->dead |= 1U << bit;
		else if (letter == 'D')
			class->blocked |= 1U << bit;
		else if (letter == 'I' || letter == 'N')
			class->idle |= 1U << bit;
		else if (letter != 'R' && letter != 'W')
			class->asleep |= 1U << bit;
	}
	text_free(&label);
	free(payload);
}

static void set_other(struct event_class *class, enum event_role role, const char *pid,
		      const char *comm)
{
	class->subject = format_number(class->format, pid);
	class->subject_comm = text_field(class->format, comm);
	if (class->subject) {
		class->meaning = role == ROLE_SWITCH ? MEANING_SWITCH : MEANING_OTHER;
		class->template.role = role;
	}
}

static void recognise_sched(struct tracedat *file, struct event_class *class, struct span name)
{
	if (span_is(name, "sched_switch")) {
		set_other(class, ROLE_SWITCH, "next_pid", "next_comm");
		class->own_comm = text_field(class->format, "prev_comm");
		class->state = format_number(class->format, "prev_state");
		if (class->state)
			learn_states(file, class);
	} else if (span_is(name, "sched_waking") || span_is(name, "sched_wakeup") ||
		   span_is(name, "sched_wakeup_new")) {
		set_other(class, ROLE_WAKE, "pid", "comm");
	}
}

/* Makes @class an entry or an exit, if it has the field that a @meaning other than plain needs. */
static void set_call(struct event_class *class, bool is_entry, enum domain domain,
		     enum meaning meaning, const struct event_field *subject)
{
	if (meaning != MEANING_PLAIN && !subject)
		return;
	class->meaning = meaning;
	class->subject = subject;
	class->template.kind = is_entry ? EVENT_ENTER : EVENT_EXIT;
	class->template.domain = domain;
	if (!is_entry)
		class->result = format_number(class->format, "ret");
}

static void set_function(struct tracedat *file, struct event_class *class, const char *prefix,
			 struct span name)
{
	char *whole = xasprintf("%s%.*s", prefix, (int)name.length, name.data);

	class->template.function = catalog_add_string(file->trace.catalog, whole);
	free(whole);
}

static void recognise_ftrace(struct event_class *class, struct span name)
{
	const struct event_format *format = class->format;

	if (span_is(name, "funcgraph_entry") || span_is(name, "funcgraph_exit")) {
		set_call(class, span_is(name, "funcgraph_entry"), DOMAIN_GRAPH, MEANING_GRAPH,
			 format_number(format, "func"));
		class->depth = format_number(format, "depth");
		class->called = format_number(format, "calltime");
		class->returned = format_number(format, "rettime");
	} else if (span_is(name, "print") || span_is(name, "bprint") || span_is(name, "bputs") ||
		   span_is(name, "raw_data")) {
		class->template.role = ROLE_MARKER;
	}
}

static void recognise_syscall(struct tracedat *file, struct event_class *class, struct span name)
{
	const struct event_format *format = class->format;
	const bool is_entry = span_take(&name, "sys_enter");

	if (!is_entry && !span_take(&name, "sys_exit"))
		return;
	if (!name.length) {
		set_call(class, is_entry, DOMAIN_SYSCALL, MEANING_RAW_SYSCALL,
			 format_number(format, "id"));
		return;
	}

	const struct event_field *number = format_number(format, "__syscall_nr");

	set_call(class, is_entry, DOMAIN_SYSCALL, MEANING_NAMED_SYSCALL,
		 number ? number : format_number(format, "nr"));
	if (class->subject)
		set_function(file, class, "", span_after(name, 1));
}

static bool take_suffix(struct span *name, const char *suffix)
{
	const size_t length = strlen(suffix);

	if (name->length <= length || !span_is(span_after(*name, name->length - length), suffix))
		return false;
	name->length -= length;
	return true;
}

static void recognise_interrupt(struct tracedat *file, struct event_class *class, struct span name)
{
	const struct event_format *format = class->format;
	const bool is_entry = take_suffix(&name, "_entry");

	if (!is_entry && !take_suffix(&name, "_exit"))
		return;
	if (!strcmp(format->system, "irq_vectors")) {
		set_call(class, is_entry, DOMAIN_VECTOR, MEANING_PLAIN, NULL);
		set_function(file, class, "irq:", name);
	} else if (span_is(name, "irq_handler")) {
		/* The exit does not name the handler, and takes the name of the call it closes. */
		class->prefix = "irq:";
		set_call(class, is_entry, DOMAIN_IRQ, is_entry ? MEANING_HANDLER : MEANING_PLAIN,
			 text_field(format, "name"));
	} else if (span_is(name, "softirq")) {
		class->prefix = "softirq:";
		set_call(class, is_entry, DOMAIN_SOFTIRQ, MEANING_VECTOR,
			 format_number(format, "vec"));
	} else if (span_is(name, "ipi")) {
		class->prefix = "ipi:";
		set_call(class, is_entry, DOMAIN_VECTOR, MEANING_VECTOR,
			 format_number(format, "reason"));
	}
}

static void recognise(struct tracedat *file, struct event_class *class)
{
	const struct span name = span_from(class->format->name);
	const struct span system = span_from(class->format->system);

	if (span_is(system, "sched"))
		recognise_sched(file, class, name);
	else if (span_is(system, "task") && span_is(name, "task_rename"))
		set_other(class, ROLE_RENAME, "pid", "newcomm");
	else if (span_is(system, "ftrace"))
		recognise_ftrace(class, name);
	else if (span_is(system, "syscalls") || span_is(system, "raw_syscalls"))
		recognise_syscall(file, class, name);
	else if (span_is(system, "irq") || span_is(system, "irq_vectors") || span_is(system, "ipi"))
		recognise_interrupt(file, class, name);
}

struct event_class *class_new(struct tracedat *file, uint16_t id)
{
	struct catalog *catalog = file->trace.catalog;
	const struct event_format *format = kernel_format(&file->kernel, id);
	char *raw_name = format ? xstrdup(format->name) : xasprintf("type_%u", id);
	const uint32_t name_id = catalog_add_string(catalog, raw_name);
	const struct name *name = catalog_name(catalog, name_id);
	const size_t length = MAX(name->length, NAME_COLUMNS) + strlen(": ");
	struct event_class *class = xcalloc(1, sizeof(*class) + length + COLUMN_ROOM);
	char *column = memset(class + 1, ' ', length);

	free(raw_name);
	*(char *)mempcpy(column, name->text, name->length) = ':';
	class->column = span_of(column, length);
	class->heading_length = name->length + strlen(": ");
	class->format = format;
	class->template = EVENT_BLANK;
	class->template.type = TYPE_FIRST_ID + id;
	class->template.name = name_id;
	class->pid_offset = format && format->pid ? format->pid->offset : USUAL_PID_OFFSET;
	class->usual_size = UINT32_MAX;
	if (format) {
		if (!format->located_count && class->pid_offset == USUAL_PID_OFFSET)
			class->usual_size =
				MAX(format->least_size, USUAL_PID_OFFSET + sizeof(int32_t));
		recognise(file, class);
	} else {
		tracedat_damage(file, OFFSET_NONE,
				_("events of type %u have no format, and are shown as bytes"), id);
	}
	return class;
}
