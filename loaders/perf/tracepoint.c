#include "loaders/perf/tracepoint.h"

#include <xxhash.h>

#include "lib/number.h"
#include "loaders/ftrace/render.h"
#include "loaders/linux/architectures.h"
#include "loaders/linux/flags.h"
#include "loaders/linux/syscall_names.h"
#include "loaders/perf/attributes.h"

static struct span text_of(const struct event_field *field, const uint8_t *raw,
			   const struct perf_row *row)
{
	return span_string(field_bytes(field, raw, row->raw_size));
}

/* Spares the catalog's lock and its sanitising. */
static uint32_t name_id(struct perf_tracepoints *tracepoints, struct span name)
{
	const uint64_t key = XXH3_64bits(name.data, name.length);
	uint64_t found = map_get(&tracepoints->names, key);

	if (!found) {
		found = 1 + catalog_add_name(tracepoints->threads->file->trace.catalog, name.data,
					     name.length);
		if (tracepoints->names.count < LIMIT_TASKS)
			map_set(&tracepoints->names, key, found);
	}
	return (uint32_t)found - 1;
}

static uint32_t label_id(struct perf_tracepoints *tracepoints)
{
	return name_id(tracepoints, span_of(tracepoints->label.data, tracepoints->label.length));
}

static void interpret_other(struct perf_tracepoints *tracepoints, const struct event_class *class,
			    const uint8_t *raw, struct perf_row *row)
{
	const int32_t tid = (int32_t)field_number(class->subject, raw);
	struct perf_thread *other = perf_thread_of(tracepoints->threads, tid, row->cpu);

	if (tid && class->subject_comm && (!other->comm || row->role == ROLE_RENAME))
		other->comm = name_id(tracepoints, text_of(class->subject_comm, raw, row));
	row->other = perf_thread_task(tracepoints->threads, other, tid, row->cpu);
	row->function = other->comm;
	if (row->role == ROLE_RENAME && !row->function)
		row->role = ROLE_NONE;
}

static const char *syscall_names_of(const struct perf_file *file)
{
	struct reader feature = perf_feature(file, FEATURE_ARCHITECTURE);
	const struct span machine = perf_read_string(&feature);

	for (size_t i = 0; linux_architectures[i].machines; i++) {
		if (linux_architecture_has(&linux_architectures[i], machine))
			return linux_architectures[i].names[file->kernel.long_size == 8];
	}
	return "";
}

static uint32_t syscall_function(struct perf_tracepoints *tracepoints, int32_t number)
{
	uint64_t found = map_get(&tracepoints->syscalls, (uint32_t)number);

	if (!found) {
		syscalls_name(syscall_names_of(tracepoints->threads->file), number,
			      &tracepoints->label);
		found = label_id(tracepoints) + 1;
		if (tracepoints->syscalls.count < UINT16_MAX)
			map_set(&tracepoints->syscalls, (uint32_t)number, found);
	}
	return (uint32_t)found - 1;
}

static void interpret_call(struct perf_tracepoints *tracepoints, const struct event_class *class,
			   const uint8_t *raw, struct perf_row *row)
{
	struct text *label = &tracepoints->label;

	label->length = 0;
	if (class->meaning == MEANING_RAW_SYSCALL) {
		const int32_t number = (int32_t)field_number(class->subject, raw);

		/* A return from a signal handler has lost its number by the time that it exits. */
		if (number >= 0 || row->kind == EVENT_ENTER)
			row->function = syscall_function(tracepoints, number);
		return;
	}
	text_string(label, class->prefix);

	const size_t start = label->length;

	if (class->meaning == MEANING_HANDLER) {
		const struct span name = text_of(class->subject, raw, row);

		text_append(label, name.data, name.length);
	} else {
		render_field_label(&tracepoints->threads->file->kernel, class->format,
				   class->subject, raw, row->raw_size, label);
		if (label->length == start)
			text_unsigned(label, field_number(class->subject, raw));
	}
	row->function = label_id(tracepoints);
}

static void interpret_marker(struct perf_tracepoints *tracepoints, const struct event_class *class,
			     const uint8_t *raw, struct perf_row *row)
{
	struct event event = { .context = row->context };
	struct atrace_marker marker;

	if (!atrace_parse(text_of(class->subject, raw, row), &marker))
		return;
	atrace_interpret(&marker, &event);
	row->kind = event.kind;
	row->role = event.role;
	row->domain = event.domain;
	row->level = event.level;
	if (event.kind == EVENT_ENTER)
		row->function = name_id(tracepoints, marker.name);
}

void perf_interpret_tracepoint(struct perf_tracepoints *tracepoints,
			       const struct event_class *class, const uint8_t *raw,
			       struct perf_row *row)
{
	if (class->format->flags)
		row->context = linux_context(field_number(class->format->flags, raw));
	/* With raw_syscalls each call is recorded twice, and those events count. */
	if (class->meaning == MEANING_GRAPH || (class->meaning == MEANING_NAMED_SYSCALL &&
						tracepoints->threads->file->has_raw_syscalls))
		return;
	row->kind = class->template.kind;
	row->role = class->template.role;
	row->domain = class->template.domain;
	row->function = class->template.function;
	switch (class->meaning) {
	case MEANING_SWITCH:
		if (class->state)
			row->state =
				linux_task_state(&class->states, field_number(class->state, raw));
		if (!row->comm && class->own_comm)
			row->comm = name_id(tracepoints, text_of(class->own_comm, raw, row));
		interpret_other(tracepoints, class, raw, row);
		break;
	case MEANING_OTHER:
		interpret_other(tracepoints, class, raw, row);
		break;
	case MEANING_MARKER:
		interpret_marker(tracepoints, class, raw, row);
		break;
	case MEANING_RAW_SYSCALL:
	case MEANING_HANDLER:
	case MEANING_VECTOR:
		interpret_call(tracepoints, class, raw, row);
		break;
	default:
		break;
	}
}

void perf_tracepoints_free(struct perf_tracepoints *tracepoints)
{
	map_free(&tracepoints->names);
	map_free(&tracepoints->syscalls);
	text_free(&tracepoints->label);
}
