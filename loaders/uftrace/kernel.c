/*
 * kernel_header is lines of "KEY: VALUE", where "TRACEFS: PATH: LENGTH" is followed by that many
 * bytes of the tracefs file. kernel-cpuN.dat is a run of ring-buffer pages.
 */
#include "loaders/uftrace/kernel.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "loaders/ftrace/render.h"
#include "loaders/ftrace/ring.h"
#include "loaders/linux/events.h"
#include "loaders/linux/flags.h"
#include "loaders/uftrace/aliases.h"

#define LARGEST_PAGE (1 << 20)

/* The cursor's `place`. Its `offset` is the page's, and its position 0 until the page is begun. */
enum {
	PLACE_POSITION,
	PLACE_CLOCK
};

/* funcgraph_entry or funcgraph_exit. */
struct graph_format {
	const struct event_format *format;
	const struct event_field *function, *depth;
};

struct uftrace_kernel {
	struct kernel kernel;
	struct recording *recording;
	struct block *header; /* the formats point into it */
	uint32_t page_size;
	struct graph_format graph[2]; /* indexed by record type */
	struct arena arena;
	pthread_mutex_t lock; /* of the two maps */
	struct map function_names, event_names;
};

static struct block *load_table(struct kernel *kernel, enum kernel_table table)
{
	const struct recording *recording =
		CONTAINER_OF(kernel, struct uftrace_kernel, kernel)->recording;
	struct input *input = uftrace_folder_find(&recording->folder, "kallsyms");
	struct block *text = NULL;

	if (table != KERNEL_SYMBOLS)
		return NULL;
	if (!input) {
		uftrace_folder_lacks(&recording->folder, recording->trace.catalog, "kallsyms",
				     _("the kernel's functions show as addresses"));
		return NULL;
	}

	struct error *error = input_read_all(input, &text);

	if (error)
		catalog_damage_error(recording->trace.catalog, error);
	else
		uftrace_drop_aliases(text);
	return text;
}

static bool add_tracefs_file(struct uftrace_kernel *data, struct span path, struct span text)
{
	struct span name;
	uint16_t id;

	if (span_is(path, "events/header_page"))
		return kernel_read_page_header(&data->kernel, text.data, text.length);
	if (!span_take(&path, "events/") || span_is(path, "header_event"))
		return true;

	const struct span system = span_take_until(&path, '/');

	if (!format_identify(text, &name, &id) ||
	    !kernel_add_format(&data->kernel,
			       arena_strndup(&data->arena, system.data, system.length), text.data,
			       text.length))
		return false;
	if (span_is(name, "funcgraph_entry"))
		data->graph[RECORD_ENTRY].format = kernel_format(&data->kernel, id);
	else if (span_is(name, "funcgraph_exit"))
		data->graph[RECORD_EXIT].format = kernel_format(&data->kernel, id);
	return true;
}

/* The length of a file that went through Windows does not count its carriage returns. */
static bool take_file(struct span *rest, uint64_t length, struct span *text)
{
	size_t end = 0;

	for (; length && end < rest->length; end++)
		length -= rest->data[end] != '\r';
	*text = (struct span){ rest->data, end };
	*rest = span_after(*rest, end);
	return !length;
}

static bool parse_header_line(struct uftrace_kernel *data, struct span *rest)
{
	struct span line = span_take_line(rest), text;
	uint64_t number;

	if (span_take(&line, "TRACEFS: ")) {
		const struct span path = span_take_until(&line, ':');

		line = span_trim(line);
		return span_take_number(&line, 10, &number) && take_file(rest, number, &text) &&
		       add_tracefs_file(data, path, text);
	}
	if (span_take(&line, "PAGE_SIZE: ")) {
		if (!span_take_number(&line, 10, &number) || number < RING_SMALLEST_PAGE ||
		    number > LARGEST_PAGE)
			return false;
		data->page_size = (uint32_t)number;
	} else if (span_take(&line, "LONG_SIZE: ")) {
		data->kernel.long_size = span_is(line, "4") ? 4 : 8;
	} else if (span_take(&line, "ENDIAN: ")) {
		data->kernel.big_endian = span_is(line, "BE");
	}
	return true;
}

static void parse_header(struct uftrace_kernel *data, const char *path)
{
	bool complained = false;

	for (struct span rest = span_of(data->header->data, data->header->size); rest.length;) {
		const uint64_t offset = data->header->size - rest.length;

		if (parse_header_line(data, &rest) || complained)
			continue;
		catalog_damage(data->recording->trace.catalog, path, offset,
			       _("a section is cut short or overwritten"));
		complained = true;
	}
	for (size_t i = 0; i < COUNT_OF(data->graph); i++) {
		struct graph_format *graph = &data->graph[i];

		if (!graph->format)
			continue;
		graph->function = format_number(graph->format, "func");
		graph->depth = format_number(graph->format, "depth");
		if (!graph->function || !graph->depth)
			graph->format = NULL;
	}
}

