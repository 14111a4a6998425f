#include "index/analysis/profile.h"

#include "lib/i18n.h"

#define VERDICT_KNOWN (1 << CUT_KIND_COUNT)

struct sample_scan {
	struct scan scan;
	const struct cuts *cuts; /* or NULL */
	struct profile *profile;
	struct profile_visitor *visitor; /* NULL while the profile is chosen */
	uint32_t best_rank;
	struct stack_sample sample;
	ARRAY(uint8_t) verdicts; /* by name: a bit for each enum cut_kind that names it */
	struct regex_scratch *scratch;
};

static uint8_t verdict_on(struct sample_scan *samples, uint32_t function)
{
	ARRAY_RESERVE(&samples->verdicts, (size_t)function + 1);

	uint8_t *verdict = &samples->verdicts.items[function];

	for (uint32_t kind = 0; !(*verdict & VERDICT_KNOWN) && kind < CUT_KIND_COUNT; kind++)
		*verdict |= function_set_has(&samples->cuts->functions[kind],
					     catalog_name(samples->scan.set->catalog, function),
					     samples->scratch)
			    << kind;
	return *verdict |= VERDICT_KNOWN;
}

/* Cuts the stack as one of calls is cut: what a removed callee weighs falls to its caller. */
static void cut_stack(struct sample_scan *samples)
{
	const struct cuts *cuts = samples->cuts;
	uint32_t *functions = samples->sample.functions.items;
	bool in_focus = !cuts_have(cuts, CUT_FOCUS);
	size_t kept = 0, kept_at_callee = 0, level = 0;

	for (size_t at = 0; at < samples->sample.functions.count; at++) {
		const uint8_t verdict = verdict_on(samples, functions[at]);

		if (verdict & 1 << CUT_DROP)
			break;
		if (verdict & 1 << CUT_FOCUS) {
			in_focus = true;
			level = 0;
		}
		if (in_focus && (!cuts->levels || level++ < cuts->levels) &&
		    !(verdict & 1 << CUT_HIDE))
			functions[kept++] = functions[at];
		if (verdict & 1 << CUT_CALLERS)
			kept_at_callee = kept;
	}
	samples->sample.functions.count = cuts_have(cuts, CUT_CALLERS) ? kept_at_callee : kept;
}

static bool read_sample(struct sample_scan *samples, const struct event *event)
{
	const struct trace_set *set = samples->scan.set;
	struct trace *trace = event_trace(set, event);

	if (event->kind != EVENT_INSTANT || !trace || !trace->sampled_events ||
	    !cuts_keep_task(samples->cuts, catalog_task(set->catalog, event->task)) ||
	    !trace->loader->sample(trace, event, &samples->sample))
		return false;
	if (samples->cuts)
		cut_stack(samples);
	return samples->sample.functions.count;
}

/* Returns false to end the scan. */
static bool take_event(struct sample_scan *samples, const struct event *event, uint64_t ordinal)
{
	struct profile *profile = samples->profile;
	const struct stack_sample *sample = &samples->sample;

	if (!read_sample(samples, event)) {
		profile->leaves_out |= event->kind == EVENT_ENTER && samples->visitor;
	} else if (!samples->visitor) {
		if (sample->rank < samples->best_rank)
			*profile =
				(struct profile){ event->name, .weighs_time = sample->weighs_time };
		samples->best_rank = MIN(samples->best_rank, sample->rank);
		return samples->best_rank;
	} else if (event->name != profile->event) {
		profile->leaves_out = true;
	} else {
		profile->samples++;
		weight_add(&profile->weight, sample->weight);
		return samples->visitor->visit(samples->visitor, event, ordinal, sample);
	}
	return true;
}

static bool take_piece(struct scan *scan, struct piece *piece)
{
	for (size_t at = piece->begin; at < piece->end; at++) {
		if ((!piece->selected || piece->selected[at]) &&
		    !take_event(CONTAINER_OF(scan, struct sample_scan, scan),
				&piece->slice->events.items[at], piece->slice->first + at))
			return false;
	}
	return true;
}

bool profile_walk(struct profile *profile, struct index *index, const struct selection *selection,
		  struct profile_visitor *visitor, struct job *job)
{
	struct sample_scan samples = {
		.scan = { .set = index_set(index),
			  .index = index,
			  .selection = *selection,
			  .keep_events = true,
			  .job = job,
			  .deliver = take_piece },
		.cuts = selection->filter.cuts,
		.profile = profile,
		.visitor = visitor,
		.best_rank = UINT32_MAX,
		.scratch = regex_scratch_new(),
	};

	/* The scan would judge a sample by the calls around it, and not by its own stack. */
	samples.scan.selection.filter.cuts = NULL;
	if (wait_for_index(index, job) && selection->from < selection->to)
		scan_run(&samples.scan);
	free(samples.sample.functions.items);
	free(samples.verdicts.items);
	regex_scratch_free(samples.scratch);
	return !job_cancelled(job);
}

bool profile_choose(struct profile *profile, struct index *index, const struct selection *selection,
		    struct job *job)
{
	const struct trace_set *set = index_set(index);
	const struct cuts *cuts = selection->filter.cuts;
	bool has_samples = false;

	*profile = (struct profile){ 0 };
	for (uint32_t i = 0; i < set->count; i++)
		has_samples |= set->members[i].trace->sampled_events > 0;
	/* No sample lasts long enough for a cut by duration. */
	return has_samples && !(cuts && cuts->shortest) &&
	       profile_walk(profile, index, selection, NULL, job) && profile->event;
}

void profile_warn(const struct profile *profile, const struct trace_set *set)
{
	const char *name = catalog_name(set->catalog, profile->event)->text;

	if (profile->leaves_out)
		catalog_warn(set->catalog,
			     _("stacks are those of the samples of %s; for other samples or for "
			       "calls, select with --where 'name != \"%s\"'"),
			     name, name);
}
