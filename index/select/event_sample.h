/* A few events of each type that a trace has, found by decoding only slices that have new names. */
#pragma once

#include "index/select/field.h"

/* Embed it in what `visit` needs. It covers what is indexed so far, up to a fixed number of events.
 */
struct event_sample {
	struct index *index;
	uint32_t most_slices; /* a further limit, or 0 */
	/* Takes the event that is the row of @source. Returns false to end the sample. */
	bool (*visit)(struct event_sample *sample, struct field_source *source);
};

void event_sample_run(struct event_sample *sample);
