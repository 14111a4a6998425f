#include "tests/unit/support/synthetic.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/unit/support/random.h"

#define MOST_CPUS 8
#define MOST_TASKS 320
#define MOST_DEPTH 32

enum domain {
	DOMAIN_LEVELS,	  /* both ends have a level and a function */
	DOMAIN_NESTING,	  /* neither has a level */
	DOMAIN_DURATIONS, /* an exit has a level and a duration, and often no function */
	DOMAIN_WAITS,
};

struct synthetic {
	struct trace trace;
	ARRAY(struct event) streams[MOST_TASKS];
};

struct thread {
	uint32_t id, height;
	struct event entries[MOST_DEPTH];
	bool waiting;
};

struct machine {
	struct synthetic *out;
	const struct recipe *recipe;
	struct random random;
	struct thread threads[MOST_TASKS + MOST_CPUS]; /* the idle ones last */
	struct thread *running[MOST_CPUS];
	int64_t now;
	uint64_t number;
};

static uint32_t pick(struct machine *machine, uint32_t limit)
{
	return (uint32_t)random_below(&machine->random, limit);
}

static uint32_t name_of(struct machine *machine, const char *prefix, uint32_t number)
{
	char name[32];

	snprintf(name, sizeof(name), "%s%" PRIu32, prefix, number);
	return catalog_add_string(machine->out->trace.catalog, name);
}

static void enter(struct machine *machine, struct thread *thread, struct event *event)
{
	event->kind = EVENT_ENTER;
	event->name = event->function =
		name_of(machine, "f", pick(machine, machine->recipe->functions));
	event->domain = machine->recipe->api ? DOMAIN_NESTING
			: pick(machine, 3)   ? DOMAIN_LEVELS
					     : (uint8_t)pick(machine, DOMAIN_WAITS);
	for (uint32_t i = 0; i < thread->height; i++)
		event->level += thread->entries[i].domain == event->domain;
	if (event->domain == DOMAIN_NESTING)
		event->level = LEVEL_NONE;
	thread->entries[thread->height++] = *event;
}

static void leave(struct machine *machine, struct thread *thread, struct event *event)
{
	const struct event *entry = &thread->entries[--thread->height];

	event->kind = EVENT_EXIT;
	event->name = event->function = entry->function;
	event->domain = entry->domain;
	event->level = entry->level;
	if (entry->domain == DOMAIN_DURATIONS)
		event->duration = MAX(event->time - entry->time - pick(machine, 3), 0);
	if (machine->recipe->api || (entry->domain == DOMAIN_DURATIONS && pick(machine, 2))) {
		event->name = name_of(machine, "return", 0);
		event->function = 0;
	}
}

static void enter_or_leave(struct machine *machine, struct thread *thread, struct event *event)
{
	if (pick(machine, machine->recipe->depth * 2) >= thread->height * 2 &&
	    thread->height < MOST_DEPTH)
		enter(machine, thread, event);
	else
		leave(machine, thread, event);
}

static void call_api(struct machine *machine, struct thread *thread, struct event *event)
{
	static const uint8_t roles[] = { ROLE_FRAME_END, ROLE_DRAW, ROLE_DRAW };
	const uint32_t what = pick(machine, 30);

	event->flags = EVENT_WHOLE_CALL;
	event->name = name_of(machine, "api", what % 6);
	if (what < COUNT_OF(roles))
		event->role = roles[what];
	else if (what < 8)
		event->flags |= EVENT_ROUTINE;
	else if (what < 16)
		enter_or_leave(machine, thread, event);
	/* Some numbers are missing, and some come late. */
	machine->number += 2 + 2 * !pick(machine, 20);
	event->extra = machine->number - (machine->number > 9 && !pick(machine, 20) ? 9 : 0);
	event->time = 0;
}