static bool has_pages(const struct folder *folder)
{
	for (size_t i = 0; i < folder->files.count; i++) {
		if (uftrace_file_number(folder->files.items[i].name, "kernel-cpu") >= 0)
			return true;
	}
	return false;
}

struct uftrace_kernel *uftrace_kernel_open(struct recording *recording)
{
	struct catalog *catalog = recording->trace.catalog;
	struct input *input = uftrace_folder_find(&recording->folder, "kernel_header");
	struct block *header;

	if (!has_pages(&recording->folder))
		return NULL;
	if (!input) {
		uftrace_folder_lacks(&recording->folder, catalog, "kernel_header",
				     _("the kernel's calls and events cannot be decoded"));
		return NULL;
	}

	struct error *error = input_read_all(input, &header);

	if (error) {
		catalog_damage_error(catalog, error);
		return NULL;
	}

	struct uftrace_kernel *data = xcalloc(1, sizeof(*data));

	kernel_init(&data->kernel);
	pthread_mutex_init(&data->lock, NULL);
	data->kernel.big_endian = recording->info.big_endian;
	data->kernel.long_size = recording->info.word_size;
	data->kernel.load = load_table;
	data->kernel.trace = &recording->trace;
	data->recording = recording;
	data->header = header;
	data->page_size = 4096;
	parse_header(data, input->path);
	return data;
}

void uftrace_kernel_close(struct uftrace_kernel *data)
{
	if (!data)
		return;
	kernel_free(&data->kernel);
	block_unref(data->header);
	arena_free(&data->arena);
	map_free(&data->function_names);
	map_free(&data->event_names);
	pthread_mutex_destroy(&data->lock);
	free(data);
}

static uint32_t add_name(struct uftrace_kernel *data, char *name)
{
	const uint32_t id = catalog_add_string(data->recording->trace.catalog, name);

	free(name);
	return id;
}

static uint32_t function_name(struct uftrace_kernel *data, uint64_t address)
{
	pthread_mutex_lock(&data->lock);

	uint32_t name = (uint32_t)map_get(&data->function_names, address);

	if (!name) {
		const struct kernel_symbol *symbol =
			symbol_table_find(kernel_symbols(&data->kernel), address);

		if (symbol)
			name = catalog_add_name(data->recording->trace.catalog, symbol->name.data,
						symbol->name.length);
		if (!name)
			name = add_name(data, xasprintf("<%" PRIx64 ">", address));
		if (data->function_names.count < LIMIT_UFTRACE_ADDRESSES)
			map_set(&data->function_names, address, name);
	}
	pthread_mutex_unlock(&data->lock);
	return name;
}

static uint32_t event_name(struct uftrace_kernel *data, const struct event_format *format)
{
	pthread_mutex_lock(&data->lock);

	uint32_t name = (uint32_t)map_get(&data->event_names, format->id);

	if (!name) {
		name = add_name(data, xasprintf("%s:%s", format->system, format->name));
		map_set(&data->event_names, format->id, name);
	}
	pthread_mutex_unlock(&data->lock);
	return name;
}

static void fill_call(struct uftrace_kernel *data, const uint8_t *payload, enum record_type type,
		      struct event *event)
{
	const struct graph_format *graph = &data->graph[type];
	const int64_t depth = (int64_t)field_number(graph->depth, payload);

	event->type = TYPE_KERNEL_CALL;
	event->kind = type == RECORD_EXIT ? EVENT_EXIT : EVENT_ENTER;
	event->extra = field_number(graph->function, payload);
	event->name = event->function = function_name(data, event->extra);
	event->domain = DOMAIN_KERNEL;
	event->level = (uint16_t)CLAMP(depth, 0, LEVEL_NONE - 1);
}

/* Finds the task that the number in the field @name is the tid of. */
static bool task_in_field(const struct uftrace_kernel *data, const struct event_format *format,
			  const uint8_t *payload, const char *name, uint32_t *task)
{
	const struct event_field *field = format_number(format, name);

	return field &&
	       recording_task(data->recording, (uint32_t)field_number(field, payload), task);
}

/* Another task's event, such as the wake-up from an idle CPU, goes to the task that it is about. */
static bool find_subject(const struct uftrace_kernel *data, const struct event_format *format,
			 const uint8_t *payload, uint32_t *task)
{
	return task_in_field(data, format, payload, "next_pid", task) ||
	       task_in_field(data, format, payload, "child_pid", task) ||
	       task_in_field(data, format, payload, "pid", task);
}

static void fill_event(struct uftrace_kernel *data, const struct event_format *format,
		       struct ring_record record, struct event *event)
{
	event->type = TYPE_KERNEL_EVENT;
	event->name = event_name(data, format);
	event->payload = record.payload;
	event->size = record.size;

