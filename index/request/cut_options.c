#include "index/request/cut_options.h"

#include "lib/i18n.h"
#include "lib/quantity.h"

const enum option_id cut_options[CUT_KIND_COUNT] = {
	[CUT_FOCUS] = OPTION_FILTER,
	[CUT_DROP] = OPTION_NOTRACE,
	[CUT_HIDE] = OPTION_HIDE,
	[CUT_CALLERS] = OPTION_CALLER_FILTER,
};

static struct error *add_functions(const struct options *options, enum option_id id,
				   struct function_set *functions)
{
	FOR_EACH_VALUE (value, options, id) {
		struct error *error = function_set_add(functions, value->text);

		if (error)
			return option_value_error(options, value, error);
	}
	return NULL;
}

/* Reads a whole number and the spaces around it. A comma after it is no decimal comma. */
static bool read_whole(const char **text, int64_t *number)
{
	const char *start = skip_spaces(*text), *at = start;

	*text = start;
	for (*number = 0; *at >= '0' && *at <= '9'; at++) {
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *at - '0', number))
			return false;
	}
	*text = skip_spaces(at);
	return at > start;
}

static struct error *read_tids(const char *text, struct cuts *cuts)
{
	for (const char *at = text;; at += *at == ',' || *at == ';') {
		if (!read_whole(&at, ARRAY_ADD(&cuts->tids)))
			return error_at((size_t)(at - text), "%s",
					_("expected a thread's number, as in 7,9"));
		if (!*at)
			return NULL;
	}
}

static struct error *read_levels(const char *text, struct cuts *cuts)
{
	const char *at = text;
	int64_t levels;

	if (!read_whole(&at, &levels) || *at || !levels)
		return error_at(0, "%s", _("expected a number of levels, 1 or more"));
	cuts->levels = (uint32_t)MIN(levels, UINT32_MAX);
	return NULL;
}

static struct error *read_shortest(const char *text, bool of_spans, const struct trace_set *set,
				   struct cuts *cuts)
{
	if (!parse_duration(text, 1, &cuts->shortest) || cuts->shortest < 0)
		return error_at(0, "%s", _("expected a length of time, such as 1.5ms"));
	if (set && set->times_calls && of_spans)
		return error_at(0, "%s", _("the trace has no clock, so spans have no duration"));
	if (set && !trace_set_has_durations(set))
		return error_at(0, "%s", _("the trace has no clock, so calls have no duration"));
	return NULL;
}

static struct error *fill_cuts(const struct options *options, const struct trace_set *set,
			       struct cuts *cuts)
{
	const char *const *values = options->values;
	struct error *error = NULL;

	for (size_t kind = 0; kind < CUT_KIND_COUNT && !error; kind++)
		error = add_functions(options, cut_options[kind], &cuts->functions[kind]);
	FOR_EACH_VALUE (value, options, OPTION_TID) {
		if (!error)
			error = option_value_error(options, value, read_tids(value->text, cuts));
	}
	if (!error && values[OPTION_DEPTH])
		error = option_error(options, OPTION_DEPTH,
				     read_levels(values[OPTION_DEPTH], cuts));
	if (!error && values[OPTION_TIME_FILTER])
		error = option_error(
			options, OPTION_TIME_FILTER,
			read_shortest(values[OPTION_TIME_FILTER], values[OPTION_SPANS], set, cuts));
	return error;
}

struct error *cuts_compile(const struct options *options, const struct trace_set *set,
			   struct cuts **cuts)
{
	struct cuts *made = xcalloc(1, sizeof(*made));
	struct error *error = fill_cuts(options, set, made);
	bool cuts_any = made->levels || made->shortest || made->tids.count;

	for (enum cut_kind kind = 0; kind < CUT_KIND_COUNT; kind++)
		cuts_any |= cuts_have(made, kind);
	*cuts = !error && cuts_any ? made : NULL;
	if (!*cuts)
		cuts_free(made);
	return error;
}

struct error *graph_root_compile(const struct options *options, struct graph_root *root)
{
	*root = (struct graph_root){ .callers = options->values[OPTION_CALLERS] };
	if (root->callers && !options->values[OPTION_ROOT])
		return error_new("%s", _("--callers needs --root, to tell whose callers"));

	struct error *error = add_functions(options, OPTION_ROOT, &root->functions);

	if (error)
		function_set_free(&root->functions);
	return error;
}
