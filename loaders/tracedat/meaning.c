#include "loaders/tracedat/meaning.h"

#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/ftrace/render.h"
#include "loaders/tracedat/chunks.h"
#include "loaders/tracedat/syscalls.h"

/* An entry of the cache of tasks is the key, whether the command lines name it, and its id + 1. */
#define TASK_KEY_SHIFT 30
#define TASK_IS_NAMED (UINT64_C(1) << 29)
#define IDLE_KEY (UINT64_C(1) << 32)

#define BUFFERS_SAMPLED 63
#define SAMPLE_BYTES 65536
#define SHORT_NAME_BYTES 128
#define PREFETCH_BYTES 512

void meanings_free(struct meanings *meanings)
{
	for (size_t id = 0; meanings && meanings->class_count; id++) {
		meanings->class_count -= meanings->classes[id] != NULL;
		free(meanings->classes[id]);
	}
	free(meanings);
}

const struct event_class *meanings_add_class(struct tracedat *file, uint16_t id)
{
	struct event_class *class = class_new(&file->kernel, file->trace.catalog, id);
	struct event_class *earlier = NULL;

	class->template.type = TYPE_FIRST_ID + id;
	if (!class->format)
		tracedat_damage(file, OFFSET_NONE,
				_("events of type %u have no format, and are shown as bytes"), id);
	if (atomic_compare_exchange_strong(&file->meanings->classes[id], &earlier, class)) {
		file->meanings->class_count++;
		return class;
	}
	free(class);
	return earlier;
}

static uint32_t name_id(struct tracedat *file, struct span text)
{
	_Atomic uint32_t *slot =
		&file->meanings->names[XXH3_64bits(text.data, text.length) % NAME_SLOTS];
	uint32_t id = atomic_load_explicit(slot, memory_order_acquire);
	const struct name *name = catalog_name(file->trace.catalog, id);

	if (name->length != text.length || memcmp(name->text, text.data, text.length) != 0) {
		id = catalog_add_name(file->trace.catalog, text.data, text.length);
		atomic_store_explicit(slot, id, memory_order_release);
	}
	return id;
}

static NOINLINE uint64_t add_task(struct tracedat *file, int32_t pid, uint16_t cpu)
{
	struct catalog *catalog = file->trace.catalog;
	const struct saved_command *command = command_of(file, pid);
	const struct task_key key = { .number = pid ? pid : cpu,
				      .kind = pid ? TASK_THREAD : TASK_IDLE,
				      .machine = file->trace.machine };
	uint32_t comm = 0;

	if (!pid)
		comm = catalog_add_string(catalog, "<idle>");
	else if (command)
		comm = catalog_add_name(catalog, command->name.data, command->name.length);
	return (comm ? TASK_IS_NAMED : 0) | (catalog_add_task(catalog, key, comm) + 1);
}

static inline uint64_t find_task(struct tracedat *file, int32_t pid, uint16_t cpu)
{
	const uint64_t key = pid ? (uint32_t)pid : IDLE_KEY | (TASK_SLOTS - 1U - cpu);
	_Atomic uint64_t *slot = &file->meanings->tasks[key % TASK_SLOTS];
	uint64_t entry = atomic_load_explicit(slot, memory_order_acquire);

	if (UNLIKELY(entry >> TASK_KEY_SHIFT != key)) {
		entry = key << TASK_KEY_SHIFT | add_task(file, pid, cpu);
		atomic_store_explicit(slot, entry, memory_order_release);
	}
	return entry;
}

static inline uint32_t task_id(uint64_t entry)
{
	return (uint32_t)(entry & (TASK_IS_NAMED - 1)) - 1;
}

/* The name in @field, unless the command lines have one for the task. */
static uint32_t learn_comm(struct tracedat *file, uint64_t entry, const struct event_field *field,
			   const struct event *event)
{
	if (entry & TASK_IS_NAMED || !field)
		return 0;
	return name_id(file, span_string(field_bytes(field, event->payload, event->size)));
}

static void interpret_other(struct tracedat *file, const struct event_class *class,
			    struct event *event)
{
	const uint64_t other =
		find_task(file, (int32_t)field_number(class->subject, event->payload), event->cpu);

