/* The latest wake-up of the selected task, as an arrow from the waker's lane to the task's. */
#pragma once

#include "index/analysis/timeline.h"
#include "ui/model/context.h"

/* A wake-up is looked for between the start of the view and the later of these two. */
struct wakeup_question {
	uint32_t task;
	uint64_t view_first, cursor;
	int64_t focus;
};

struct wakeup {
	bool is_found;
	struct event event;    /* without its payload */
	const char *interrupt; /* that made it, or NULL */
};

/* Zero is right to start with. Drop the job before freeing it. */
struct wakeup_search {
	struct job job;
	struct index *index;
	struct wakeup_question asked;
	bool is_answered;
	struct wakeup answer;
};

/* The answer, or NULL if there is none or the job that this starts has not found it yet. */
const struct wakeup *wakeup_find(struct wakeup_search *search, struct ui_context *ui,
				 const struct wakeup_question *question);

/*
 * Draws the arrow over the lanes of @timeline, from its second on, whose cells are in @area. An end
 * whose task has no lane on screen is left out, except that the waker's CPU stands in for it.
 */
void wakeup_draw(const struct wakeup *wakeup, const struct timeline *timeline, struct rect area);

/* "A woke B". */
const char *wakeup_describe(const struct wakeup *wakeup, const struct document *doc);
