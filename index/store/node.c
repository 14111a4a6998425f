/*
 * The bytes of a node, which are a plain record as packing.h has it. Every number is a varint.
 * Ordinals and times are differences from the node's first, or from the one before in a list:
 *
 *   the summary's counts, in the order of SUMMARY_COUNTS; its times; the end of its CPUs' gaps
 *   the name filter: a count of 64-bit words, then those words, little-endian
 *   a count of CPUs; for each its number, task + 1, first and last change, busy time,
 *     first task + 1 and its source
 *   above level 0, NODE_FANOUT links: offset, size, checksum, events, frames, reach
 *   a count of tasks; for each its id and then, sized, a mask of enum node_part and those parts,
 *     of which the least height and the calls come first
 *   at level 0, a count of extents; for each its stream and, sized: count, first, skip, the
 *     digest of its names and the resume point
 */
#include "index/store/node.h"

#include "index/store/packing.h"
#include "lib/bisect.h"

#define SUMMARY_COUNTS(summary)                                                                    \
	{                                                                                          \
		&(summary)->first, &(summary)->events, &(summary)->least_number,                   \
			&(summary)->greatest_number, &(summary)->frames, &(summary)->draws,        \
			&(summary)->bytes, &(summary)->whole_calls, &(summary)->routine,           \
			&(summary)->gaps, &(summary)->lost_events, &(summary)->cpu_switches,       \
			&(summary)->sources, &(summary)->roles, &(summary)->cpu_gaps.count,        \
			&(summary)->steps_back                                                     \
	}

enum node_part {
	PART_EVENTS = 1 << 0,
	PART_STACK = 1 << 1,
	PART_CHANGES = 1 << 2,
	PART_LATENCY = 1 << 3,
	PART_WOKEN = 1 << 4, /* no bytes */
	PART_WORK = 1 << 5,
	PART_WAITS = 1 << 6,
	PART_WORST_WAIT = 1 << 7,
};

static void put_word(struct text *out, uint64_t word)
{
	if (HOST_IS_BIG_ENDIAN)
		word = __builtin_bswap64(word);
	text_append(out, &word, sizeof(word));
}

void store_key_encode(struct store_key key, struct text *out)
{
	text_varint(out, key.offset);
	text_varint(out, key.size);
	put_word(out, key.checksum);
}

struct store_key store_key_decode(struct reader *in)
{
	struct store_key key;

	key.offset = reader_varint(in);
	key.size = reader_varint(in);
	key.checksum = reader_u64(in);
	return key;
}

void node_link_encode(const struct node_link *link, struct text *out)
{
	store_key_encode(link->key, out);
	text_varint(out, link->events);
	text_varint(out, link->frames);
	text_signed_varint(out, link->reach);
}

struct node_link node_link_decode(struct reader *in)
{
	struct node_link link = { .key = store_key_decode(in) };

	link.events = reader_varint(in);
	link.frames = reader_varint(in);
	link.reach = reader_signed_varint(in);
	return link;
}

/* Reads a number that must be below @limit, and fails the reader otherwise. */
static uint32_t read_below(struct reader *in, uint64_t limit)
{
	const uint64_t value = reader_varint(in);

	if (value < limit)
		return (uint32_t)value;
	in->failed = true;
	return 0;
}

static void encode_stack(const struct summary *summary, const struct task_summary *task,
			 struct text *out)
{
	struct call_end end = { .time = task->first_time, .ordinal = task->first };
	struct stack_frame frame = { .start = task->first_time, .entry = task->first };

	text_varint(out, task->before - task->least);
	text_varint(out, task->after - task->least);
	text_varint(out, task->greatest - task->least);
	text_signed_varint(out, task->longest_call);
	for (uint32_t i = 0; i < (uint32_t)(task->before - task->least); i++) {
		const struct call_end *next = &summary->closed.items[task->closed_at + i];

		text_signed_varint(out, next->time - end.time);
		text_signed_varint(out, next->duration - end.duration);
		text_varint(out, next->ordinal - end.ordinal);
		text_varint(out, next->descendants - end.descendants);
		text_varint(out, (uint64_t)next->children);
		text_varint(out, (uint64_t)next->function << 1 | next->unpaired);
		end = *next;
	}
	for (uint32_t i = 0; i < (uint32_t)(task->after - task->least); i++) {
		const struct stack_frame *next = &summary->opened.items[task->opened_at + i];

		text_signed_varint(out, next->start - frame.start);
		text_varint(out, next->entry - frame.entry);
		text_varint(out, next->calls_before - frame.calls_before);
		text_varint(out, next->function);
		text_varint(out, (uint16_t)(next->level + 1));
		text_varint(out, (uint32_t)next->domain << 2 | next->flags);
		frame = *next;
	}
}

