#include "loaders/ftrace_text/forms.h"

/* This bounds the search, which tries every length of each string. */
#define LONGEST_STRING 48

#define TASKS "{d:prev_pid}:{d:prev_prio}:{w:prev_state} "
#define NEXT_TASK " [{d:next_cpu}] {d:next_pid}:{d:next_prio}:{w:next_state} {s:next_comm}"
#define WOKEN "{s:comm}:{d:pid} [{d:prio}]"
#define REQUEST "{v:dev} {w:rwbs} "
#define SECTORS "{d:sector} + {d:nr_sector} "

/* A name stands for all that start with it. In a form, a space stands for one or more. */
static const struct {
	const char *name, *form;
} forms[] = {
	/* trace-cmd's plugins */
	{ "sched_switch", "{s:prev_comm}:{d:prev_pid} [{d:prev_prio}] {w:prev_state} ==> "
			  "{s:next_comm}:{d:next_pid} [{d:next_prio}]" },
	{ "sched_wakeup", WOKEN " CPU:{d:target_cpu}" },
	{ "sched_wakeup", WOKEN " success={d:success} CPU:{d:target_cpu}" },
	{ "sched_wakeup", WOKEN "<CANT FIND FIELD success> CPU:{d:target_cpu}" },
	/* The wakeup tracers */
	{ "wakeup", TASKS "+" NEXT_TASK },
	{ "context_switch", TASKS "==>" NEXT_TASK },

	{ "sys_exit", "NR {d:id} = {d:ret}" },
	{ "workqueue_execute_", "work struct {x:work}: function {s:function}" },
	{ "workqueue_activate_work", "work struct {x:work}" },
	{ "workqueue_execute_end", "work struct {x:work}" },
	{ "ipi_e", "({s:reason})" },
	{ "block_rq_complete", REQUEST "({s:cmd}) " SECTORS "[{d:error}]" },
	{ "block_rq_complete", REQUEST "({s:cmd}) " SECTORS "{w:ioprio} [{d:error}]" },
	{ "block_rq_", REQUEST "{d:bytes} ({s:cmd}) " SECTORS "[{s:comm}]" },
	{ "block_rq_", REQUEST "{d:bytes} ({s:cmd}) " SECTORS "{w:ioprio} [{s:comm}]" },
	{ "block_bio_complete", REQUEST SECTORS "[{d:error}]" },
	{ "block_", REQUEST SECTORS "[{s:comm}]" },
	{ "clock_", "{w:name} state={d:state} cpu_id={d:cpu_id}" },
};

/* How many bytes at the start of @text are a value of @type, which is not 's'. */
static size_t measure(char type, struct span text)
{
	struct span rest = text;
	uint64_t number;

	if (type == 'w') {
		while (rest.length && *rest.data != ' ')
			rest = span_after(rest, 1);
	} else if (type == 'x') {
		span_take(&rest, "0x");
		if (!span_take_number(&rest, 16, &number))
			return 0;
	} else {
		scan_byte(&rest, '-');
		if (!span_take_number(&rest, 10, &number) ||
		    (type == 'v' && !(scan_byte(&rest, ',') && scan_digits(&rest, &number))))
			return 0;
	}
	return text.length - rest.length;
}

/* A string is as long as it can be, since a task's name may hold what ought to follow it. */
static bool match_from(const char *form, struct span text, struct ftrace_form_match *match,
		       size_t count)
{
	for (; *form && *form != '{'; form++) {
		if (*form == ' ' ? !scan_spaces(&text) : !scan_byte(&text, *form))
			return false;
	}
	if (!*form) {
		match->count = count;
		return !span_trim(text).length;
	}

	const char *const after = strchr(form, '}') + 1;
	struct ftrace_form_field *field = &match->fields[count];

	field->type = form[1];
	field->name = span_between(form + strlen("{s:"), after - 1);
	if (field->type != 's') {
		scan_spaces(&text);
		field->text = span_of(text.data, measure(field->type, text));
		return field->text.length &&
		       match_from(after, span_after(text, field->text.length), match, count + 1);
	}
	for (size_t length = *after ? MIN(text.length, LONGEST_STRING) : text.length;; length--) {
		field->text = span_of(text.data, length);
		if ((length < text.length ? text.data[length] : '\0') == *after &&
		    match_from(after, span_after(text, length), match, count + 1))
			return true;
		if (!length)
			return false;
	}
}

bool ftrace_form_match(struct span name, struct span detail, struct ftrace_form_match *match)
{
	for (size_t i = 0; name.length && i < COUNT_OF(forms); i++) {
		if (*name.data == *forms[i].name && span_starts(name, forms[i].name) &&
		    match_from(forms[i].form, detail, match, 0))
			return true;
	}
	return false;
}

struct span ftrace_form_value(const struct ftrace_form_match *match, const char *name)
{
	for (size_t i = 0; i < match->count; i++) {
		if (span_is(match->fields[i].name, name))
			return match->fields[i].text;
	}
	return (struct span){ 0 };
}
