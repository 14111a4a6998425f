/* A path through tasks' time, marked on the timeline. */
#pragma once

#include "index/analysis/timeline.h"
#include "index/analysis/why/path.h"
#include "ui/term/pen.h"

/* Zero is none. */
struct highlight {
	ARRAY(struct task_stretch) stretches; /* in order of time, and not overlapping */
	bool is_new;			      /* the view has not moved to it yet */
};

/* Replaces the path with a copy of these @count @stretches. */
void highlight_set(struct highlight *highlight, const struct task_stretch *stretches, size_t count);

/* Marks the columns in which the path is in @task, in a row that was drawn from @cells on. */
void highlight_draw(const struct highlight *highlight, const struct timeline *timeline,
		    uint32_t task, const struct pen *cells);
