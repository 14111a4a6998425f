/* uftrace data directories: the loader's table, and the operations that every stream shares. */
#include "loaders/uftrace/kernel.h"
#include "loaders/uftrace/notes.h"
#include "loaders/uftrace/programs.h"
#include "loaders/uftrace/uftrace.h"

static void name_types(struct recording *recording)
{
	static const char *const names[COUNT_OF(recording->type_names)] = {
		[TYPE_LOST] = "LOST",
		[TYPE_SWITCH_OUT] = "linux:sched-out",
		[TYPE_PREEMPTED] = "linux:sched-out (pre-empted)",
		[TYPE_SWITCH_IN] = "linux:sched-in",
		[TYPE_TASK_NEW] = "linux:task-new",
		[TYPE_TASK_EXIT] = "linux:task-exit",
		[TYPE_TASK_NAME] = "linux:task-name",
		[TYPE_EXTERNAL] = "external-data",
	};
	struct catalog *catalog = recording->trace.catalog;

	for (size_t type = 0; type < COUNT_OF(names); type++)
		recording->type_names[type] = catalog_add_string(catalog, names[type]);
	recording->wait_names[false] = catalog_add_string(catalog, "linux:schedule");
	recording->wait_names[true] = catalog_add_string(catalog, "linux:schedule (pre-empted)");
}

static struct error *recording_open(struct trace *trace)
{
	struct recording *recording = recording_of(trace);
	const struct folder *folder = &recording->folder;
	const struct uftrace_info *info = &recording->info;
	struct error *error = uftrace_folder_open(&recording->folder, trace);

	if (!error)
		error = uftrace_info_read(&recording->info, folder, trace->catalog);
	if (error)
		return error;

	const char *const host = uftrace_info_value(info, "osinfo", "hostname=");

	trace->machine = catalog_add_host(trace->catalog, host, strlen(host), false);
	trace->opens_on_calls = trace->has_untracked_text = true;
	recording->metadata_hash = uftrace_hash_metadata(recording);
	name_types(recording);
	uftrace_sessions_read(&recording->sessions, folder, trace->catalog,
			      uftrace_info_value(info, "exename", ""));
	uftrace_info_set_times(&recording->info, folder, recording->sessions.all.items[0]->start,
			       trace);
	uftrace_modules_init(&recording->modules, trace->catalog, folder, info,
			     trace->options->sysroot);
	uftrace_sites_init(&recording->sites, info, &recording->modules);
	uftrace_notes_read(recording);
	recording->kernel = uftrace_kernel_open(recording);
	return uftrace_streams_find(recording);
}

static void recording_close(struct trace *trace)
{
	struct recording *recording = recording_of(trace);

	uftrace_kernel_close(recording->kernel);
	free(recording->streams.items);
	map_free(&recording->tasks);
	map_free(&recording->note_names);
	uftrace_sites_free(&recording->sites, &recording->sessions);
	uftrace_modules_free(&recording->modules);
	uftrace_sessions_free(&recording->sessions);
	uftrace_info_free(&recording->info);
	free(recording->folder.files.items);
}

static struct uftrace_cursor *cursor_of(struct stream_cursor *base)
{
	return CONTAINER_OF(base, struct uftrace_cursor, base);
}

static struct stream_cursor *cursor_open(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct uftrace_cursor *cursor = xcalloc(1, sizeof(*cursor));

	cursor->base.trace = trace;
	cursor->stream = &recording_of(trace)->streams.items[stream];
	cursor->window = window_of(trace->catalog, cursor->stream->input, read_size);
	return &cursor->base;
}

static void cursor_close(struct stream_cursor *base)
{
	window_free(&cursor_of(base)->window);
	free(cursor_of(base));
}

static void cursor_read(struct stream_cursor *base, struct batch *batch)
{
	struct uftrace_cursor *cursor = cursor_of(base);

	cursor->stream->kind->read(cursor, batch);
	base->progress = MIN(cursor->offset, cursor->window.end);
	if (!batch->count)
		window_free(&cursor->window);
}

