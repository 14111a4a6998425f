#include "loaders/ftrace_text/cursor.h"

#include <inttypes.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/i18n.h"
#include "loaders/ftrace_text/history.h"
#include "loaders/ftrace_text/lines.h"
#include "loaders/ftrace_text/meaning.h"

#define HEAD_SLOTS 1024
#define HEAD_BYTES 46
#define LINES_SEARCHED_FOR_TIME 16
#define BANNER_LINES 8
#define SEEK_BYTES 4096

/* The start of a line, up to its CPU. Few differ, so each is parsed once. */
struct ftrace_head {
	uint32_t task, comm;
	int32_t tid;
	uint16_t cpu;
	uint8_t length, layout;
	bool has_instance;
	char text[HEAD_BYTES];
};

struct ftrace_cursor {
	struct stream_cursor base;
	struct ftrace_window window;
	/* The resume point. */
	uint64_t offset;
	int64_t time;	 /* of the last event */
	bool is_in_leaf; /* the line at `offset` has yielded its entry, and not yet its exit */
	struct ftrace_history history;
	/* Lines were passed over for a needle, so `time` and `history` are not to be trusted. */
	bool has_passed_lines;
	/* Caches. */
	size_t head_length; /* of the last line */
	struct ftrace_head heads[HEAD_SLOTS], spare_head;
	struct ftrace_interpreter interpreter;
};

/* What came of a look at the lines at the cursor. Nothing did, if they were left starved. */
enum ftrace_step {
	STEP_EVENT,
	STEP_SKIPPED,
	STEP_END
};

static struct ftrace_cursor *cursor_of(const struct stream_cursor *base)
{
	return CONTAINER_OF(base, struct ftrace_cursor, base);
}

struct stream_cursor *ftrace_cursor_open(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct ftrace_file *file = ftrace_file_of(trace);
	struct ftrace_cursor *cursor = xcalloc(1, sizeof(*cursor));

	(void)stream;
	cursor->base.trace = trace;
	cursor->window = (struct ftrace_window){ .file = file, .read_size = read_size };
	cursor->offset = file->start;
	cursor->time = file->start_time;
	cursor->interpreter.file = file;
	return &cursor->base;
}

void ftrace_cursor_close(struct stream_cursor *base)
{
	struct ftrace_cursor *cursor = cursor_of(base);

	ftrace_window_free(&cursor->window);
	free(cursor->history.cpus.items);
	free(cursor);
}

static inline struct ftrace_head *head_slot(struct ftrace_cursor *cursor, const char *line,
					    size_t length)
{
	return &cursor->heads[XXH3_64bits(line, length) % HEAD_SLOTS];
}

static inline bool head_is(const struct ftrace_head *head, const char *line, size_t length)
{
	return head->length == length && !memcmp(head->text, line, length);
}

/* Without a task column, a line is of the task that its CPU's banners tell. */
static int32_t announced_tid(struct ftrace_cursor *cursor, uint16_t cpu)
{
	const struct ftrace_file *file = cursor->window.file;

	if (cpu == CPU_NONE)
		return TID_UNKNOWN;

	const uint32_t announced = ftrace_history_cpu(&cursor->history, cpu)->announced;

	if (announced)
		return (int32_t)((announced - 1) & INT32_MAX);
	return cpu < file->first_tasks.count && file->first_tasks.items[cpu].is_known
		       ? file->first_tasks.items[cpu].tid
		       : TID_UNKNOWN;
}

static NOINLINE const struct ftrace_head *learn_head(struct ftrace_cursor *cursor, struct span line,
						     struct ftrace_columns *columns)
{
	struct ftrace_file *file = cursor->window.file;
	struct ftrace_head *head = &cursor->spare_head;

	if (!ftrace_line_parse(file, line, columns))
		return NULL;
	if (columns->tid == TID_UNKNOWN) {
		*head = (struct ftrace_head){ .tid = announced_tid(cursor, columns->cpu),
					      .task = TASK_OF_CPU,
					      .cpu = columns->cpu };
		if (head->tid != TID_UNKNOWN)
			head->task = ftrace_task(&cursor->interpreter, head->tid, head->cpu);
		return head;
	}

