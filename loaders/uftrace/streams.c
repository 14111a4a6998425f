/* Which streams a recording has, and what all their kinds share. */
#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/uftrace/recording.h"

#define USUAL_TID_WIDTH 6

static void add_stream(struct recording *recording, struct uftrace_stream stream)
{
	*ARRAY_ADD(&recording->streams) = stream;
	recording->trace.stream_bytes += stream.input->size;
}

uint32_t uftrace_thread_task(const struct recording *recording, int32_t tid)
{
	struct catalog *catalog = recording->trace.catalog;
	const struct task_key key = { .number = tid,
				      .kind = TASK_THREAD,
				      .machine = recording->trace.machine };
	const uint32_t task = catalog_add_task(
		catalog, key, uftrace_scope_at(&recording->sessions, tid, 0).session->comm);

	catalog_task(catalog, task)->pid = uftrace_process_of(&recording->sessions, tid);
	return task;
}

static void add_thread(struct recording *recording, int32_t tid, struct input *input)
{
	uint32_t task;

	if (recording_task(recording, (uint32_t)tid, &task))
		return;
	task = uftrace_thread_task(recording, tid);
	map_set(&recording->tasks, (uint32_t)tid, task + 1);
	recording->tid_width = MAX(recording->tid_width, decimal_length((uint64_t)tid));
	add_stream(recording, (struct uftrace_stream){ &uftrace_call_streams, input, tid, task });
}

/*
 * The recorder makes no file for a thread that was filtered out or that never left its first call,
 * so only the lack of the first thread's, with no filter, is certain to be damage.
 */
static void report_absent(struct recording *recording, int32_t first, size_t count, bool has_main)
{
	struct catalog *catalog = recording->trace.catalog;
	char *name = xasprintf("%d.dat", first);

	if (has_main && !uftrace_info_has_filters(&recording->info))
		uftrace_folder_lacks(&recording->folder, catalog, name,
				     _("the calls of the program's first thread are lost"));
	else
		catalog_warn(catalog,
			     P_("%s/%s: no such file; %zu listed thread recorded nothing, "
				"or its file was removed",
				"%s/%s: no such file; %zu listed threads recorded nothing, "
				"or their files were removed",
				count),
			     recording->folder.path, name, count);
	free(name);
}

static void add_listed_threads(struct recording *recording)
{
	const char *at = uftrace_info_value(&recording->info, "taskinfo", "tids=");
	int32_t first_absent = 0;
	size_t absent = 0;
	bool main_absent = false;

	for (char *end; *at; at = end + (*end != '\0')) {
		const long tid = strtol(at, &end, 10);

		if (tid <= 0 || tid > INT32_MAX)
			continue;

		char name[NUMBER_ROOM + sizeof(".dat")];

		memcpy(put_signed(name, tid), ".dat", sizeof(".dat"));

		struct input *input = uftrace_folder_find(&recording->folder, name);
		const bool is_main = tid == recording->sessions.all.items[0]->pid;

		if (input) {
			add_thread(recording, (int32_t)tid, input);
			continue;
		}
		if (!absent++ || is_main)
			first_absent = (int32_t)tid;
		main_absent |= is_main;
	}
	if (absent)
		report_absent(recording, first_absent, absent, main_absent);
}

static int compare_streams(const void *left, const void *right)
{
	const struct uftrace_stream *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

static void add_numbered(struct recording *recording, const struct stream_kind *kind)
{
	const size_t first = recording->streams.count;

	for (size_t i = 0; i < recording->folder.files.count; i++) {
		const struct folder_file *file = &recording->folder.files.items[i];
		const int32_t number = uftrace_file_number(file->name, kind->prefix);

		if (number < 0)
			continue;
		if (kind == &uftrace_call_streams)
			add_thread(recording, number, file->input);
		else if (number >= LIMIT_CPUS)
			catalog_damage(recording->trace.catalog, file->input->path, OFFSET_NONE,
				       _("the CPU's number is past the limit of %d"), LIMIT_CPUS);
		else if (file->input->size)
			add_stream(recording,
				   (struct uftrace_stream){ kind, file->input, number, 0 });
	}
	if (recording->streams.count > first)
		sort_items(recording->streams.items + first, recording->streams.count - first,
			   sizeof(struct uftrace_stream), compare_streams);
}

struct error *uftrace_streams_find(struct recording *recording)
{
	struct input *external = uftrace_folder_find(&recording->folder, "extern.dat");

	recording->tid_width = USUAL_TID_WIDTH;
	add_listed_threads(recording);
	add_numbered(recording, &uftrace_call_streams);
	if (recording->kernel)
		add_numbered(recording, &uftrace_kernel_streams);
	add_numbered(recording, &uftrace_perf_streams);
	if (external)
		add_stream(recording,
			   (struct uftrace_stream){ &uftrace_external_streams, external, 0, 0 });
	if (recording->streams.count > LIMIT_STREAMS)
		return error_new(_("%s: more threads and CPUs than the limit of %d"),
				 recording->folder.path, LIMIT_STREAMS);
	recording->trace.stream_count = (uint32_t)recording->streams.count;
	return NULL;
}

uint32_t uftrace_stream_standin(const struct uftrace_cursor *cursor)
{
	const struct recording *recording = recording_of(cursor->base.trace);
	struct catalog *catalog = recording->trace.catalog;
	const char *name = uftrace_base_name(cursor->stream->input->path);
	const struct stream_kind *kind = cursor->stream->kind;
	/* In the streams' order, but unlike their numbers it stays when threads are added. */
	const int64_t place = (kind == &uftrace_kernel_streams ? 0
			       : kind == &uftrace_perf_streams ? LIMIT_CPUS
							       : 2 * LIMIT_CPUS) +
			      cursor->stream->number;

	/* Clear of the CPU numbers that other formats' stand-ins have. */
	const struct task_key key = {
		.number = -(int64_t)LIMIT_STREAMS * (recording->trace.source + 2) + place,
		.kind = TASK_STANDIN,
	};

	return catalog_add_task(catalog, key, catalog_add_name(catalog, name, strcspn(name, ".")));
}

void uftrace_stream_damage(struct uftrace_cursor *cursor, struct batch *batch, uint32_t task,
			   const char *cause)
{
	const struct recording *recording = recording_of(cursor->base.trace);
	const int64_t time = cursor->time ? cursor->time : recording->sessions.all.items[0]->start;

	catalog_damage(recording->trace.catalog, cursor->stream->input->path, cursor->offset, "%s",
		       cause);
	batch_add(batch, recording, TYPE_LOST, task, time)->flags = EVENT_DAMAGED;
}