	struct linux_meaning known;
	const bool wakes =
		linux_event_meaning(span_from(format->system), span_from(format->name), &known) &&
		known.role == ROLE_WAKE;
	uint32_t woken;

	if (wakes && task_in_field(data, format, record.payload, "pid", &woken) &&
	    woken != event->task) {
		event->role = ROLE_WAKE;
		event->other = woken;
	}
}

static void decode_record(struct uftrace_cursor *cursor, struct batch *batch,
			  struct ring_record record, int64_t time)
{
	struct uftrace_kernel *data = recording_of(cursor->base.trace)->kernel;
	const struct event_format *format =
		kernel_format(&data->kernel, kernel_event_id(&data->kernel, record.payload));
	uint32_t task;

	if (!format || !format->pid || !format_accepts(format, record.payload, record.size)) {
		uftrace_stream_damage(
			cursor, batch, uftrace_stream_standin(cursor),
			_("a page holds records that kernel_header does not describe"));
		return;
	}
	cursor->time = time;

	const bool own = recording_task(data->recording,
					(uint32_t)field_number(format->pid, record.payload), &task);

	if (!own && !find_subject(data, format, record.payload, &task))
		return;

	struct event *event = &batch->events[batch->count++];

	*event = EVENT_BLANK;
	event->time = time;
	event->task = task;
	event->cpu = own ? (uint16_t)cursor->stream->number : CPU_NONE;
	if (format->flags)
		event->context = linux_context(field_number(format->flags, record.payload));
	if (format == data->graph[RECORD_ENTRY].format) {
		fill_call(data, record.payload, RECORD_ENTRY, event);
	} else if (format == data->graph[RECORD_EXIT].format) {
		fill_call(data, record.payload, RECORD_EXIT, event);
	} else {
		fill_event(data, format, record, event);
		block_list_add(batch->blocks, cursor->window.block);
	}
}

/* Returns whether the page is finished. */
static bool read_page(struct uftrace_cursor *cursor, struct batch *batch, struct ring_page *page)
{
	if (cursor->place[PLACE_POSITION]) {
		ring_page_resume(page, cursor->place[PLACE_POSITION], cursor->place[PLACE_CLOCK]);
	} else if (page->lost) {
		struct event *event =
			batch_add(batch, recording_of(cursor->base.trace), TYPE_LOST,
				  uftrace_stream_standin(cursor), (int64_t)page->time);

		event->amount = (uint32_t)MIN(page->lost_count, UINT32_MAX);
		event->cpu = (uint16_t)cursor->stream->number;
	}
	while (batch->count < batch->capacity) {
		struct ring_record record;
		const enum ring_step step = ring_page_next(page, &record);

		if (step == RING_EVENT) {
			decode_record(cursor, batch, record, (int64_t)page->time);
			continue;
		}
		if (step == RING_DAMAGED || page->cut)
			uftrace_stream_damage(cursor, batch, uftrace_stream_standin(cursor),
					      _("a page is cut short or overwritten"));
		return true;
	}
	cursor->place[PLACE_POSITION] = page->position;
	cursor->place[PLACE_CLOCK] = page->time;
	return false;
}

static void read_pages(struct uftrace_cursor *cursor, struct batch *batch)
{
	const struct uftrace_kernel *data = recording_of(cursor->base.trace)->kernel;

	while (batch_wants_more(batch) && cursor->offset < cursor->window.end) {
		const uint8_t *at;
		const size_t size =
			window_fetch(&cursor->window, cursor->offset, data->page_size, &at);
		struct ring_page page;

		if (size < data->page_size && cursor->base.trace->catalog->is_live)
			return;
		if (!ring_page_open(&page, &data->kernel, at, size, data->page_size))
			uftrace_stream_damage(cursor, batch, uftrace_stream_standin(cursor),
					      _("a page is cut short or overwritten"));
		else if (!read_page(cursor, batch, &page))
			return;
		cursor->offset += data->page_size;
		cursor->place[PLACE_POSITION] = cursor->place[PLACE_CLOCK] = 0;
	}
}

const struct stream_kind uftrace_kernel_streams = { "kernel-cpu", read_pages };

static const struct event_format *format_of(struct uftrace_kernel *data, const struct event *event)
{
	return kernel_format(&data->kernel, kernel_event_id(&data->kernel, event->payload));
}

void uftrace_kernel_text(struct uftrace_kernel *data, const struct event *event, struct text *out)
{
	text_string(out, " (");
	render_event_text(&data->kernel, format_of(data, event), event->payload, event->size, out);
	text_char(out, ')');
}

bool uftrace_kernel_module(struct uftrace_kernel *data, const struct event *event,
			   struct text *name)
{
	return symbol_table_module(kernel_symbols(&data->kernel), event->extra, name);
}

void uftrace_kernel_fields(struct uftrace_kernel *data, const struct event *event,
			   struct field_sink *sink)
{
	render_event_fields(&data->kernel, format_of(data, event), event->payload, event->size,
			    sink);
}
