#include "src/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

#include "index/analysis/overview.h"
#include "index/request/frame_end.h"
#include "index/select/expression_check.h"
#include "lib/i18n.h"
#include "src/output.h"
#include "src/progress.h"
#include "ui/screen.h"

static struct error *parse_values(struct session *session)
{
	struct request request;
	struct error *error = request_compile(session->options, session->set, &request);

	filter_free(&session->selection.filter);
	session->at = request.at;
	session->from = request.from;
	session->to = request.to;
	session->selection = request.selection;
	return error;
}

/* A trace that has only been started is waited for, and the user is told if that takes a while. */
static struct error *start_following(struct session *session, const struct open_options *options)
{
	struct edition first = { 0 };
	bool has_told = false;

	session->follower = follower_new(session->options->traces.items,
					 session->options->traces.count, options);
	follower_stop_with(session->follower, STDOUT_FILENO);
	while (!first.set) {
		struct error *error =
			follower_next(session->follower, NULL, FOLLOW_FOREVER, &first);

		if (!first.set && follower_has_ended(session->follower))
			return error ? error : error_new("%s", _("nobody reads the output"));
		if (error && !has_told)
			fprintf(stderr, _("tracenav: waiting for more of the trace: %s\n"),
				error->message);
		has_told |= error != NULL;
		error_free(error);
	}
	session->set = first.set;
	return NULL;
}

static enum exit_status open_traces(struct session *session, const struct options *options,
				    copy_watcher *watcher)
{
	const char *frame_end = options->values[OPTION_FRAME_END];
	struct error *in_config = frame_end ? NULL : frame_end_configured(&frame_end);
	const struct open_options open_options = { .sysroot = options->values[OPTION_SYSROOT],
						   .frame_end = frame_end && *frame_end ? frame_end
											: NULL,
						   .watcher = watcher };
	enum exit_status status = EXIT_USAGE;

	*session = (struct session){ .options = options, .selection = SELECTION_ALL };

	/* Once for their form, before any trace is touched, and again for their meaning in it. */
	struct error *error = parse_values(session);

	if (!error &&
	    (error = options->values[OPTION_FOLLOW]
			     ? start_following(session, &open_options)
			     : trace_set_open(options->traces.items, options->traces.count,
					      &open_options, &session->set)))
		status = EXIT_FAILED;
	progress_erase();
	/* A mistake in that line of the configuration concerns no other kind of trace. */
	if (!error && in_config && session->set->has_frames) {
		error = in_config;
		status = EXIT_FAILED;
	} else {
		error_free(in_config);
	}
	if (!error && options->values[OPTION_FRAME_END] && !session->set->has_frames)
		error = error_new("%s", _("--frame-end needs a trace of graphics calls"));
	if (!error)
		error = parse_values(session);
	if (!error)
		return EXIT_DONE;
	screen_stop();
	output_error(error);
	follower_free(session->follower);
	filter_free(&session->selection.filter);
	trace_set_close(session->set);
	return status;
}

enum exit_status session_open_traces(struct session *session, const struct options *options)
{
	return open_traces(session, options, progress_watch_copy);
}

enum exit_status session_open_for_browser(struct session *session, const struct options *options)
{
	screen_want_ascii(options->values[OPTION_ASCII]);
	return open_traces(session, options, screen_watch_copy);
}

struct index *session_index(struct session *session)
{
	if (!session->index)
		session->index =
			index_open(session->set,
				   &(struct index_options){
					   .rebuild = session->options->values[OPTION_REBUILD] });
	return session->index;
}

/* Waits for more than @slices. Draws the bar if that takes long. */
static bool wait_with_progress(struct session *session, uint64_t slices)
{
	const struct index_progress progress =
		index_wait(session_index(session), slices, PROGRESS_MILLISECONDS);

	if (!progress.complete && progress.slices <= slices) {
		char *caption = xasprintf(progress.preparing ? _("sorting %" PRIu32 "%%")
							     : _("indexing %" PRIu32 "%%"),
					  progress.percent);

		progress_draw(progress.percent, caption);
		free(caption);
	}
	return progress.complete;
}

/* Each wait is for a quarter more, so that a long one draws the bar. */
static void wait_for_more(struct session *session)
{
	const uint64_t slices = index_progress(session->index).slices;

	wait_with_progress(session, slices + slices / 4);
}