	const size_t length = columns->head_length;

	if (length && length <= HEAD_BYTES) {
		cursor->head_length = length;
		head = head_slot(cursor, line.data, length);
		if (head_is(head, line.data, length))
			return head;
	}
	*head = (struct ftrace_head){ .task = ftrace_task(&cursor->interpreter, columns->tid,
							  columns->cpu),
				      .comm = ftrace_whole_comm(&cursor->interpreter, columns),
				      .tid = columns->tid,
				      .cpu = columns->cpu,
				      .layout = columns->layout,
				      .has_instance = columns->instance.length };
	if (columns->tgid > 0 || (columns->layout != LAYOUT_USUAL &&
				  !catalog_task(file->trace.catalog, head->task)->comm))
		ftrace_add_task(file, columns);
	if (head != &cursor->spare_head) {
		head->length = (uint8_t)length;
		memcpy(head->text, line.data, length);
	}
	return head;
}

/* Fills the `layout` and the tail of @columns. Returns NULL unless @line starts an event. */
static ALWAYS_INLINE const struct ftrace_head *
parse_line(struct ftrace_cursor *cursor, struct span line, struct ftrace_columns *columns)
{
	const size_t length = cursor->head_length;

	if (UNLIKELY(ftrace_line_has_nul(&cursor->window, line)))
		return NULL;
	if (LIKELY(length && length < line.length)) {
		const struct ftrace_head *head = head_slot(cursor, line.data, length);

		columns->layout = head->layout;
		if (LIKELY(head_is(head, line.data, length) &&
			   ftrace_columns_parse_tail(span_after(line, length), columns) &&
			   columns->unit == cursor->window.file->unit))
			return head;
	}
	return learn_head(cursor, line, columns);
}

/* The time of the next event in @lines, which stay where they are; or else @fallback. */
static int64_t next_time(struct ftrace_lines *lines, int64_t fallback)
{
	struct ftrace_lines ahead = *lines;
	struct ftrace_columns columns;
	struct span line;

	for (size_t i = 0; i < LINES_SEARCHED_FOR_TIME && ftrace_lines_take(&ahead, &line); i++) {
		if (ftrace_line_parse(lines->window->file, line, &columns))
			return columns.time;
	}
	lines->is_starved = ahead.is_starved;
	return fallback;
}

/* Whether @lines go on with a head that was seen before, which is much quicker than parsing. */
static inline bool starts_with_known_head(struct ftrace_cursor *cursor,
					  const struct ftrace_lines *lines)
{
	struct ftrace_columns columns;
	const size_t length = cursor->head_length;

	if (!length || length >= lines->rest.length)
		return false;

	const struct ftrace_head *head = head_slot(cursor, lines->rest.data, length);

	columns.layout = head->layout;
	return head_is(head, lines->rest.data, length) &&
	       ftrace_columns_parse_tail(span_after(lines->rest, length), &columns) &&
	       columns.unit == cursor->window.file->unit;
}

/*
 * Steps over the further lines of the event whose first line ends at @end, and returns where the
 * last one ends. What follows the last event of all is a terminal's, unless it is a marker's.
 */
static NOINLINE const char *take_further_lines(struct ftrace_lines *lines, const char *end,
					       struct ftrace_extra extra)
{
	const struct ftrace_file *file = lines->window->file;
	const bool is_free_text = extra.shape == SHAPE_MARKER || extra.is_comment;
	struct ftrace_lines ahead = *lines, taken = *lines;
	struct ftrace_columns columns;
	const char *taken_end = end;
	struct span line;
	bool is_last = true;

