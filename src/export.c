#include "index/export/export.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

static bool write_to_output(struct export_sink *sink, struct text *text)
{
	(void)sink;
	output_write(text);
	return true;
}

static struct error *export_selection(struct session *session, enum export_format format)
{
	const char *path = session->options->values[OPTION_OUTPUT];

	session_finish_index(session);
	session_find_range(session);
	if (path && strcmp(path, "-") != 0)
		return export_to_file(session->index, &session->selection, format, path, NULL);
	return export_to_sink(session->index, &session->selection, format,
			      &(struct export_sink){ write_to_output }, NULL);
}

enum exit_status export_run(const struct options *options)
{
	const enum export_format format =
		strcmp(options->format, "folded") != 0 ? EXPORT_CHROME : EXPORT_FOLDED;
	struct session session;
	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;

	struct error *error = export_check(session.set, format);

	return session_close(&session, error ? error : export_selection(&session, format));
}
