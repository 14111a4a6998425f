#include "index/export/export.h"

#include "index/export/writer.h"
#include "lib/i18n.h"
#include "lib/paths.h"
#include "lib/replace.h"
#include "loaders/origin.h"

struct error *export_check(const struct trace_set *set, enum export_format format)
{
	if (format == EXPORT_CHROME && set->clock == CLOCK_KIND_NONE)
		return error_new(_("%s: has no clock, and the chrome format needs times; export it "
				   "as folded, which counts its calls"),
				 set->members[0].trace->path);
	return NULL;
}

struct error *export_to_sink(struct index *index, const struct selection *selection,
			     struct export_form *form, struct export_sink *sink, struct job *job)
{
	const struct export_writer writer = {
		.walker = { .set = index_set(index) },
		.index = index,
		.selection = selection,
		.form = form,
		.job = job,
		.sink = sink,
	};
	struct error *error = export_check(index_set(index), form->format);

	if (error || !wait_for_index(index, job))
		return error;
	error = form->format == EXPORT_CHROME ? export_chrome(writer) : export_folded(writer);
	return error_first(error, filter_failure(&selection->filter));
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

	for (uint32_t i = 0; i < set->count; i++) {
		const struct origin *origin = set->members[i].trace->origin;

		touches |= origin && origin->file && same_file(path, origin->file);
	}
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
				struct export_form *form, const char *path, struct job *job)
{
	struct file_sink sink = { .sink = { write_to_file } };
	struct error *error = replacement_open(&sink.file, path, 0, job ? &job->cancelled : NULL);

	if (error)
		return error;
	error = export_to_sink(index, selection, form, &sink.sink, job);
	if (!error && !job_cancelled(job))
		return replacement_commit(&sink.file);
	replacement_abandon(&sink.file);
	return error;
}

struct error *export_to_file(struct index *index, const struct selection *selection,
			     struct export_form *form, const char *path, struct job *job)
{
	struct error *error = export_check(index_set(index), form->format);

	if (!error)
		error = protect_traces(index_set(index), path);
	if (!error)
		error = write_file(index, selection, form, path, job);
	if (!job_cancelled(job))
		return error;
	error_free(error);
	return NULL;
}