	while (ftrace_lines_take(&ahead, &line) && !ahead.is_unended) {
		is_last = false;
		if (ftrace_line_has_nul(lines->window, line) ||
		    ftrace_line_parse(file, line, &columns))
			break;

		const enum ftrace_line_kind kind = ftrace_line_kind(file, line);

		if (kind != LINE_EMPTY) {
			if ((kind != LINE_OTHER && (kind != LINE_SPOILT || !is_free_text)) ||
			    (extra.shape == SHAPE_STACK && !span_starts(span_trim(line), "=>")))
				break;
			taken = ahead;
			taken_end = span_end(line);
			if (extra.is_comment && span_drop(&line, "*/"))
				break;
		}
		is_last = true;
	}
	if (is_last && !is_free_text && extra.shape != SHAPE_STACK)
		taken_end = end;
	else
		*lines = taken;
	lines->is_starved = ahead.is_starved;
	return taken_end;
}

static void report(const struct ftrace_lines *lines, struct span line, const char *cause)
{
	const struct ftrace_file *file = lines->window->file;
	const uint64_t offset = ftrace_lines_offset(lines, line.data);

	if (file->source.packing)
		catalog_damage(file->trace.catalog, file->trace.path, OFFSET_NONE,
			       _("at byte %" PRIu64 " of the unpacked text: %s"), offset, cause);
	else
		catalog_damage(file->trace.catalog, file->trace.path, offset, "%s", cause);
}

static inline void set_payload(struct event *event, struct span payload, struct ftrace_extra extra)
{
	event->payload = (const uint8_t *)payload.data;
	event->size = (uint32_t)payload.length;
	event->type = event->name;
	memcpy(&event->extra, &extra, sizeof(extra));
}

/*
 * The exit of "name();" has no time of its own. Entry plus duration can lie after the next line,
 * which was printed once the call had ended, and so stands for the latest that it can be.
 */
static NOINLINE void split_leaf(struct ftrace_cursor *cursor, struct ftrace_lines *lines,
				struct event *event, struct ftrace_reading *reading)
{
	if (!cursor->is_in_leaf)
		return;
	event->kind = EVENT_EXIT;
	event->name = ftrace_graph_name(&cursor->interpreter, EVENT_EXIT);
	reading->extra.shape = SHAPE_LEAF_EXIT;
	if (cursor->base.trace->clock != CLOCK_KIND_NANOSECONDS)
		return;

	const int64_t end = event->time + MAX(event->duration, 0), next = next_time(lines, end);

	event->time = CLAMP(next, event->time, end);
}

static NOINLINE void report_odd_event(const struct ftrace_lines *lines, struct span line,
				      bool is_incomplete)
{
	const struct ftrace_file *file = lines->window->file;

	if (is_incomplete)
		report(lines, line,
		       _("an event lacks some of its fields; was its line cut or wrapped?"));
	else if (!ftrace_lines_ended(lines))
		report(lines, line, _("a line is longer than the limit, and is cut"));
	else
		catalog_warn(file->trace.catalog,
			     _("%s: the last line has no line end, and may be cut short"),
			     file->trace.path);
}

/* @start is that of @line, or of the banner above it. */
static ALWAYS_INLINE void read_event(struct ftrace_cursor *cursor, struct ftrace_lines *lines,
				     const char *start, struct span line,
				     const struct ftrace_head *head, struct ftrace_columns *columns,
				     struct event *event)
{
	const struct ftrace_file *file = cursor->window.file;
	const bool has_flags = columns->context != CONTEXT_UNKNOWN;
	const char *end = span_end(line);
	struct ftrace_reading reading;

	*event = EVENT_BLANK;
	event->time = columns->time;
	event->task = head->task;
	event->comm = head->comm;
	event->cpu = head->cpu;
	event->context = has_flags || !file->has_interrupts ? columns->context : CONTEXT_BY_CALLS;
	ftrace_interpret(&cursor->interpreter, columns, event, &reading);
	if (UNLIKELY(reading.is_leaf))
		split_leaf(cursor, lines, event, &reading);
	if (UNLIKELY(reading.is_incomplete || lines->is_unended))
		report_odd_event(lines, line, reading.is_incomplete);
	if (!reading.has_one_line && !starts_with_known_head(cursor, lines) &&
	    !(reading.extra.is_comment && span_drop(&line, "*/")))
		end = take_further_lines(lines, end, reading.extra);
	if (UNLIKELY(lines->is_starved))
		return;
	reading.extra.body = (size_t)(reading.body.data - start);
	reading.extra.has_instance = head->has_instance;
	reading.extra.has_flags = has_flags;
	reading.extra.irqs_off = has_flags && columns->preemption.irqs_off;
	reading.extra.preempt_count = has_flags ? columns->preemption.count : 0;
	set_payload(event, span_between(start, end), reading.extra);
	ftrace_history_cpu(&cursor->history, event->cpu)->is_active = true;
	if (event_bounds_call(event))
		ftrace_history_follow(&cursor->history, event, head->tid, reading.is_raw_syscall);
	cursor->time = event->time;
	cursor->is_in_leaf = reading.is_leaf && !cursor->is_in_leaf;
	if (UNLIKELY(cursor->is_in_leaf))
		lines->rest.data = start;
}

