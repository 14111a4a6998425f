#include "index/export/blob.h"

#include <inttypes.h>
#include <unistd.h>

#include "index/export/export.h"
#include "index/query/event_reader.h"
#include "lib/i18n.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define MOST_PATHS_LISTED 8

/* Walks an event's fields twice: to count the values that are meant, and to write the only one. */
struct blob_search {
	struct field_sink sink;
	const struct options *options;
	struct trace *trace;
	bool writes;
	struct error *error;

	struct text path; /* of the present value, such as pInitialData[0].pSysMem */
	uint32_t depth;
	struct {
		size_t path_length;
		uint64_t members;
	} levels[LIMIT_NESTING + 2];

	uint64_t found, listed;
	struct text choices;
};

static enum blob_view chosen_view(const struct options *options)
{
	enum blob_view view = 0;

	/* Raw bytes could act on a terminal. */
	if (!options->values[OPTION_OUTPUT] && isatty(STDOUT_FILENO) &&
	    !strcmp(options->format, "raw"))
		return BLOB_HEX;
	while (view < BLOB_VIEW_COUNT && strcmp(options->format, blob_view_names[view]) != 0)
		view++;
	return view;
}

/* Without --field any blob is meant. With it, one whose path starts with that, or such a string. */
static bool is_meant(struct blob_search *search, const struct value *value)
{
	const char *wanted = search->options->values[OPTION_FIELD];
	const char *path = text_terminate(&search->path);

	if (!wanted)
		return value->kind == VALUE_BLOB;
	return !strncmp(path, wanted, strlen(wanted)) && strchr(".[", path[strlen(wanted)]);
}

static void visit_bytes(struct blob_search *search, const struct value *value)
{
	const char *output = search->options->values[OPTION_OUTPUT];
	const enum blob_view view = chosen_view(search->options);

	if (search->listed++ < MOST_PATHS_LISTED)
		text_printf(&search->choices, "%s%s", search->choices.length ? ", " : "",
			    text_terminate(&search->path));
	if (!is_meant(search, value))
		return;
	search->found++;
	if (search->writes)
		search->error = output ? blob_save(search->trace, value, view, output, NULL)
				       : blob_print(search->trace, value, view, output_write);
}

static void visit_value(struct field_sink *sink, const struct value *value)
{
	struct blob_search *search = CONTAINER_OF(sink, struct blob_search, sink);
	const uint64_t member = search->levels[search->depth].members++;

	search->path.length = search->levels[search->depth].path_length;
	if (value->name)
		text_printf(&search->path, "%s%s", search->depth ? "." : "", value->name);
	else
		text_printf(&search->path, "[%" PRIu64 "]", member);
	if (value->kind == VALUE_BLOB || value->kind == VALUE_STRING)
		visit_bytes(search, value);
	if (value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY) {
		search->levels[++search->depth].path_length = search->path.length;
		search->levels[search->depth].members = 0;
	}
}

static void leave_value(struct field_sink *sink)
{
	CONTAINER_OF(sink, struct blob_search, sink)->depth--;
}

static struct error *write_blob(struct session *session, const struct event *event,
				uint64_t ordinal)
{
	struct blob_search search = { .sink = { visit_value, leave_value },
				      .options = session->options,
				      .trace = event_trace(session->set, event) };
	const char *path = session->set->members[0].trace->path;
	const uint64_t number = event_number(session->set, event, ordinal);

	event_fields(session->set, event, &search.sink);
	search.writes = search.found == 1;
	if (search.writes)
		event_fields(session->set, event, &search.sink);
	else if (!search.listed)
		search.error =
			error_new(_("%s: #%" PRIu64 " has no blob and no string"), path, number);
	else
		search.error =
			error_new(_("%s: choose one value of #%" PRIu64 " with --field: %s%s"),
				  path, number, text_terminate(&search.choices),
				  search.listed > MOST_PATHS_LISTED ? ", ..." : "");
	text_free(&search.path);
	text_free(&search.choices);
	return search.error;
}

enum exit_status blob_run(const struct options *options)
{
	struct session session;

	if (!options->values[OPTION_AT]) {
		output_error(error_new("%s", _("'blob' needs --at POS, such as --at '#27'")));
		return EXIT_USAGE;
	}

	const enum exit_status status = session_open(&session, options);

	if (status)
		return status;

	const uint64_t ordinal = session_find(&session, &session.at, TIME_NONE, false);
	struct event_reader reader = { .index = session.index };
	const struct event *event = event_at(&reader, ordinal);
	struct error *error = options->values[OPTION_OUTPUT]
				      ? protect_traces(session.set, options->values[OPTION_OUTPUT])
				      : NULL;

	if (!error && !event)
		error = error_new(_("%s: has no call at or after '%s'"),
				  session.set->members[0].trace->path, options->values[OPTION_AT]);
	else if (!error)
		error = write_blob(&session, event, ordinal);
	event_reader_release(&reader);
	return session_close(&session, error);
}
