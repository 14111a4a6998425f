#include "index/select/event_sample.h"

#define MOST_EVENTS_DECODED (1 << 18)
#define EVENTS_PER_TYPE 8
/* The words in their text differ from one to the next. */
#define EVENTS_PER_MARKER_TYPE 512

struct sampler {
	struct event_sample *sample;
	struct field_source source;
	struct name_filter wanted;
	struct map counts; /* by name, kind and type */
	uint64_t events;
	uint32_t slices;
};

static bool sample_slice(struct sampler *sampler, const struct slice *slice)
{
	bool goes_on = true;

	field_source_enter(&sampler->source, slice);
	for (size_t at = 0; goes_on && at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];
		const uint64_t key = (uint64_t)event->name << 34 | (uint64_t)event->kind << 32 |
				     (uint32_t)event->source << 24 | event->type;
		const uint64_t count = map_get(&sampler->counts, key);

		if (count >=
		    (event->role == ROLE_MARKER ? EVENTS_PER_MARKER_TYPE : EVENTS_PER_TYPE))
			continue;
		map_set(&sampler->counts, key, count + 1);
		sampler->source.at = at;
		goes_on = sampler->sample->visit(sampler->sample, &sampler->source);
	}
	field_source_leave(&sampler->source);
	sampler->events += slice->events.count;
	return goes_on && sampler->events < MOST_EVENTS_DECODED &&
	       ++sampler->slices != sampler->sample->most_slices;
}

static enum walk_step sample_node(void *context, const struct visit *visit)
{
	struct sampler *sampler = context;

	if (!name_filters_meet(&sampler->wanted, &visit->summary->names))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;

	const struct slice *slice = index_slice(sampler->sample->index, visit->slice);
	const bool goes_on = sample_slice(sampler, slice);

	index_release_slice(sampler->sample->index, slice);
	for (size_t i = 0; i < COUNT_OF(sampler->wanted.words); i++)
		sampler->wanted.words[i] &= ~visit->summary->names.words[i];
	return goes_on ? WALK_OVER : WALK_STOP;
}

void event_sample_run(struct event_sample *sample)
{
	struct sampler sampler = { .sample = sample };

	memset(&sampler.wanted, 0xff, sizeof(sampler.wanted));
	field_source_init(&sampler.source, sample->index);
	index_walk(sample->index, 0, index_progress(sample->index).slices, false, sample_node,
		   &sampler);
	field_source_free(&sampler.source);
	map_free(&sampler.counts);
}