static void wait_or_resume(struct machine *machine, struct thread *thread, struct event *event)
{
	thread->waiting = !thread->waiting;
	event->kind = thread->waiting ? EVENT_ENTER : EVENT_EXIT;
	event->role = thread->waiting ? ROLE_SWITCH_OUT : ROLE_SWITCH_IN;
	event->state = pick(machine, 2) ? STATE_SLEEPING : STATE_RUNNING;
	event->name = name_of(machine, "sched", thread->waiting);
	event->function = name_of(machine, "wait", 0);
	event->flags = EVENT_WAIT;
	event->domain = DOMAIN_WAITS;
	event->cpu = (uint16_t)pick(machine, machine->recipe->cpus);
}

static void switch_tasks(struct machine *machine, struct event *event)
{
	struct thread *next = &machine->threads[pick(machine, machine->recipe->tasks)];

	for (uint32_t cpu = 0; cpu < machine->recipe->cpus; cpu++) {
		if (machine->running[cpu] == next)
			next = &machine->threads[MOST_TASKS + event->cpu];
	}
	machine->running[event->cpu] = next;
	event->role = ROLE_SWITCH;
	event->state = (uint8_t)(STATE_RUNNING + pick(machine, STATE_DEAD));
	event->other = next->id;
}

static void act(struct machine *machine, struct thread *thread, struct event *event)
{
	const struct recipe *recipe = machine->recipe;
	const uint32_t what = recipe->calls_only ? 999 : pick(machine, 1000);

	event->name = name_of(machine, "event", what % 3);
	if (recipe->by_thread && (thread->waiting || what < 80)) {
		wait_or_resume(machine, thread, event);
	} else if (what < 80) {
		switch_tasks(machine, event);
	} else if (what < 150 && !recipe->by_thread) {
		event->role = what < 140 ? ROLE_WAKE : ROLE_RENAME;
		event->other = machine->threads[pick(machine, recipe->tasks)].id;
		event->other_comm = what < 130 ? 0 : name_of(machine, "comm", what % 4);
	} else if (what < 300) {
		event->comm = what < 290 ? 0 : name_of(machine, "comm", what % 4);
	} else if (what < 303 && recipe->loss) {
		event->kind = EVENT_LOST;
		event->amount = pick(machine, 50);
	} else {
		enter_or_leave(machine, thread, event);
	}
}

static void step(struct machine *machine)
{
	const struct recipe *recipe = machine->recipe;
	const bool by_cpu = !recipe->by_thread && !recipe->api;
	const uint32_t stream = pick(machine, by_cpu ? recipe->cpus : recipe->tasks);
	struct thread *thread = by_cpu ? machine->running[stream] : &machine->threads[stream];

	for (uint32_t burst = 1 + pick(machine, 6); burst--;) {
		struct event event = EVENT_BLANK;

		machine->now += pick(machine, 4) ? pick(machine, 1U << pick(machine, 12)) : 0;
		event.time = machine->now;
		if (random_chance(&machine->random, recipe->backwards))
			event.time -= pick(machine, 5000);
		event.task = by_cpu && !pick(machine, 8) ? TASK_OF_CPU : thread->id;
		event.cpu = by_cpu ? (uint16_t)stream : CPU_NONE;
		event.type = pick(machine, 10);
		(recipe->api ? call_api : act)(machine, thread, &event);
		if (!random_chance(&machine->random, recipe->loss))
			*ARRAY_ADD(&machine->out->streams[recipe->api ? 0 : stream]) = event;
		thread = by_cpu ? machine->running[stream] : thread;
	}
}

static void simulate(struct synthetic *out, const struct recipe *recipe, uint64_t seed)
{
	struct machine *machine = xmalloc(sizeof(*machine));

	*machine = (struct machine){ out, recipe, { seed }, .now = 1000000 };
	for (uint32_t i = 0; i < COUNT_OF(machine->threads); i++) {
		const struct task_key key =
			i < MOST_TASKS
				? (struct task_key){ .number = 200 - i, .kind = TASK_THREAD }
				: (struct task_key){ .number = i - MOST_TASKS, .kind = TASK_IDLE };

		machine->threads[i].id =
			catalog_add_task(out->trace.catalog, key, name_of(machine, "task", i));
	}
	for (uint32_t cpu = 0; cpu < MOST_CPUS; cpu++)
		machine->running[cpu] = &machine->threads[MOST_TASKS + cpu];
	while (out->trace.stream_bytes < recipe->events) {
		step(machine);
		out->trace.stream_bytes = 0;
		for (uint32_t i = 0; i < MOST_TASKS; i++)
			out->trace.stream_bytes += out->streams[i].count;
	}
	free(machine);
}

