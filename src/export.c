#include "index/export/export.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/spans.h"

static bool write_to_output(struct export_sink *sink, struct text *text)
{
	(void)sink;
	output_write(text);
	return true;
}

static struct error *export_selection(struct session *session, struct export_form *form)
{
	const char *path = session->options->values[OPTION_OUTPUT];

	session_finish_index(session);
	session_find_range(session);
	if (path && strcmp(path, "-") != 0)
		return export_to_file(session->index, &session->selection, form, path, NULL);
	return export_to_sink(session->index, &session->selection, form,
			      &(struct export_sink){ write_to_output }, NULL);
}

enum exit_status export_run(const struct options *options)
{
	struct export_form form = { .format = strcmp(options->format, "folded") != 0
						      ? EXPORT_CHROME
						      : EXPORT_FOLDED };
	struct session session;
	enum exit_status status = options->values[OPTION_SPANS]
					  ? spans_open(&session, options, &form.spans)
					  : session_open(&session, options);

	if (status)
		return status;

	struct error *error = export_check(session.set, form.format);

	if (!error)
		error = export_selection(&session, &form);
	status = form.spans ? spans_close(&session, form.spans, &form.counts, error)
			    : session_close(&session, error);
	span_kind_free(form.spans);
	return status;
}