static void start_gap(struct ftrace_cursor *cursor, struct event *event, uint16_t cpu,
		      const char *name)
{
	struct ftrace_cpu_history *history = ftrace_history_cpu(&cursor->history, cpu);

	*event = EVENT_BLANK;
	event->time = cursor->time;
	event->name = catalog_add_string(cursor->base.trace->catalog, name);
	event->task = TASK_OF_CPU;
	event->cpu = cpu;
	event->kind = EVENT_LOST;
	*history = (struct ftrace_cpu_history){ .announced = history->announced };
}

/* A loss has no time, and takes that of the event after it. */
static enum ftrace_step read_loss(struct ftrace_cursor *cursor, struct ftrace_lines *lines,
				  struct span line, struct event *event)
{
	const int64_t time = next_time(lines, cursor->time);
	uint16_t cpu;
	uint32_t count;

	if (lines->is_starved || !ftrace_loss_parse(span_trim(line), &cpu, &count))
		return STEP_SKIPPED;
	cursor->time = time;
	start_gap(cursor, event, cpu, "lost");
	event->amount = count;
	set_payload(event, line,
		    (struct ftrace_extra){ .body = (size_t)(span_find(line, "CPU:") - line.data),
					   .shape = SHAPE_LOSS });
	return STEP_EVENT;
}

/* Any CPU may have lost events here, so the line is read once for each that had some before it. */
static enum ftrace_step read_damage(struct ftrace_cursor *cursor, struct ftrace_lines *lines,
				    struct span line, const char *cause, struct event *event)
{
	for (size_t cpu = 0; cpu < cursor->history.cpus.count; cpu++) {
		if (!cursor->history.cpus.items[cpu].is_active)
			continue;
		start_gap(cursor, event, (uint16_t)cpu, "damaged");
		event->flags = EVENT_DAMAGED;
		set_payload(event, (struct span){ 0 },
			    (struct ftrace_extra){ .body = cpu, .shape = SHAPE_DAMAGE });
		report(lines, line, cause);
		lines->rest.data = line.data;
		return STEP_EVENT;
	}
	report(lines, line, cause);
	return STEP_SKIPPED;
}

/* Chatter among events may be a wrapped line or a spoilt one, so the user is told. */
static enum ftrace_step skip_chatter(struct ftrace_lines *lines, struct span line)
{
	const struct ftrace_file *file = lines->window->file;

	if (file->is_page)
		return STEP_SKIPPED;
	if (lines->is_unended && ftrace_lines_ended(lines) && ftrace_line_is_cut(line))
		report(lines, line, _("the last line is cut short"));
	else if (next_time(lines, -1) >= 0)
		catalog_warn(file->trace.catalog,
			     _("%s: the line at byte %" PRIu64 " is no event, and is left out"),
			     file->trace.path, ftrace_lines_offset(lines, line.data));
	return STEP_SKIPPED;
}

static void follow_banner(struct ftrace_cursor *cursor, struct span line)
{
	struct ftrace_columns before, after;

	if (!ftrace_banner_parse(line, &before, &after))
		return;
	ftrace_add_task(cursor->window.file, &before);
	ftrace_add_task(cursor->window.file, &after);
	ftrace_history_cpu(&cursor->history, after.cpu)->announced = (uint32_t)after.tid + 1;
}