/* Each is written in its place: a copy of what was just stored field by field would stall. */
static void decode_stack(const struct node *node, struct task_summary *task, struct reader *in,
			 struct summary *into)
{
	const struct summary *summary = &node->summary;
	const uint64_t names = node->set->catalog->name_count;
	const uint32_t room = LIMIT_CALL_DEPTH + 1 - task->least;
	int64_t time = task->first_time, duration = 0;
	uint64_t ordinal = task->first, calls = 0;

	task->before = (uint16_t)(task->least + read_below(in, room));
	task->after = (uint16_t)(task->least + read_below(in, room));
	task->greatest = (uint16_t)(task->least + read_below(in, room));
	task->longest_call = reader_signed_varint(in);
	for (uint32_t i = task->least; i < task->before && !in->failed; i++) {
		struct call_end *end = ARRAY_ADD(&into->closed);

		end->time = time += reader_signed_varint(in);
		end->duration = duration += reader_signed_varint(in);
		end->ordinal = ordinal += reader_varint(in);
		end->descendants = calls += reader_varint(in);
		end->children = (int64_t)reader_varint(in);

		const uint32_t packed = read_below(in, names << 1);

		end->unpaired = packed & 1;
		end->function = packed >> 1;
		in->failed |= ordinal - summary->first >= summary->events;
	}
	time = task->first_time;
	ordinal = task->first;
	calls = 0;
	for (uint32_t i = task->least; i < task->after && !in->failed; i++) {
		struct stack_frame *frame = ARRAY_ADD(&into->opened);

		frame->start = time += reader_signed_varint(in);
		frame->entry = ordinal += reader_varint(in);
		frame->calls_before = calls += reader_varint(in);
		frame->children = 0;
		frame->function = read_below(in, names);
		frame->level = (uint16_t)(reader_varint(in) - 1);

		const uint32_t packed = read_below(in, 256 << 2);

		frame->domain = (uint8_t)(packed >> 2);
		frame->flags = packed & 3;
		in->failed |= ordinal - summary->first >= summary->events;
	}
}

static void encode_parts(const struct summary *summary, const struct task_summary *task,
			 struct text *out)
{
	const struct task_waits *waits = &task->status.waits;
	const uint32_t parts =
		(task->events ? PART_EVENTS : 0) |
		(waits->runnable || waits->asleep || waits->lapses ? PART_WAITS : 0) |
		(task->greatest || task->calls ? PART_STACK : 0) |
		(task->first_change != TIME_NONE ? PART_CHANGES : 0) |
		(task->worst_latency ? PART_LATENCY : 0) |
		(task->worst_wait ? PART_WORST_WAIT : 0) | (task->status.woken ? PART_WOKEN : 0) |
		(task->draws || task->bytes ? PART_WORK : 0);

	text_varint(out, parts);
	if (parts & PART_STACK) {
		text_varint(out, task->least);
		text_varint(out, task->calls);
	}
	text_signed_varint(out, task->status.since - summary->start_time);
	text_varint(out, task->status.comm);
	text_varint(out, (uint32_t)(uint16_t)(task->status.cpu + 1) << 3 | task->status.state);
	if (parts & PART_EVENTS) {
		text_varint(out, task->events);
		text_varint(out, task->first - summary->first);
		text_varint(out, task->last - task->first);
		text_signed_varint(out, task->first_time - summary->start_time);
		text_signed_varint(out, task->last_time - task->first_time);
	}
	if (parts & PART_STACK)
		encode_stack(summary, task, out);
	if (parts & PART_CHANGES) {
		text_signed_varint(out, task->first_change - summary->start_time);
		text_signed_varint(out, task->on_cpu);
		text_signed_varint(out, task->first_stretch);
		text_varint(out, task->switches);
	}
	if (parts & PART_LATENCY) {
		text_signed_varint(out, task->worst_latency);
		text_varint(out, task->worst_latency_at - summary->first);
	}
	if (parts & PART_WAITS) {
		text_varint(out, (uint64_t)waits->runnable);
		text_varint(out, (uint64_t)waits->asleep);
		text_varint(out, waits->lapses);
	}
	if (parts & PART_WORST_WAIT) {
		text_signed_varint(out, task->worst_wait);
		text_varint(out, task->worst_wait_at - summary->first);
	}
	if (parts & PART_WORK) {
		text_varint(out, task->draws);
		text_varint(out, task->bytes);
	}
}