void session_finish_index(struct session *session)
{
	while (!wait_with_progress(session, UINT64_MAX))
		continue;
	progress_erase();
}

uint64_t session_find(struct session *session, const struct position *position, int64_t origin,
		      bool past)
{
	struct event_reader reader = { .index = session_index(session) };
	uint64_t ordinal;

	while (position_find(&reader, position, origin, past, &ordinal) == LANDING_PENDING)
		wait_for_more(session);
	progress_erase();
	event_reader_release(&reader);
	return ordinal;
}

void session_find_range(struct session *session)
{
	struct event_reader reader = { .index = session_index(session) };
	struct request request = { .from = session->from,
				   .to = session->to,
				   .has_from = session->options->values[OPTION_FROM],
				   .has_to = session->options->values[OPTION_TO],
				   .selection = session->selection };

	while (!request_find_range(&request, &reader, session->set))
		wait_for_more(session);
	progress_erase();
	event_reader_release(&reader);
	session->selection = request.selection;
	if (filter_needs_whole_index(&session->selection.filter))
		session_finish_index(session);
}

/* A misspelt name is no error, since a script may well name what one run does not call. */
static void check_cuts(struct session *session)
{
	struct catalog *catalog = session->set->catalog;
	struct error *warning = cuts_check_names(session->selection.filter.cuts, catalog);

	if (warning)
		catalog_warn(catalog, "%s", warning->message);
	error_free(warning);
}

bool sessions_check_where(struct session *sessions, size_t count)
{
	struct expression_doubt mildest = { 0 };

	for (size_t i = 0; i < count && sessions[i].selection.filter.where; i++) {
		struct expression *where = sessions[i].selection.filter.where;

		if (expression_needs_whole_calls(where))
			session_finish_index(&sessions[i]);

		const struct expression_doubt doubt =
			expression_check(where, session_index(&sessions[i]), NULL);
		const bool is_milder = !i || !doubt.error || (mildest.is_fatal && !doubt.is_fatal);

		error_free(is_milder ? mildest.error : doubt.error);
		mildest = is_milder ? doubt : mildest;
	}
	/* What it asks for may be yet to come. */
	mildest.is_fatal &= !sessions->follower;
	if (mildest.error)
		output_error(option_error(sessions->options, OPTION_WHERE, mildest.error));
	for (size_t i = 0; mildest.is_fatal && i < count; i++)
		session_close(&sessions[i], NULL);
	return !mildest.is_fatal;
}

enum exit_status session_open(struct session *session, const struct options *options)
{
	const enum exit_status status = session_open_traces(session, options);

	return status || sessions_check_where(session, 1) ? status : EXIT_USAGE;
}

struct error *session_replace(struct session *session, struct edition next)
{
	struct edition old = { session->set, session->index };
	struct error *error = filter_failure(&session->selection.filter);

	filter_free(&session->selection.filter);
	session->selection = SELECTION_ALL;
	edition_close(&old);
	session->set = next.set;
	session->index = next.index;
	return error ? error : parse_values(session);
}

void session_tell_problems(struct session *session)
{
	const struct catalog *catalog = session->set->catalog;

	for (uint32_t i = 0; i < catalog->problem_count; i++) {
		const char *message = catalog->problems[i].message;
		const uint64_t hash = XXH3_64bits(message, strlen(message));

		if (!map_get(&session->told, hash))
			fprintf(stderr, "tracenav: %s\n", message);
		map_set(&session->told, hash, true);
	}
}

struct trace_set *session_hand_over(struct session *session)
{
	filter_free(&session->selection.filter);
	return session->set;
}

enum exit_status session_close(struct session *session, struct error *error)
{
	const struct catalog *catalog = session->set->catalog;
	enum exit_status status = EXIT_DONE;

	if (error || (error = filter_failure(&session->selection.filter)))
		status = EXIT_FAILED;
	if (session->index && index_progress(session->index).complete) {
		overview_check_overlap(session->index);
		check_cuts(session);
	}
	index_close(session->index);
	session_tell_problems(session);
	map_free(&session->told);
	follower_free(session->follower);
	if (error)
		output_error(error);
	else if (catalog->damaged)
		status = EXIT_DAMAGED;
	filter_free(&session->selection.filter);
	trace_set_close(session->set);
	return status;
}