	event->other = task_id(other);
	event->other_comm = learn_comm(file, other, class->subject_comm, event);
	if (event->role == ROLE_RENAME && !event->other_comm)
		event->role = ROLE_NONE;
}

static NOINLINE void interpret_graph(struct tracedat *file, const struct event_class *class,
				     struct event *event)
{
	const uint64_t address = field_number(class->subject, event->payload);
	const struct kernel_symbol *symbol =
		symbol_table_find(kernel_symbols(&file->kernel), address);
	const uint64_t depth =
		class->depth ? field_number(class->depth, event->payload) : LEVEL_NONE;
	char digits[NUMBER_ROOM] = "0x";

	event->function =
		name_id(file, symbol ? symbol->name
				     : span_of(digits, put_hex(digits + 2, address) - digits));
	event->level = (uint16_t)MIN(depth, LEVEL_NONE);
	/* These two are nanoseconds whatever the trace's clock is. */
	if (event->kind == EVENT_EXIT && class->called && class->returned &&
	    file->trace.clock == CLOCK_KIND_NANOSECONDS) {
		const int64_t duration = (int64_t)(field_number(class->returned, event->payload) -
						   field_number(class->called, event->payload));

		event->duration = MAX(duration, DURATION_UNKNOWN);
	}
}

/* A call that a marker has ended must not count a second time, by the duration in its exit. */
static ALWAYS_INLINE void follow_graph(struct interpreter *interpreter, struct event *event,
				       uint32_t pid)
{
	if (interpreter->graph_pid != pid)
		interpreter->graph_cut = 0;
	if (UNLIKELY(event->level < interpreter->graph_cut)) {
		event->duration = DURATION_UNKNOWN;
		interpreter->graph_cut = event->level;
	}
	interpreter->graph_depth = (uint16_t)(event->level + (event->kind == EVENT_ENTER));
	interpreter->graph_pid = event->kind == EVENT_ENTER || event->level ? pid : 0;
}

static NOINLINE void interpret_marker(struct interpreter *interpreter,
				      const struct event_class *class, struct event *event,
				      uint32_t pid)
{
	struct atrace_marker marker;

	if (!class_marker(class, event, &marker))
		return;
	atrace_interpret(&marker, event);
	if (event->kind == EVENT_ENTER)
		event->function = name_id(interpreter->file, marker.name);
	if (event_bounds_call(event) && interpreter->graph_pid == pid)
		interpreter->graph_cut = interpreter->graph_depth;
}

static NOINLINE uint32_t name_syscall(struct tracedat *file, int64_t number)
{
	struct meanings *meanings = file->meanings;
	struct text name = { 0 };

	if (!meanings->syscall_names)
		meanings->syscall_names = syscalls_of(file);
	syscalls_name(meanings->syscall_names, number, &name);

	const uint32_t id = catalog_add_name(file->trace.catalog, name.data, name.length);

	text_free(&name);
	if ((uint64_t)number < SYSCALL_SLOTS)
		meanings->syscalls[number] = id;
	return id;
}

static ALWAYS_INLINE uint32_t syscall_function(struct tracedat *file, int64_t number)
{
	const uint32_t id = (uint64_t)number < SYSCALL_SLOTS ? file->meanings->syscalls[number] : 0;

	return LIKELY(id) ? id : name_syscall(file, number);
}

static bool starts_with_raw_syscalls(struct tracedat *file, const struct stream *stream)
{
	const uint32_t page_size = stream_buffer(file, stream)->page_size;
	struct ring_page page;
	struct ring_record record;
	bool found = false;

	if (stream_buffer(file, stream)->is_text || chunk_is_end(file, stream, stream->start))
		return false;

	struct block *block = chunk_read(file, stream, stream->start, SAMPLE_BYTES).block;

	for (size_t at = 0; block && at < block->size && !found; at += page_size) {
		if (!ring_page_open(&page, &file->kernel, block->data + at, block->size - at,
				    page_size))
			continue;
		while (!found && ring_page_next(&page, &record) == RING_EVENT)
			found = class_of(file, kernel_event_id(&file->kernel, record.payload))
					->meaning == MEANING_RAW_SYSCALL;
	}
	block_unref(block);
	return found;
}