static struct reader reader_at(const struct node *node, size_t offset)
{
	return (struct reader){ node->bytes->data, node->bytes->size, offset, false, false };
}

static ALWAYS_INLINE struct task_glance decode_glance(struct reader *in, uint64_t parts)
{
	struct task_glance glance = { .has_events = parts & PART_EVENTS };

	if (parts & PART_STACK) {
		glance.least = (uint16_t)read_below(in, LIMIT_CALL_DEPTH + 1);
		glance.calls = reader_varint(in);
	}
	return glance;
}

struct task_glance node_glance(const struct node *node, struct task_place place)
{
	struct reader in = reader_at(node, place.offset);
	const uint64_t parts = reader_varint(&in);

	return decode_glance(&in, parts);
}

void node_add_place(const struct node *node, struct task_place place, struct summary *into)
{
	const struct summary *summary = &node->summary;
	struct reader bytes = reader_at(node, place.offset), *in = &bytes;
	const uint64_t parts = reader_varint(in);
	const struct task_glance glance = decode_glance(in, parts);
	struct task_summary *task = summary_add_task(into, place.task);

	task->least = glance.least;
	task->calls = glance.calls;
	task->closed_at = (uint32_t)into->closed.count;
	task->opened_at = (uint32_t)into->opened.count;
	task->status.since = summary->start_time + reader_signed_varint(in);
	task->status.comm = read_below(in, node->set->catalog->name_count);

	const uint32_t packed = read_below(in, 65536 << 3);

	task->status.cpu = (uint16_t)((packed >> 3) - 1);
	task->status.state = MIN(packed & 7, STATE_DEAD);
	task->status.woken = parts & PART_WOKEN;
	if (parts & PART_EVENTS) {
		task->events = reader_varint(in);
		task->first = summary->first + reader_varint(in);
		task->last = task->first + reader_varint(in);
		task->first_time = summary->start_time + reader_signed_varint(in);
		task->last_time = task->first_time + reader_signed_varint(in);
		in->failed |= MAX(task->first - summary->first, task->last - summary->first) >=
			      summary->events;
	}
	if (parts & PART_STACK)
		decode_stack(node, task, in, into);
	if (parts & PART_CHANGES) {
		task->first_change = summary->start_time + reader_signed_varint(in);
		task->on_cpu = reader_signed_varint(in);
		task->first_stretch = reader_signed_varint(in);
		task->switches = reader_varint(in);
	}
	if (parts & PART_LATENCY) {
		task->worst_latency = reader_signed_varint(in);
		task->worst_latency_at = summary->first + reader_varint(in);
	}
	if (parts & PART_WAITS) {
		task->status.waits.runnable = (int64_t)reader_varint(in);
		task->status.waits.asleep = (int64_t)reader_varint(in);
		task->status.waits.lapses = (uint32_t)reader_varint(in);
	}
	if (parts & PART_WORST_WAIT) {
		task->worst_wait = reader_signed_varint(in);
		task->worst_wait_at = summary->first + reader_varint(in);
	}
	if (parts & PART_WORK) {
		task->draws = reader_varint(in);
		task->bytes = reader_varint(in);
	}
	into->tasks.count -= in->failed;
}

