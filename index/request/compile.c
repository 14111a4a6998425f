#include "index/request/compile.h"

#include "index/request/cut_options.h"

static struct error *compile_position(const struct options *options, enum option_id id,
				      const struct trace_set *set, struct position *position)
{
	const char *text = options->values[id];

	return text ? option_error(options, id, position_parse(text, set, position)) : NULL;
}

static struct error *compile_filter(const struct options *options, const struct trace_set *set,
				    struct filter *filter)
{
	const char *const *values = options->values;
	struct error *error = NULL;

	filter->hide_routine = values[OPTION_NO_QUERIES];
	filter->patterns[0].invert = values[OPTION_INVERT];
	if (values[OPTION_GREP])
		error = option_error(options, OPTION_GREP,
				     regex_compile(values[OPTION_GREP], values[OPTION_IGNORE_CASE],
						   &filter->patterns[0].regex));
	if (!error && values[OPTION_WHERE] && *skip_spaces(values[OPTION_WHERE]))
		error = option_error(options, OPTION_WHERE,
				     expression_parse(values[OPTION_WHERE], set, &filter->where));
	return error ? error : cuts_compile(options, set, &filter->cuts);
}

struct error *request_compile(const struct options *options, const struct trace_set *set,
			      struct request *request)
{
	*request = (struct request){ .has_from = options->values[OPTION_FROM],
				     .has_to = options->values[OPTION_TO],
				     .selection = SELECTION_ALL };

	struct error *error = compile_position(options, OPTION_AT, set, &request->at);

	if (!error)
		error = compile_position(options, OPTION_FROM, set, &request->from);
	if (!error)
		error = compile_position(options, OPTION_TO, set, &request->to);
	if (!error)
		error = compile_filter(options, set, &request->selection.filter);
	if (error)
		filter_free(&request->selection.filter);
	return error;
}

/* Finds the time that @position names. Returns false if it names an event or a frame. */
static bool find_named_time(struct index *index, const struct position *position, int64_t origin,
			    int64_t *time)
{
	const struct index_progress progress = index_progress(index);
	const struct landmarks landmarks = { progress.start, progress.reach, origin };

	return position_time(index_set(index), position, &landmarks, time);
}

/* What a "+" in --to counts from: the time that --from names, or else that of its event. */
static int64_t origin_of_range(const struct request *request, struct index *index)
{
	if (!request->has_from || request->to.backward)
		return TIME_NONE;
	if (request->selection.has_start)
		return request->selection.start;
	return time_at(index, request->selection.from);
}

bool request_find_range(struct request *request, struct event_reader *reader,
			const struct trace_set *set)
{
	struct selection *selection = &request->selection;
	const bool has_clock = set->clock != CLOCK_KIND_NONE;

	if (request->has_from) {
		if (position_find(reader, &request->from, TIME_NONE, false, &selection->from) ==
		    LANDING_PENDING)
			return false;
		selection->has_start = has_clock && find_named_time(reader->index, &request->from,
								    TIME_NONE, &selection->start);
	}
	if (request->has_to) {
		const int64_t origin = origin_of_range(request, reader->index);

		if (position_find(reader, &request->to, origin, true, &selection->to) ==
		    LANDING_PENDING)
			return false;
		selection->has_end = has_clock && find_named_time(reader->index, &request->to,
								  origin, &selection->end);
	}
	return true;
}
