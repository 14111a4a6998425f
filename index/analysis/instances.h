/* The occurrences of one name, slowest first, a page at a time. */
#pragma once

#include "index/select/scan.h"

#define INSTANCES_PER_PAGE 2000

struct instance {
	int64_t duration; /* DURATION_UNKNOWN for an event that has none */
	uint64_t ordinal; /* of its entry; of its exit, if only that is in the trace */
};

/* Zero is an empty one. Ties are in the trace's order. */
struct instances {
	ARRAY(struct instance) rows;
	uint64_t total; /* on all pages */
};

/*
 * Fills the zeroed @instances with the calls of @name, and events of that name, that begin in
 * @selection and rank after @after, which is NULL for the first page. A call that never ends lasts
 * until its task's last event. Returns false if cancelled.
 */
bool instances_gather(struct instances *instances, struct index *index,
		      const struct selection *selection, uint32_t name,
		      const struct instance *after, struct job *job);

void instances_free(struct instances *instances);