/* The file does not say which events were enabled, so the start of each stream is sampled. */
static bool raw_syscalls_are_elsewhere(struct tracedat *file, uint32_t buffer)
{
	const uint64_t known = UINT64_C(1) << BUFFERS_SAMPLED;
	uint64_t buffers = file->meanings->raw_syscall_buffers;

	if (!buffers) {
		buffers = known;
		for (size_t i = 0; i < file->streams.count; i++) {
			const struct stream *stream = &file->streams.items[i];

			if (stream->buffer < BUFFERS_SAMPLED &&
			    starts_with_raw_syscalls(file, stream))
				buffers |= UINT64_C(1) << stream->buffer;
		}
		file->meanings->raw_syscall_buffers = buffers;
	}
	return buffers != known && (buffer >= BUFFERS_SAMPLED || !(buffers >> buffer & 1));
}

/*
 * With both kinds of events enabled each call is recorded twice in a row, and the first counts.
 * Where function_graph traces the kernel function that emits the event, the call cannot nest, since
 * that function returns first; the graph then has a call of its own for it.
 */
static ALWAYS_INLINE void interpret_syscall(struct interpreter *interpreter,
					    const struct event_class *class, struct event *event,
					    int32_t pid)
{
	struct tracedat *file = interpreter->file;
	const int32_t number = (int32_t)field_number(class->subject, event->payload);
	const bool is_raw = class->meaning == MEANING_RAW_SYSCALL;
	const uint64_t edge =
		(uint64_t)(uint32_t)pid << 32 | (uint32_t)number << 3 | event->kind << 1 | is_raw;

	if (interpreter->last_syscall == (edge ^ 1) || interpreter->graph_pid == (uint32_t)pid ||
	    (!is_raw && file->buffers.count > 1 &&
	     raw_syscalls_are_elsewhere(file, interpreter->stream->buffer))) {
		interpreter->last_syscall = 0;
		event->kind = EVENT_INSTANT;
		event->function = 0;
		return;
	}
	interpreter->last_syscall = edge;
	/* A return from a signal handler has lost its number by the time that it exits. */
	if (is_raw && (number >= 0 || event->kind == EVENT_ENTER))
		event->function = syscall_function(file, number);
}

static NOINLINE uint32_t prefixed_name(struct tracedat *file, const char *prefix, struct span name)
{
	char whole[SHORT_NAME_BYTES];
	const size_t start = strlen(prefix), length = MIN(name.length, sizeof(whole) - start);

	memcpy(mempcpy(whole, prefix, start), name.data, length);
	return name_id(file, span_of(whole, start + length));
}

/* Stores the id in @slot too, unless that is NULL. */
static NOINLINE uint32_t name_vector(struct tracedat *file, const struct event_class *class,
				     const struct event *event, _Atomic uint32_t *slot)
{
	struct text label = { 0 };

	render_field_label(&file->kernel, class->format, class->subject, event->payload,
			   event->size, &label);
	if (!label.length)
		text_unsigned(&label, field_number(class->subject, event->payload));

	const uint32_t id = prefixed_name(file, class->prefix, span_of(label.data, label.length));

	text_free(&label);
	if (slot)
		*slot = id;
	return id;
}

static ALWAYS_INLINE uint32_t vector_function(struct tracedat *file,
					      const struct event_class *class,
					      const struct event *event)
{
	const uint64_t number = field_number(class->subject, event->payload);

	if (class->template.domain != LINUX_DOMAIN_SOFTIRQ || number >= SOFTIRQ_SLOTS)
		return name_vector(file, class, event, NULL);

	_Atomic uint32_t *slot =
		&file->meanings->softirqs[class->template.kind == EVENT_EXIT][number];
	const uint32_t id = *slot;

	return LIKELY(id) ? id : name_vector(file, class, event, slot);
}