static void encode_summary(const struct summary *summary, struct text *out)
{
	const uint64_t *const counts[] = SUMMARY_COUNTS(summary);
	size_t words = COUNT_OF(summary->names.words);

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		text_varint(out, *counts[i]);
	text_signed_varint(out, summary->start_time);
	text_signed_varint(out, summary->end_time - summary->start_time);
	text_signed_varint(out, summary->cpu_gaps.end);
	while (words && !summary->names.words[words - 1])
		words--;
	text_varint(out, words);
	for (size_t i = 0; i < words; i++)
		put_word(out, summary->names.words[i]);
	text_varint(out, summary->cpus.count);
	for (size_t i = 0; i < summary->cpus.count; i++) {
		const struct cpu_summary *cpu = &summary->cpus.items[i];

		text_varint(out, cpu->cpu);
		text_varint(out, (uint32_t)(cpu->task + 1));
		text_signed_varint(out, cpu->first_change - summary->start_time);
		text_signed_varint(out, cpu->last_change - cpu->first_change);
		text_signed_varint(out, cpu->busy);
		text_varint(out, (uint32_t)(cpu->first_task + 1));
		text_varint(out, cpu->first_source);
	}
}

static void decode_summary(struct summary *summary, const struct catalog *catalog,
			   struct reader *in)
{
	uint64_t *const counts[] = SUMMARY_COUNTS(summary);

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		*counts[i] = reader_varint(in);
	summary->start_time = reader_signed_varint(in);
	summary->end_time = summary->start_time + reader_signed_varint(in);
	summary->cpu_gaps.end = reader_signed_varint(in);
	for (uint32_t i = 0, words = read_below(in, COUNT_OF(summary->names.words) + 1); i < words;
	     i++)
		summary->names.words[i] = reader_u64(in);
	for (uint32_t count = read_below(in, CPU_NONE); count && !in->failed; count--) {
		struct cpu_summary *cpu = ARRAY_ADD(&summary->cpus);

		cpu->cpu = read_below(in, CPU_NONE);
		cpu->task = read_below(in, (uint64_t)catalog->task_count + 1) - 1;
		cpu->first_change = summary->start_time + reader_signed_varint(in);
		cpu->last_change = cpu->first_change + reader_signed_varint(in);
		cpu->busy = reader_signed_varint(in);
		cpu->first_task = read_below(in, (uint64_t)catalog->task_count + 1) - 1;
		cpu->first_source = (uint8_t)read_below(in, LIMIT_TRACES);
	}
}

/* Appends the start of a row. Returns where its bytes start, with room before them for a size. */
static size_t begin_row(uint32_t id, struct text *out)
{
	text_varint(out, id);
	text_char(out, 0);
	return out->length;
}

static void end_row(size_t start, struct text *out)
{
	const size_t size = out->length - start;

	if (LIKELY(size < 0x80)) {
		out->data[start - 1] = (char)size;
		return;
	}

	char *bytes = xmemdup(out->data + start, size);

	out->length = start - 1;
	text_sized(out, bytes, size);
	free(bytes);
}

void node_encode_task(const struct summary *summary, const struct task_summary *task,
		      struct text *out)
{
	const size_t start = begin_row(task->task, out);

	encode_parts(summary, task, out);
	end_row(start, out);
}

static void place_tasks(struct node *node, struct reader *in)
{
	const uint32_t known = node->set->catalog->task_count;
	const uint32_t count = read_below(in, (uint64_t)known + 1);

	ARRAY_RESERVE(&node->tasks, count);
	while (node->tasks.count < count && !in->failed) {
		const uint32_t task = read_below(in, known);
		const size_t size = reader_sized(in).size;

		*ARRAY_ADD(&node->tasks) =
			(struct task_place){ task, (uint32_t)(in->position - size) };
	}
}

const struct task_summary *node_read_place(const struct node *node, struct task_place place,
					   struct summary *into)
{
	summary_drop_tasks(into);
	node_add_place(node, place, into);
	return into->tasks.count ? into->tasks.items : NULL;
}

/* Ids rise by one at least, which leaves nothing to search where few are missing. */
const struct task_place *node_find_task(const struct node *node, uint32_t task)
{
	const struct task_place *places = node->tasks.items;
	const size_t count = node->tasks.count;

	if (!count || task < places[0].task || task > places[count - 1].task)
		return NULL;

	const size_t high = MIN(task - places[0].task, count - 1);
	const size_t low = MIN(count - 1 - MIN(places[count - 1].task - task, count - 1), high);
	const size_t found = low + BISECT(at, high - low, places[low + at].task < task);

	return places[found].task == task ? &places[found] : NULL;
}

const struct task_summary *node_read_task(const struct node *node, uint32_t task,
					  struct summary *into)
{
	const struct task_place *place = node_find_task(node, task);

