#include "index/export/export.h"

#include "index/export/writer.h"
#include "lib/i18n.h"
#include "lib/paths.h"
#include "lib/replace.h"

static bool is_cancelled(const struct job_control *control)
{
	return control && control->cancelled;
}

void export_flush(struct export_writer *writer)
{
	if (!writer->walker.stop)
		writer->walker.stop = is_cancelled(writer->control) ||
				      !writer->sink->write(writer->sink, &writer->out);
	writer->out.length = 0;
}

bool export_walk(struct export_writer *writer)
{
	return scan_calls(writer->index, writer->selection, &writer->walker, writer->control) &&
	       !writer->walker.stop;
}

void export_finish(struct export_writer *writer)
{
	export_flush(writer);
	text_free(&writer->out);
	call_walker_free(&writer->walker);
}

struct error *export_check(const struct trace_set *set, enum export_format format)
{
	if (format == EXPORT_CHROME && set->clock == CLOCK_KIND_NONE)
		return error_new(_("%s: has no clock, and the chrome format needs times; export it "
				   "as folded, which counts its calls"),
				 set->members[0].trace->path);
	return NULL;
}

struct error *export_to_sink(struct index *index, const struct selection *selection,
			     enum export_format format, struct export_sink *sink,
			     struct job_control *control)
{
	const struct export_writer writer = {
		.walker = { .set = index_set(index) },
		.index = index,
		.selection = selection,
		.control = control,
		.sink = sink,
	};
	struct error *error = export_check(index_set(index), format);

	if (error || !wait_for_index(index, control))
		return error;
	if (format == EXPORT_CHROME)
		export_chrome(writer);
	else
		export_folded(writer);
	return filter_failure(&selection->filter);
}

/* Whether @input belongs to a trace that is a folder, and lies directly in @folder. */
static bool is_in_trace_folder(const struct trace_set *set, const char *input, const char *folder)
{
	char *parent = folder_of(input);
	bool found = same_file(parent, folder);

	for (uint32_t i = 0; found && i < set->count; i++)
		found = strcmp(set->members[i].trace->path, input) != 0;
	free(parent);
	return found;
}

struct error *protect_traces(const struct trace_set *set, const char *path)
{
	struct inputs *inputs = &set->catalog->inputs;
	char *parent = folder_of(path);
	bool touches = false;

	pthread_mutex_lock(&inputs->lock);
	for (size_t i = 0; i < inputs->files.count && !touches; i++) {
		const char *input = inputs->files.items[i]->path;

		touches = same_file(path, input) || is_in_trace_folder(set, input, parent);
	}
	pthread_mutex_unlock(&inputs->lock);
	free(parent);
	return touches ? error_new(_("%s: writing there would change the trace; choose another "
				     "place"),
				   path)
		       : NULL;
}

struct file_sink {
	struct export_sink sink;
	struct replacement file;
};

static bool write_to_file(struct export_sink *sink, struct text *text)
{
	return replacement_write(&CONTAINER_OF(sink, struct file_sink, sink)->file, text->data,
				 text->length);
}

static struct error *write_file(struct index *index, const struct selection *selection,
				enum export_format format, const char *path,
				struct job_control *control)
{
	struct file_sink sink = { .sink = { write_to_file } };
	struct error *error =
		replacement_open(&sink.file, path, 0, control ? &control->cancelled : NULL);

	if (error)
		return error;
	error = export_to_sink(index, selection, format, &sink.sink, control);
	if (!error && !is_cancelled(control))
		return replacement_commit(&sink.file);
	replacement_abandon(&sink.file);
	return error;
}

struct error *export_to_file(struct index *index, const struct selection *selection,
			     enum export_format format, const char *path,
			     struct job_control *control)
{
	struct error *error = export_check(index_set(index), format);

	if (!error)
		error = protect_traces(index_set(index), path);
	if (!error)
		error = write_file(index, selection, format, path, control);
	if (!is_cancelled(control))
		return error;
	error_free(error);
	return NULL;
}