static ALWAYS_INLINE void interpret(struct interpreter *interpreter,
				    const struct event_class *class, struct event *event,
				    int32_t pid, uint64_t task)
{
	struct tracedat *file = interpreter->file;

	switch (class->meaning) {
	case MEANING_SWITCH:
		if (class->state)
			event->state = linux_task_state(&class->states,
							field_number(class->state, event->payload));
		event->comm = learn_comm(file, task, class->own_comm, event);
		interpret_other(file, class, event);
		break;
	case MEANING_OTHER:
		interpret_other(file, class, event);
		break;
	case MEANING_GRAPH:
		interpret_graph(file, class, event);
		follow_graph(interpreter, event, (uint32_t)pid);
		break;
	case MEANING_MARKER:
		interpret_marker(interpreter, class, event, (uint32_t)pid);
		break;
	case MEANING_HANDLER:
		event->function = prefixed_name(
			file, class->prefix,
			span_string(field_bytes(class->subject, event->payload, event->size)));
		break;
	case MEANING_VECTOR:
		event->function = vector_function(file, class, event);
		break;
	default:
		interpret_syscall(interpreter, class, event, pid);
	}
}

/* Whether an event of @class can change what a later one means. */
static ALWAYS_INLINE bool leaves_traces(const struct event_class *class)
{
	return class->meaning >= MEANING_GRAPH && class->meaning <= MEANING_NAMED_SYSCALL;
}

/* Inlined for each byte order, with a @page that can live in registers. */
static ALWAYS_INLINE void interpret_records(struct interpreter *interpreter, struct ring_page *page,
					    struct batch *batch, const struct wanted_names *wanted,
					    struct page_stop *stop, bool big_endian)
{
	struct tracedat *file = interpreter->file;
	struct event_class *_Atomic *const classes = file->meanings->classes;
	const uint64_t stream = (uint64_t)(interpreter->stream - file->streams.items);
	const uint16_t cpu = interpreter->stream->cpu;
	struct event *event = batch->events + batch->count, *end = batch->events + batch->capacity;
	struct ring_record record;
	int64_t known_pid = INT64_MAX;
	uint64_t task = 0;
	uint32_t id = 0;

	for (page->big_endian = big_endian; event < end;) {
		const enum ring_step step = ring_page_next(page, &record);

		if (UNLIKELY(step != RING_EVENT)) {
			stop->step = step;
			break;
		}

		const uint16_t type = load_u16(record.payload, big_endian);
		const struct event_class *class =
			atomic_load_explicit(&classes[type], memory_order_acquire);
		int32_t pid = (int32_t)load_u32(record.payload + USUAL_PID_OFFSET, big_endian);

		if (UNLIKELY(!class || record.size < class->usual_size)) {
			class = class_of(file, type);
			if (class->format &&
			    !format_accepts(class->format, record.payload, record.size)) {
				*stop = (struct page_stop){ RING_EVENT, record };
				break;
			}
			pid = class_pid(class, record.payload, record.size, big_endian);
		}
		__builtin_prefetch(record.payload + PREFETCH_BYTES);
		if (wanted && !name_is_wanted(wanted, class->template.name) &&
		    !leaves_traces(class)) {
			end--;
			continue;
		}
		if (UNLIKELY(pid != known_pid)) {
			known_pid = pid;
			task = find_task(file, pid, cpu);
			id = task_id(task);
		}
		batch_prefetch(event);
		*event = class->template;
		event->time = (int64_t)page->time;
		event->payload = record.payload;
		event->extra = stream;
		event->size = record.size;
		event->task = id;
		event->cpu = cpu;
		event->state = STATE_UNKNOWN;
		event->context = class->contexts[record.payload[USUAL_FLAGS_OFFSET] >> 3 & 0xf];
		if (class->meaning != MEANING_PLAIN)
			interpret(interpreter, class, event, pid, task);
		event++;
	}
	batch->count = (uint32_t)(event - batch->events);
	batch->capacity = (uint32_t)(end - batch->events);
}

void interpret_page(struct interpreter *interpreter, struct ring_page *page, struct batch *batch,
		    struct page_stop *stop)
{
	const struct clock *clock = &interpreter->file->clock;
	struct event *const events = batch->events;
	const uint32_t first = batch->count;
	struct ring_page local = *page;

	if (local.big_endian)
		interpret_records(interpreter, &local, batch, batch->wanted, stop, true);
	else if (batch->wanted)
		interpret_records(interpreter, &local, batch, batch->wanted, stop, false);
	else
		interpret_records(interpreter, &local, batch, NULL, stop, false);
	*page = local;
	for (uint32_t i = first; clock_needs_correction(clock) && i < batch->count; i++)
		events[i].time =
			clock_correct(clock, interpreter->stream->cpu, (uint64_t)events[i].time);
}
