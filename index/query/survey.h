/* Which tasks are around at the start of a stretch of time, and how deep their stacks get in it. */
#pragma once

#include "index/store/index.h"

struct task_survey {
	/* At the start of the range. */
	bool seen;
	uint8_t state;
	uint16_t height;

	bool active; /* it has events in the range, or changes its state */
	uint16_t least, greatest;
};

/* Zero is an empty one. */
struct survey {
	uint64_t first;			 /* the ordinal at which the range starts */
	ARRAY(struct task_survey) tasks; /* by id */
};

/*
 * Surveys the indexed events from the time @start up to @end. Decodes two slices at most, and takes
 * a costly one whole instead if it is only the edge of a longer stretch.
 */
void survey_take(struct survey *survey, struct index *index, int64_t start, int64_t end);

/* All zero for a task that has not been seen by the end of the range. */
struct task_survey survey_task(const struct survey *survey, uint32_t task);