	if (place)
		return node_read_place(node, *place, into);
	summary_drop_tasks(into);
	return NULL;
}

void node_read_tasks(const struct node *node, struct summary *into)
{
	summary_drop_tasks(into);
	ARRAY_RESERVE(&into->tasks, node->tasks.count);
	for (size_t i = 0; i < node->tasks.count; i++)
		node_add_place(node, node->tasks.items[i], into);
}

static void encode_extents(const struct extent_list *list, const struct name_filter *names,
			   struct text *out)
{
	text_varint(out, list->extents.count);
	for (size_t i = 0; i < list->extents.count; i++) {
		const struct extent *extent = &list->extents.items[i];
		const size_t start = begin_row(extent->stream, out);

		text_varint(out, extent->count);
		text_varint(out, extent->first);
		text_varint(out, extent->skip);
		text_varint(out, list->names.count
					 ? name_filter_digest(names, &list->names.items[i])
					 : 0);
		if (extent->resume_size)
			text_append(out, list->resumes.data + extent->resume_at,
				    extent->resume_size);
		end_row(start, out);
	}
}

void node_read_extents(const struct node *node, struct extent_list *list)
{
	const uint32_t streams = node->set->stream_count;
	struct reader bytes = reader_at(node, node->extents_at), *in = &bytes;
	struct map seen = { 0 };
	uint64_t events = 0;

	extent_list_clear(list);

	for (uint32_t count = read_below(in, (uint64_t)streams + 1); count && !in->failed;
	     count--) {
		struct extent *extent = ARRAY_ADD(&list->extents);

		extent->stream = read_below(in, streams);

		struct reader row = reader_sized(in);

		extent->count = read_below(&row, SLICE_MOST_EVENTS);
		extent->first = reader_varint(&row);
		extent->skip = read_below(&row, SLICE_MOST_EVENTS);
		extent->names = reader_varint(&row);
		extent->resume_at = (uint32_t)list->resumes.length;
		extent->resume_size = (uint32_t)reader_left(&row);
		text_append(&list->resumes, row.data + row.position, extent->resume_size);
		events += extent->count;
		in->failed |= row.failed || !extent->count || extent->skip > extent->first ||
			      extent->first > INT64_MAX || map_get(&seen, extent->stream);
		map_set(&seen, extent->stream, 1);
	}
	if (in->failed || events != node->summary.events)
		extent_list_clear(list);
	map_free(&seen);
}

void node_encode_head(const struct summary *summary, const struct node_link *children,
		      struct text *out)
{
	text_char(out, RECORD_PLAIN);
	encode_summary(summary, out);
	for (size_t i = 0; children && i < NODE_FANOUT; i++)
		node_link_encode(&children[i], out);
}

size_t node_encode(const struct node_draft *draft, struct text *out)
{
	const struct summary *summary = &draft->summary;

	node_encode_head(summary, NULL, out);

	const size_t tables_at = out->length;

	text_varint(out, summary->tasks.count);
	for (size_t i = 0; i < summary->tasks.count; i++)
		node_encode_task(summary, &summary->tasks.items[i], out);
	encode_extents(&draft->extents, &summary->names, out);
	return tables_at;
}

void node_draft_free(struct node_draft *draft)
{
	summary_free(&draft->summary);
	extent_list_free(&draft->extents);
}

bool node_open(struct node *node, uint32_t level, const struct trace_set *set, struct block *bytes)
{
	struct reader in = reader_of(bytes->data, bytes->size, false);

	*node = (struct node){ .bytes = bytes, .set = set };
	in.failed = reader_u8(&in) != RECORD_PLAIN;
	decode_summary(&node->summary, set->catalog, &in);
	for (size_t i = 0; level && i < NODE_FANOUT; i++)
		node->children[i] = node_link_decode(&in);
	place_tasks(node, &in);
	node->extents_at = in.position;
	return !in.failed && node->tasks.count && node->summary.events &&
	       (level || node->summary.events < SLICE_MOST_EVENTS);
}

void node_free(struct node *node)
{
	summary_free(&node->summary);
	free(node->tasks.items);
	block_unref(node->bytes);
}

size_t node_bytes(const struct node *node)
{
	return sizeof(*node) + node->summary.cpus.capacity * sizeof(struct cpu_summary) +
	       node->tasks.capacity * sizeof(struct task_place) + node->bytes->size;
}
