/* Which tasks are around in a range of events, and how deep their stacks get. Cheaper than a
 * summary. */
#pragma once

#include "index/index.h"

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
	ARRAY(struct task_survey) tasks; /* by id */
};

/* Surveys the indexed ordinals from @from up to @to. Decodes two slices at most. */
void survey_take(struct survey *survey, struct index *index, uint64_t from, uint64_t to);

/* All zero for a task that has not been seen by the end of the range. */
struct task_survey survey_task(const struct survey *survey, uint32_t task);