/* A banner belongs to the event below it, so that a dump keeps it. @line is its first. */
static enum ftrace_step read_banner(struct ftrace_cursor *cursor, struct ftrace_lines *lines,
				    struct span line, struct event *event)
{
	const char *const start = line.data;
	struct ftrace_lines ahead = *lines;
	struct ftrace_columns columns;

	follow_banner(cursor, line);
	for (size_t i = 0; i < BANNER_LINES && ftrace_lines_take(&ahead, &line); i++) {
		const struct ftrace_head *head = parse_line(cursor, line, &columns);

		if (head) {
			*lines = ahead;
			read_event(cursor, lines, start, line, head, &columns, event);
			return STEP_EVENT;
		}

		const enum ftrace_line_kind kind = ftrace_line_kind(cursor->window.file, line);

		if (kind != LINE_EMPTY && kind != LINE_RULE && kind != LINE_BANNER)
			break;
		follow_banner(cursor, line);
		*lines = ahead;
	}
	lines->is_starved = ahead.is_starved;
	return STEP_SKIPPED;
}

static NOINLINE enum ftrace_step read_other_line(struct ftrace_cursor *cursor,
						 struct ftrace_lines *lines, struct span line,
						 struct event *event)
{
	if (ftrace_line_has_nul(&cursor->window, line))
		return read_damage(cursor, lines, line, _("the text has NUL bytes in it"), event);
	switch (ftrace_line_kind(cursor->window.file, line)) {
	case LINE_LOSS:
		return read_loss(cursor, lines, line, event);
	case LINE_RULE:
	case LINE_BANNER:
		return read_banner(cursor, lines, line, event);
	case LINE_SPOILT:
		if (lines->is_unended)
			return skip_chatter(lines, line);
		return read_damage(cursor, lines, line, _("the columns of a line are damaged"),
				   event);
	case LINE_OTHER:
		return skip_chatter(lines, line);
	default:
		return STEP_SKIPPED;
	}
}

/* Stores in @is_plain whether what it took may lie in a plain region. */
static ALWAYS_INLINE enum ftrace_step read_lines(struct ftrace_cursor *cursor,
						 struct ftrace_lines *lines, struct event *event,
						 bool *is_plain)
{
	struct ftrace_columns columns;
	struct span line;

	if (UNLIKELY(!ftrace_lines_take(lines, &line)))
		return STEP_END;

	const struct ftrace_head *head = parse_line(cursor, line, &columns);
	const struct plain_regions *regions = &cursor->window.file->plain_regions;
	const char *const next_line = lines->rest.data;

	if (UNLIKELY(!head)) {
		const enum ftrace_step step = read_other_line(cursor, lines, line, event);

		*is_plain =
			step == STEP_SKIPPED && !lines->is_unended &&
			!lines_have_event_colon(regions, span_between(line.data, lines->rest.data));
		return step;
	}
	read_event(cursor, lines, line.data, line, head, &columns, event);
	*is_plain = has_event_colon(regions, line) && !lines->is_unended &&
		    ftrace_extra_of(event).shape < SHAPE_CALL &&
		    (LIKELY(lines->rest.data == next_line) ||
		     !lines_have_event_colon(regions, span_between(next_line, lines->rest.data)));
	return STEP_EVENT;
}

/* Leaves out lines that lack the batch's needle. Returns false if the batch must end here. */
static NOINLINE bool pass_lines(struct ftrace_cursor *cursor, struct batch *batch)
{
	const struct plain_regions *regions = &cursor->window.file->plain_regions;

	for (uint32_t passed = 1; batch->count < batch->capacity; batch->capacity -= passed) {
		if (!plain_regions_have(regions, cursor->offset))
			return false;
		if (!passed || !batch->needle)
			return true;

		struct ftrace_lines lines = ftrace_lines_at(&cursor->window, cursor->offset);

		passed = plain_regions_pass(regions, &lines.rest, cursor->offset, batch->needle,
					    batch->capacity - batch->count);
		cursor->offset = ftrace_lines_offset(&lines, lines.rest.data);
		cursor->has_passed_lines = true;
	}
	return false;
}

