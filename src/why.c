#include <inttypes.h>

#include "index/analysis/why/lines.h"
#include "index/export/why_json.h"
#include "index/request/why_options.h"
#include "lib/i18n.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

static void print_text(const struct why_answer *answer)
{
	struct why_lines lines = { 0 };
	struct text out = { 0 };

	why_lines_fill(&lines, answer);
	for (size_t i = 0; i < lines.rows.count; i++)
		text_printf(&out, "%s\n", lines.rows.items[i].text);
	output_write(&out);
	text_free(&out);
	why_lines_free(&lines);
}

static void print_json(const struct why_answer *answer)
{
	why_print_json(answer, output_write);
	if (answer->excess.is_truncated)
		output_note(
			xasprintf(_("the calls have more than %d paths; the rest count as their "
				    "callers' self time"),
				  LIMIT_WHY_PATHS));
	if (answer->locks.dropped)
		output_note(xasprintf(_("only the %d longest locking calls are looked at; %" PRIu64
					" more slept"),
				      LIMIT_WHY_LOCKS, answer->locks.dropped));
}

static struct error *explain(struct session *session, int64_t tid)
{
	const char *const *values = session->options->values;
	struct why_question question = { .kind = values[OPTION_AT] ? WHY_CALL : WHY_TRACE };
	struct why_answer answer = { 0 };
	struct error *error = NULL;

	session_finish_index(session);
	if (values[OPTION_AT])
		question.ordinal = session_find(session, &session->at, TIME_NONE, false);
	if (values[OPTION_TID]) {
		session_find_range(session);
		error = why_about_thread(&question, session->index, tid, &session->selection);
	}
	if (!error)
		error = why_ask(&answer, session->index, question, NULL);
	if (!error && !strcmp(session->options->format, "json"))
		print_json(&answer);
	else if (!error)
		print_text(&answer);
	why_answer_free(&answer);
	return error_prefix(error, session->set->members[0].trace->path);
}

enum exit_status why_run(const struct options *options)
{
	struct session session;
	int64_t tid = 0;
	struct error *error = why_options_check(options, &tid);

	if (error) {
		output_error(error);
		return EXIT_USAGE;
	}

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;
	/* The thread is no filter here, and why_about_thread() says if there is none. */
	filter_free(&session.selection.filter);
	return session_close(&session, explain(&session, tid));
}
