#include "ui/save.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "index/export/export.h"
#include "lib/i18n.h"
#include "lib/replace.h"
#include "ui/model/format.h"

#define COPY_BYTES (1 << 20)

struct transfer {
	struct job job;
	void (*run)(struct job *job);
	struct index *index;
	char *path;
	struct error *error;

	struct selection selection;
	enum export_format format;

	struct field_sink sink;
	uint64_t ordinal, number;
	struct trace *trace;
};

static void run_export(struct job *job)
{
	struct transfer *transfer = CONTAINER_OF(job, struct transfer, job);

	transfer->error = export_to_file(transfer->index, &transfer->selection, transfer->format,
					 transfer->path, &job->control);
}

static struct error *write_value(struct transfer *transfer, const struct value *value)
{
	struct job_control *control = &transfer->job.control;
	struct replacement file;
	struct error *error = replacement_open(&file, transfer->path, 0, &control->cancelled);
	uint64_t done = 0;

	if (error)
		return error;

	uint8_t *bytes = xmalloc(COPY_BYTES);
	bool writable = true;

	for (size_t size = 1; size && writable && done < value->size && !control->cancelled;
	     done += size) {
		size = value_read(transfer->trace, value, done, bytes, COPY_BYTES);
		writable = replacement_write(&file, bytes, size);
		control->percent = (uint32_t)(done * 100 / value->size);
	}
	free(bytes);
	if (done == value->size || !writable)
		return replacement_commit(&file);
	replacement_abandon(&file);
	return error_new(P_("%s: not written, since the trace holds only %" PRIu64 " of %" PRIu64
			    " byte",
			    "%s: not written, since the trace holds only %" PRIu64
			    " of the %" PRIu64 " bytes",
			    value->size),
			 transfer->path, done, value->size);
}

static void visit_value(struct field_sink *sink, const struct value *value)
{
	struct transfer *transfer = CONTAINER_OF(sink, struct transfer, sink);

	if (!--transfer->number)
		transfer->error = write_value(transfer, value);
}

static void leave_value(struct field_sink *sink)
{
	(void)sink;
}

static void run_save(struct job *job)
{
	struct transfer *transfer = CONTAINER_OF(job, struct transfer, job);
	struct cursor cursor = { .index = transfer->index };
	const struct event *event = cursor_get(&cursor, transfer->ordinal);

	if (event) {
		transfer->trace = event_trace(index_set(transfer->index), event);
		transfer->sink = (struct field_sink){ visit_value, leave_value };
		event_fields(index_set(transfer->index), event, &transfer->sink);
	}
	cursor_release(&cursor);
}

static void start(struct browser *browser)
{
	browser->transfer->selection = browser_selection(browser);
	job_start(&browser->jobs, &browser->transfer->job, browser->transfer->run);
	transfer_update(browser);
}

static struct error *accept_consent(struct browser *browser, const char *line)
{
	if ((*line | 0x20) == 'y')
		start(browser);
	else
		browser_say(browser, "%s", _("nothing was written"));
	return NULL;
}

static struct error *accept_path(struct browser *browser, const char *line)
{
	static const struct prompt_kind consent = { N_("That file exists. Replace it? (y/n) "),
						    .accept = accept_consent, .one_key = true };
	struct transfer *transfer = browser->transfer;
	const char *home = getenv("HOME");
	struct stat status;

	if (!*line)
		return NULL;
	free(transfer->path);
	transfer->path =
		home && !strncmp(line, "~/", 2) ? xasprintf("%s%s", home, line + 1) : xstrdup(line);

	struct error *error = protect_traces(browser->set, transfer->path);

	if (!error && lstat(transfer->path, &status))
		start(browser);
	else if (!error)
		prompt_open(&browser->prompt, &consent, "");
	return error;
}

static const struct prompt_kind path_prompt = {
	N_("Write to: "), N_("The name of the file. Ctrl-U clears the line, Esc cancels."),
	.accept = accept_path
};

static struct error *accept_format(struct browser *browser, const char *line)
{
	const bool folded = *line == 'f';

	if (!folded && *line != 'c')
		return NULL;
	browser->transfer->format = folded ? EXPORT_FOLDED : EXPORT_CHROME;

	struct error *error = export_check(browser->set, browser->transfer->format);

	if (error)
		browser_complain(browser, error);
	else
		prompt_open(&browser->prompt, &path_prompt,
			    folded ? "export.folded" : "export.json");
	return NULL;
}

bool transfer_is_in_the_way(struct browser *browser)
{
	const bool running = browser->transfer && job_is_out(&browser->transfer->job);

	if (running)
		browser_say(browser, _("%s is still being written; %s cancels it"),
			    browser->transfer->path, action_key(ACTION_CANCEL));
	return running;
}

static bool prepare(struct browser *browser, void (*run)(struct job *job))
{
	if (transfer_is_in_the_way(browser))
		return false;
	transfer_free(browser);
	browser->transfer = xcalloc(1, sizeof(*browser->transfer));
	browser->transfer->run = run;
	browser->transfer->index = browser->index;
	return true;
}

void transfer_export(struct browser *browser)
{
	static const struct prompt_kind format_prompt = {
		N_("Export as (c)hrome JSON or (f)olded stacks? "),
		N_("The range, the task and the filters apply."),
		.accept = accept_format,
		.one_key = true,
	};

	if (prepare(browser, run_export))
		prompt_open(&browser->prompt, &format_prompt, "");
}

/* The proposed name holds nothing that the trace chose. */
void transfer_value(struct browser *browser, uint64_t ordinal, uint64_t number)
{
	const struct event *event = cursor_get(&browser->cursor, ordinal);

	if (!event || !prepare(browser, run_save))
		return;
	browser->transfer->ordinal = ordinal;
	browser->transfer->number = number;
	prompt_open(
		&browser->prompt, &path_prompt,
		format_string("blob-%" PRIu64 ".bin", event_number(browser->set, event, ordinal)));
}

void transfer_update(struct browser *browser)
{
	struct transfer *transfer = browser->transfer;

	if (!transfer || (!job_collect(&transfer->job) && !transfer->job.was_cancelled))
		return;
	if (transfer->job.was_cancelled && !transfer->job.finished)
		browser_say(browser, _("cancelled; %s was not written"), transfer->path);
	else if (transfer->error)
		browser_complain(browser, error_new("%s", transfer->error->message));
	else
		browser_say(browser, _("wrote %s"), transfer->path);
	transfer_free(browser);
}

void transfer_free(struct browser *browser)
{
	if (!browser->transfer)
		return;
	job_cancel(&browser->transfer->job);
	error_free(browser->transfer->error);
	free(browser->transfer->path);
	free(browser->transfer);
	browser->transfer = NULL;
}
