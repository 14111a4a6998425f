#include "loaders/ftrace/classes.h"

#include "lib/number.h"
#include "loaders/ftrace/render.h"
#include "loaders/linux/flags.h"

#define NAME_COLUMNS 20
#define STATE_BITS 16

/* The first of the '|'-separated @choices that @format has as text, or as a number; or NULL. */
static const struct event_field *find_field(const struct event_format *format, const char *choices,
					    bool is_text)
{
	const struct event_field *found = NULL;

	for (struct span rest = span_from(choices ? choices : ""); rest.length && !found;) {
		const struct span choice = span_take_until(&rest, '|');
		char *name = xstrndup(choice.data, choice.length);

		found = is_text ? format_field(format, name) : format_number(format, name);
		found = found && is_text && !found->is_text ? NULL : found;
		free(name);
	}
	return found;
}

/*
 * The bits of a task's state differ between kernels, so the print format is asked for each. If it
 * names none, they mean what they do in most kernels.
 */
static void learn_states(struct kernel *kernel, struct event_class *class)
{
	const struct event_field *state = class->state;
	const uint32_t size = class->format->least_size;
	uint8_t *payload = xcalloc(size + sizeof(uint64_t), 1);
	struct text label = { 0 };
	bool has_names = false;

	for (uint32_t bit = 0; bit < MIN(STATE_BITS, 8 * state->size); bit++) {
		const uint32_t at =
			state->offset + (state->big_endian ? state->size - 1 - bit / 8 : bit / 8);

		label.length = 0;
		payload[at] = 1 << bit % 8;
		if (format_accepts(class->format, payload, size))
			render_field_label(kernel, class->format, state, payload, size, &label);
		payload[at] = 0;
		has_names |= label.length > 0;
		linux_states_learn(&class->states, 1U << bit,
				   (char)(label.length ? label.data[0]
					  : bit < 2    ? "SD"[bit]
						       : 'R'));
	}
	if (!has_names)
		class->states = linux_states_of_release("", false);
	text_free(&label);
	free(payload);
}

static void learn_contexts(struct event_class *class)
{
	const struct event_field *flags = class->format->flags;

	if (!flags || flags->offset != USUAL_FLAGS_OFFSET || flags->size != 1)
		return;
	for (size_t i = 0; i < COUNT_OF(class->contexts); i++)
		class->contexts[i] = linux_context(i << 3);
}

/* Makes @class an entry or an exit, if it has the field that a @meaning other than plain needs. */
static void set_call(struct event_class *class, bool is_entry, enum linux_domain domain,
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

static void recognise_ftrace(struct event_class *class, struct span name)
{
	const struct event_format *format = class->format;
	const bool is_entry =
		span_is(name, "funcgraph_entry") || span_is(name, "fgraph_retaddr_entry");

	if (is_entry || span_is(name, "funcgraph_exit")) {
		set_call(class, is_entry, LINUX_DOMAIN_GRAPH, MEANING_GRAPH,
			 format_number(format, "func"));
		class->depth = format_number(format, "depth");
		class->called = format_number(format, "calltime");
		class->returned = format_number(format, "rettime");
	} else if (span_is(name, "print") || span_is(name, "bprint") || span_is(name, "bputs") ||
		   span_is(name, "raw_data")) {
		class->template.role = ROLE_MARKER;
		if (span_is(name, "print") && (class->subject = find_field(format, "buf", true)))
			class->meaning = MEANING_MARKER;
	}
}

static void recognise_call(struct catalog *catalog, struct event_class *class,
			   const struct linux_meaning *known)
{
	static const enum meaning meanings[] = { [LINUX_NAMED_BY_STRING] = MEANING_HANDLER,
						 [LINUX_NAMED_BY_LABEL] = MEANING_VECTOR,
						 [LINUX_NAMED_BY_SYSCALL] = MEANING_RAW_SYSCALL };
	const bool is_named = known->naming == LINUX_NAMED_BY_EVENT;

	class->prefix = known->prefix;
	set_call(class, known->kind == EVENT_ENTER, known->domain,
		 is_named && known->subject ? MEANING_NAMED_SYSCALL : meanings[known->naming],
		 find_field(class->format, known->subject, known->naming == LINUX_NAMED_BY_STRING));
	if (!is_named || !class->template.kind)
		return;

	char *name = xasprintf("%s%.*s", known->prefix, (int)known->function.length,
			       known->function.data);

	class->template.function = catalog_add_string(catalog, name);
	free(name);
}

static void recognise(struct kernel *kernel, struct catalog *catalog, struct event_class *class)
{
	const struct event_format *format = class->format;
	struct linux_meaning known;

	if (!strcmp(format->system, "ftrace"))
		recognise_ftrace(class, span_from(format->name));
	if (!linux_event_meaning(span_from(format->system), span_from(format->name), &known))
		return;
	if (known.kind != EVENT_INSTANT) {
		recognise_call(catalog, class, &known);
	} else if ((class->subject = find_field(format, known.subject, false))) {
		class->meaning = known.role == ROLE_SWITCH ? MEANING_SWITCH : MEANING_OTHER;
		class->template.role = known.role;
		class->subject_comm = find_field(format, known.subject_comm, true);
		class->own_comm = find_field(format, known.own_comm, true);
		if ((class->state = find_field(format, known.state, false)))
			learn_states(kernel, class);
	}
}

struct event_class *class_new(struct kernel *kernel, struct catalog *catalog, uint16_t id)
{
	const struct event_format *format = kernel_format(kernel, id);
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
	class->template.name = name_id;
	class->pid_offset = format && format->pid ? format->pid->offset : USUAL_PID_OFFSET;
	class->usual_size = UINT32_MAX;
	if (format) {
		if (!format->located_count && class->pid_offset == USUAL_PID_OFFSET)
			class->usual_size =
				MAX(format->least_size, USUAL_PID_OFFSET + sizeof(int32_t));
		learn_contexts(class);
		recognise(kernel, catalog, class);
	}
	return class;
}