struct synthetic_cursor {
	struct stream_cursor cursor; /* its progress is the next event's place */
	const struct event *events;
	uint64_t count;
};

static struct stream_cursor *open_cursor(struct trace *trace, uint32_t stream, size_t read_size)
{
	const struct synthetic *synthetic = CONTAINER_OF(trace, struct synthetic, trace);
	struct synthetic_cursor *cursor = xmalloc(sizeof(*cursor));

	(void)read_size;
	*cursor = (struct synthetic_cursor){ { .trace = trace },
					     synthetic->streams[stream].items,
					     synthetic->streams[stream].count };
	return &cursor->cursor;
}

static void close_cursor(struct stream_cursor *cursor)
{
	free(cursor);
}

/* Batches are often short, and payloads live only as long as their block. */
static void read_batch(struct stream_cursor *base, struct batch *batch)
{
	const struct synthetic_cursor *cursor = CONTAINER_OF(base, struct synthetic_cursor, cursor);
	const uint32_t count = MIN(batch->capacity, 1 + base->progress % 97);
	struct block *block = block_new(count);

	for (; batch->count < count && base->progress < cursor->count; batch->count++) {
		struct event *event = &batch->events[batch->count];

		*event = cursor->events[base->progress++];
		block->data[batch->count] = (uint8_t)event->type;
		event->payload = &block->data[batch->count];
		event->size = 1;
	}
	block_list_add(batch->blocks, block);
	block_unref(block);
}

static void save(const struct stream_cursor *cursor, struct text *out)
{
	text_varint(out, cursor->progress);
}

static void restore(struct stream_cursor *cursor, struct reader *saved)
{
	cursor->progress = reader_varint(saved);
}

static void write_text(struct trace *trace, const struct event *event, struct text *out)
{
	text_printf(out, event->kind == EVENT_EXIT ? "%s() = %d" : "%s(%d)",
		    catalog_name(trace->catalog, event->name)->text, *event->payload);
}

static void close_trace(struct trace *trace)
{
	struct synthetic *synthetic = CONTAINER_OF(trace, struct synthetic, trace);

	for (uint32_t i = 0; i < MOST_TASKS; i++)
		free(synthetic->streams[i].items);
}

static const struct loader synthetic_loader = {
	.name = "synthetic",
	.close = close_trace,
	.cursor_open = open_cursor,
	.cursor_close = close_cursor,
	.read = read_batch,
	.save = save,
	.restore = restore,
	.text = write_text,
};

struct trace_set *synthetic_open(const struct recipe *recipe, uint64_t seed)
{
	struct trace_set *set = xcalloc(1, sizeof(*set));
	struct synthetic *synthetic = xcalloc(1, sizeof(*synthetic));

	*set = (struct trace_set){
		.catalog = catalog_new(),
		.members = { { .trace = &synthetic->trace } },
		.count = 1,
		.stream_count = MOST_TASKS, /* some stay empty */
		.clock = recipe->api ? CLOCK_KIND_NONE : CLOCK_KIND_NANOSECONDS,
		.numbered = recipe->api,
		.has_frames = recipe->api,
	};
	synthetic->trace = (struct trace){
		.loader = &synthetic_loader,
		.catalog = set->catalog,
		.path = xasprintf("%s %" PRIu64, recipe->name, seed),
		.stream_count = set->stream_count,
		.has_untracked_text = true,
		.shortest_wait = 100,
	};
	simulate(synthetic, recipe, seed);
	set->stream_bytes = synthetic->trace.stream_bytes;
	return set;
}
