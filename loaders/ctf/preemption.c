/* Whether interrupts and pre-emption were off: from perf's common fields, or LTTng's context. */
#include "loaders/ctf/trace.h"
#include "loaders/linux/flags.h"

struct flag_reader {
	struct field_sink sink;
	int64_t flags, count, interruptible; /* negative if not known */
	bool has_context;		     /* `interruptible` is one, and is still to come */
};

static void take_flag(struct field_sink *sink, const struct value *value)
{
	struct flag_reader *reader = CONTAINER_OF(sink, struct flag_reader, sink);

	if (!value->name || (value->kind != VALUE_SIGNED && value->kind != VALUE_UNSIGNED))
		return;
	if (!strcmp(value->name, "common_flags")) {
		reader->flags = (int64_t)value->integer;
	} else if (!strcmp(value->name, "common_preempt_count")) {
		reader->count = (int64_t)value->integer;
	} else if (reader->has_context && (!strcmp(value->name, "interruptible") ||
					   !strcmp(value->name, "context_interruptible"))) {
		reader->interruptible = (int64_t)value->integer;
		reader->has_context = false;
	}
}

static void close_nothing(struct field_sink *sink)
{
	(void)sink;
}

bool ctf_preemption(struct trace *trace, const struct event *event, struct preemption *out)
{
	const struct ctf_plan *const plan =
		event->kind == EVENT_LOST ? NULL : ctf_plan_of(ctf_trace_of(trace), event);
	struct flag_reader reader = {
		{ take_flag, close_nothing },
		-1,
		-1,
		-1,
		plan && ctf_member_named(plan->layout.scopes[CTF_COMMON_CONTEXT], "interruptible"),
	};

	if (!reader.has_context && !(plan && plan->places[CTF_FLAGS].is_present))
		return false;
	ctf_fields(trace, event, &reader.sink);
	if (reader.flags >= 0)
		*out = linux_preemption((uint64_t)reader.flags, (uint64_t)reader.count);
	else
		*out = (struct preemption){ .irqs_off = !reader.interruptible };
	out->lacks_count = reader.count < 0;
	return reader.flags >= 0 || reader.interruptible >= 0;
}
