#include <inttypes.h>
#include <unistd.h>

#include "index/analysis/graph_table.h"
#include "index/export/table_print.h"
#include "index/request/cut_options.h"
#include "lib/i18n.h"
#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"

#define WIDTH 10
#define WEIGHT_WIDTH 14

static void print_profile(struct graph_table *view, const struct options *options)
{
	static const struct column data_columns[] = {
		{ "path", COLUMN_PATH, .figure = PATH_NAMES },
		{ "samples", COLUMN_COUNT, .figure = PATH_CALLS },
		{ "total_weight", COLUMN_COUNT, .figure = PATH_TOTAL },
		{ "self_weight", COLUMN_COUNT, PATH_SELF, .flags = COLUMN_OR_ZERO },
		{ "truncated", COLUMN_VALUE, .figure = PATH_TRUNCATED },
		{ 0 },
	};
	const struct profile *profile = &view->graph->profile;
	const enum column_type type = profile->weighs_time ? COLUMN_DURATION : COLUMN_COUNT;
	const struct column text_columns[] = {
		{ "Total weight", type, PATH_TOTAL, WEIGHT_WIDTH, .flags = COLUMN_FIXED_UNIT },
		{ "Self weight", type, PATH_SELF, WEIGHT_WIDTH, .flags = COLUMN_FIXED_UNIT },
		{ "Samples", COLUMN_COUNT, PATH_CALLS, .width = WIDTH },
		{ "Function", COLUMN_TEXT, .figure = PATH_OUTLINE },
		{ 0 },
	};
	struct table_printer printer = { output_write, .limit = options->limit };

	if (strcmp(options->format, "text") != 0)
		table_print_data(&printer, options->format, &view->table, data_columns);
	else
		table_print_text(&printer, &view->table, text_columns);
	table_printer_finish(&printer);
	profile_warn(profile, view->table.set);
}

static void print_graph(struct graph_table *view, const struct options *options)
{
	static const struct column text_columns[] = {
		{ "Total time", COLUMN_DURATION, PATH_TOTAL, WIDTH, .flags = COLUMN_FIXED_UNIT },
		{ "Self time", COLUMN_DURATION, PATH_SELF, WIDTH, .flags = COLUMN_FIXED_UNIT },
		{ "Calls", COLUMN_COUNT, PATH_CALLS, .width = WIDTH },
		{ "Function", COLUMN_TEXT, .figure = PATH_OUTLINE },
		{ 0 },
	};
	static const struct column data_columns[] = {
		{ "path", COLUMN_PATH, .figure = PATH_NAMES },
		{ "calls", COLUMN_COUNT, .figure = PATH_CALLS },
		{ "total_ns", COLUMN_DURATION, PATH_TOTAL, .flags = COLUMN_OR_ZERO },
		{ "self_ns", COLUMN_DURATION, PATH_SELF, .flags = COLUMN_OR_ZERO },
		{ "truncated", COLUMN_VALUE, .figure = PATH_TRUNCATED },
		{ 0 },
	};
	struct table_printer printer = { output_write, .limit = options->limit };
	const bool timed = trace_set_has_durations(view->table.set);

	if (strcmp(options->format, "text") != 0)
		table_print_data(&printer, options->format, &view->table, data_columns);
	else
		table_print_text(&printer, &view->table, text_columns + (timed ? 0 : 2));
	table_printer_finish(&printer);
}

static struct error *answer(struct session *session, const struct graph_root *root)
{
	struct catalog *catalog = session->set->catalog;
	struct graph graph = { 0 };
	struct graph_table view;

	session_finish_index(session);
	session_find_range(session);
	graph_gather(&graph, session->index, &session->selection, root, &(struct call_path){ 0 },
		     NULL);
	graph_table_init(&view, &graph, session->set);
	(graph.profile.event ? print_profile : print_graph)(&view, session->options);
	if (view.truncated_at)
		catalog_warn(catalog,
			     _("there are over %d paths, so those deeper than %" PRIu32
			       " calls are left out; --root or a cut shows them, and "
			       "'export --format folded' has all"),
			     GRAPH_MOST_NODES, view.truncated_at);
	graph_table_free(&view);
	graph_free(&graph);

	const char *unmatched = function_set_unmatched(&root->functions, catalog);

	if (unmatched)
		catalog_warn(catalog, _("no function matches '%s'"), unmatched);
	return function_set_gave_up(&root->functions)
		       ? error_new(_("--root: the pattern needs more than the limit of %d steps"),
				   LIMIT_REGEX_STEPS)
		       : NULL;
}

/* Other tools take the root as an operand, which here was taken for a trace. */
static void suggest_root(const struct options *options)
{
	for (size_t i = 0; i < options->traces.count; i++) {
		const char *word = options->traces.items[i].path;

		if (!strpbrk(word, "/.") && access(word, F_OK))
			output_error(
				error_new(_("if '%s' is a function, write --root %s"), word, word));
	}
}

enum exit_status graph_run(const struct options *options)
{
	struct graph_root root;
	struct session session;
	struct error *error = graph_root_compile(options, &root);

	if (error) {
		output_error(error);
		return EXIT_USAGE;
	}

	enum exit_status status = session_open(&session, options);

	if (!status)
		status = session_close(&session, answer(&session, &root));
	else if (status == EXIT_FAILED)
		suggest_root(options);
	function_set_free(&root.functions);
	return status;
}