static void cursor_save(const struct stream_cursor *base, struct text *out)
{
	const struct uftrace_cursor *cursor = CONTAINER_OF(base, const struct uftrace_cursor, base);

	text_varint(out, cursor->offset);
	text_varint(out, (uint64_t)cursor->time);
	for (size_t i = 0; i < COUNT_OF(cursor->place); i++)
		text_varint(out, cursor->place[i]);
}

static void cursor_restore(struct stream_cursor *base, struct reader *saved)
{
	struct uftrace_cursor *cursor = cursor_of(base);
	const uint64_t offset = reader_varint(saved);

	base->progress = cursor->offset = MIN(offset, cursor->window.end);
	cursor->time = (int64_t)reader_varint(saved);
	for (size_t i = 0; i < COUNT_OF(cursor->place); i++)
		cursor->place[i] = reader_varint(saved);
}

static bool locate(struct trace *trace, const struct event *event, struct text *path,
		   uint32_t *line)
{
	struct debug_details details = { 0 };

	if (event->type < TYPE_UNDECODED_CALL || !event_site(event)->place.symbol)
		return false;

	const struct place *place = &event_site(event)->place;

	uftrace_debug_details(&recording_of(trace)->modules, place->module, place->symbol,
			      &details);

	const bool found = details.file.length;

	text_append(path, details.file.data, details.file.length);
	*line = details.line;
	uftrace_debug_details_free(&details);
	return found || uftrace_program_locate(&recording_of(trace)->modules, place, path, line);
}

static bool name_module(struct trace *trace, const struct event *event, struct text *name)
{
	if (event->type == TYPE_KERNEL_CALL)
		return uftrace_kernel_module(recording_of(trace)->kernel, event, name);
	if (event->type < TYPE_UNDECODED_CALL || !event_site(event)->place.module)
		return false;
	text_string(name, uftrace_base_name(event_site(event)->place.module->path));
	return true;
}

static bool find_module_path(struct trace *trace, const struct event *event, struct text *path)
{
	(void)trace;
	if (event->type < TYPE_UNDECODED_CALL || !event_site(event)->place.module)
		return false;
	text_string(path, event_site(event)->place.module->path);
	return true;
}

/* A function's values are "arg1", "fparg1" and "retval". The kernel's calls can have any fields. */
static bool calls_may_have(struct trace *trace, const char *name)
{
	return recording_of(trace)->kernel || strstr(name, "arg") || !strcmp(name, "retval") ||
	       !strcmp(name, "caller");
}

static void save_state(struct trace *trace, struct text *out)
{
	struct modules *modules = &recording_of(trace)->modules;

	pthread_mutex_lock(&modules->lock);
	sysroot_save(&modules->root, out);
	pthread_mutex_unlock(&modules->lock);
}

static bool load_state(struct trace *trace, struct reader *saved)
{
	return sysroot_is_unchanged(&recording_of(trace)->modules.root, saved);
}

static void describe(struct trace *trace, struct fact_sink *sink)
{
	uftrace_info_describe(&recording_of(trace)->info, trace, sink);
}

const struct loader uftrace_loader = {
	.name = "uftrace",
	.default_path = "uftrace.data",
	.version = 5,
	.trace_size = sizeof(struct recording),
	.probe = uftrace_probe,
	.open = recording_open,
	.close = recording_close,
	.cursor_open = cursor_open,
	.cursor_close = cursor_close,
	.read = cursor_read,
	.save = cursor_save,
	.restore = cursor_restore,
	.save_state = save_state,
	.load_state = load_state,
	.identify_stream = uftrace_identify_stream,
	.text = uftrace_text,
	.may_hold = uftrace_may_hold,
	.fields = uftrace_fields,
	.locate = locate,
	.module = name_module,
	.module_path = find_module_path,
	.calls_may_have = calls_may_have,
	.describe = describe,
	.print = uftrace_print,
	.print_start = uftrace_print_start,
	.print_end = uftrace_print_end,
};