void ftrace_read(struct stream_cursor *base, struct batch *batch)
{
	struct ftrace_cursor *cursor = cursor_of(base);
	const size_t pinned = batch->blocks->bytes;
	bool is_pinned = false;

	while (batch->count < batch->capacity) {
		if (UNLIKELY(batch->needle || cursor->has_passed_lines)) {
			if (!pass_lines(cursor, batch))
				break;
			is_pinned = false;
		}

		struct ftrace_lines lines = ftrace_lines_at(&cursor->window, cursor->offset);
		struct event *event = &batch->events[batch->count];
		const uint64_t start = cursor->offset;
		bool is_plain = false;

		batch_prefetch(event);

		const enum ftrace_step step = read_lines(cursor, &lines, event, &is_plain);

		if (UNLIKELY(lines.is_starved)) {
			if (batch->count && batch->blocks->bytes - pinned >= BATCH_BYTES)
				break;
			ftrace_window_widen(&cursor->window, cursor->offset);
			is_pinned = false;
			continue;
		}
		if (UNLIKELY(step == STEP_END))
			break;
		cursor->offset = ftrace_lines_offset(&lines, lines.rest.data);
		if (UNLIKELY(!is_plain))
			plain_regions_exclude(&cursor->window.file->plain_regions, start,
					      cursor->offset);
		if (UNLIKELY(step == STEP_SKIPPED))
			continue;
		if (UNLIKELY(!is_pinned))
			block_list_add(batch->blocks, cursor->window.block);
		is_pinned = true;
		batch->count++;
	}
	base->progress = ftrace_source_progress(&cursor->window.file->source, cursor->offset);
}

void ftrace_save(const struct stream_cursor *base, struct text *out)
{
	const struct ftrace_cursor *cursor = cursor_of(base);

	text_varint(out, cursor->offset << 1 | cursor->is_in_leaf);
	text_varint(out, (uint64_t)cursor->time);
	ftrace_history_save(&cursor->history, out);
}

void ftrace_restore(struct stream_cursor *base, struct reader *saved)
{
	struct ftrace_cursor *cursor = cursor_of(base);
	const uint64_t place = reader_varint(saved);

	cursor->offset = place >> 1;
	cursor->is_in_leaf = place & 1;
	cursor->has_passed_lines = false;
	cursor->time = (int64_t)(reader_varint(saved) & INT64_MAX / 2);
	ftrace_history_restore(&cursor->history, saved);
}

/* Finds the first event whose line starts after @offset and before @end, and moves @offset there.
 */
static bool find_event(struct ftrace_window *window, uint64_t *offset, uint64_t end, int64_t *time)
{
	struct ftrace_columns columns;
	struct span line;

	ftrace_window_take(window, offset, &line);
	for (uint64_t next = *offset; next < end && ftrace_window_take(window, &next, &line);
	     *offset = next) {
		if (!ftrace_line_has_nul(window, line) &&
		    ftrace_line_parse(window->file, line, &columns)) {
			*time = columns.time;
			return true;
		}
	}
	return false;
}

/* A stretch with no event counts as later, which can only make the answer too early. */
bool ftrace_seek(struct stream_cursor *base, int64_t time)
{
	struct ftrace_cursor *cursor = cursor_of(base);
	struct ftrace_file *file = cursor->window.file;
	struct ftrace_window window = { .file = file, .read_size = SEEK_BYTES };
	uint64_t low = file->start, high;

	if (file->needs_banners || !ftrace_source_size(&file->source, &high))
		return false;
	cursor->time = file->start_time;
	while (high > low + SEEK_BYTES) {
		const uint64_t middle = low + (high - low) / 2;
		uint64_t offset = middle;
		int64_t found;

		if (find_event(&window, &offset, high, &found) && found < time) {
			low = offset;
			cursor->time = found;
		} else {
			high = middle;
		}
	}
	ftrace_window_free(&window);
	cursor->offset = low;
	cursor->is_in_leaf = false;
	cursor->history.cpus.count = 0;
	cursor->history.twins = TWINS_UNSEEN;
	return true;
}
