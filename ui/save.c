#include "ui/save.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "index/export/blob.h"
#include "lib/i18n.h"
#include "ui/model/format.h"

struct saver {
	struct job job;
	struct ui_context *ui;
	struct index *index;
	bool written;
	char *path;
	struct error *error;

	struct request request;
	struct export_form form;

	struct field_sink sink;
	uint64_t ordinal, number;
	struct trace *trace;
};

static void run_export(struct job *job)
{
	struct saver *saver = CONTAINER_OF(job, struct saver, job);
	struct event_reader reader = { .index = saver->index };

	if (wait_for_index(saver->index, job) &&
	    request_find_range(&saver->request, &reader, index_set(saver->index)))
		saver->error = export_to_file(saver->index, &saver->request.selection, &saver->form,
					      saver->path, job);
	event_reader_release(&reader);
	saver->written = !job->cancelled;
}

static void visit_value(struct field_sink *sink, const struct value *value)
{
	struct saver *saver = CONTAINER_OF(sink, struct saver, sink);

	if (!--saver->number)
		saver->error = blob_save(saver->trace, value, BLOB_RAW, saver->path, &saver->job);
}

static void leave_value(struct field_sink *sink)
{
	(void)sink;
}

static void run_save(struct job *job)
{
	struct saver *saver = CONTAINER_OF(job, struct saver, job);
	struct event_reader reader = { .index = saver->index };
	const struct event *event = event_at(&reader, saver->ordinal);

	if (event) {
		saver->trace = event_trace(index_set(saver->index), event);
		saver->sink = (struct field_sink){ visit_value, leave_value };
		event_fields(index_set(saver->index), event, &saver->sink);
	}
	event_reader_release(&reader);
	saver->written = !job->cancelled;
}

static void start(struct saver *saver)
{
	struct error *error = selection_copy(saver->ui->selection, &saver->request);

	if (error)
		workspace_complain(saver->ui->workspace, error);
	else
		jobs_start(saver->ui->jobs, &saver->job);
}

static struct error *accept_consent(void *context, const char *line)
{
	struct saver *saver = context;

	if ((*line | 0x20) == 'y')
		start(saver);
	else
		workspace_say(saver->ui->workspace, "%s", _("nothing was written"));
	return NULL;
}

static struct error *accept_path(void *context, const char *line)
{
	struct saver *saver = context;
	static const struct prompt_kind consent = { N_("That file exists. Replace it? (y/n) "),
						    .accept = accept_consent, .one_key = true };
	const char *home = getenv("HOME");
	struct stat status;

	if (!*line)
		return NULL;
	free(saver->path);
	saver->path =
		home && !strncmp(line, "~/", 2) ? xasprintf("%s%s", home, line + 1) : xstrdup(line);

	struct error *error = protect_traces(saver->ui->doc->set, saver->path);

	if (!error && lstat(saver->path, &status))
		start(saver);
	else if (!error)
		prompt_open(&saver->ui->workspace->prompt, &consent, saver, "");
	return error;
}

static const struct prompt_kind path_prompt = {
	N_("Write to: "), N_("The name of the file. Ctrl-U clears the line, Esc cancels."),
	.accept = accept_path
};

static struct error *export_to(struct saver *saver, enum export_format format, const char *path)
{
	struct error *error = export_check(saver->ui->doc->set, saver->form.format = format);

	if (error || path)
		return error ? error : accept_path(saver, path);
	prompt_open(&saver->ui->workspace->prompt, &path_prompt, saver,
		    format == EXPORT_FOLDED ? "export.folded" : "export.json");
	return NULL;
}

static struct error *accept_format(void *context, const char *line)
{
	struct saver *saver = context;

	if (*line == 'f' || *line == 'c')
		workspace_complain(
			saver->ui->workspace,
			export_to(saver, *line == 'f' ? EXPORT_FOLDED : EXPORT_CHROME, NULL));
	return NULL;
}

struct saver *saver_new(struct ui_context *ui)
{
	struct saver *saver = xcalloc(1, sizeof(*saver));

	saver->ui = ui;
	return saver;
}

static void clear(struct saver *saver)
{
	jobs_drop(saver->ui->jobs, &saver->job);
	filter_free(&saver->request.selection.filter);
	span_kind_free(saver->form.spans);
	error_free(saver->error);
	free(saver->path);
	*saver = (struct saver){ .ui = saver->ui, .index = saver->ui->doc->index };
}

void saver_free(struct saver *saver)
{
	clear(saver);
	free(saver);
}

bool saver_is_in_the_way(struct saver *saver)
{
	if (job_is_pending(&saver->job))
		workspace_say(saver->ui->workspace, _("%s is still being written; %s cancels it"),
			      saver->path, action_key(ACTION_CANCEL));
	return job_is_pending(&saver->job);
}

static bool prepare(struct saver *saver, void (*run)(struct job *job))
{
	if (saver_is_in_the_way(saver))
		return false;
	clear(saver);
	saver->job = (struct job){ run, .label = label_exporting };
	return true;
}

void saver_export(struct saver *saver)
{
	static const struct prompt_kind format_prompt = {
		N_("Export as (c)hrome JSON or (f)olded stacks? "),
		N_("The range, the task and the filters apply."),
		.accept = accept_format,
		.one_key = true,
	};

	if (prepare(saver, run_export))
		prompt_open(&saver->ui->workspace->prompt, &format_prompt, saver, "");
}

struct error *saver_export_as(struct saver *saver, enum export_format format,
			      struct span_kind *spans, const char *path)
{
	if (!prepare(saver, run_export)) {
		span_kind_free(spans);
		return NULL;
	}
	saver->form.spans = spans;
	return export_to(saver, format, path);
}

/* The proposed name holds nothing that the trace chose. */
void saver_save_value(struct saver *saver, uint64_t ordinal, uint64_t number)
{
	struct ui_context *ui = saver->ui;
	const struct event *event = event_at(&ui->doc->reader, ordinal);

	if (!event || !prepare(saver, run_save))
		return;
	saver->ordinal = ordinal;
	saver->number = number;
	prompt_open(
		&ui->workspace->prompt, &path_prompt, saver,
		format_string("blob-%" PRIu64 ".bin", event_number(ui->doc->set, event, ordinal)));
}

void saver_update(struct saver *saver)
{
	struct ui_context *ui = saver->ui;

	if (!jobs_collect(ui->jobs, &saver->job) && !saver->job.cancelled)
		return;
	if (!saver->written)
		workspace_say(ui->workspace, _("cancelled; %s was not written"), saver->path);
	else if (saver->error)
		workspace_complain(ui->workspace, error_new("%s", saver->error->message));
	else if (spans_left_out(&saver->form.counts))
		workspace_say(ui->workspace, _("wrote %s; spans left out: %s"), saver->path,
			      format_count(spans_left_out(&saver->form.counts)));
	else
		workspace_say(ui->workspace, _("wrote %s"), saver->path);
	clear(saver);
}
