#include "ui/panes/timeline/wakeup.h"

#include "index/query/interrupt.h"
#include "index/query/navigate.h"
#include "ui/draw/chart.h"

/* Every key in the timeline asks anew, so a task that is never woken must not cost a whole scan. */
#define MOST_EVENTS_BACK 1000000
#define PATIENCE_NANOSECONDS (2 * 1000 * 1000)

struct wakeup_probe {
	struct event_search search;
	const struct job *job;
};

static bool may_have_wakeup(const struct event_search *search, const struct visit *visit)
{
	return !job_cancelled(CONTAINER_OF(search, const struct wakeup_probe, search)->job) &&
	       summary_has_role(visit->summary, ROLE_WAKE) && visit_task(visit, search->task);
}

static bool is_wakeup(const struct event_search *search, const struct event *event)
{
	return event->role == ROLE_WAKE && event->other == search->task;
}

static void search_back(struct job *job)
{
	struct wakeup_search *search = CONTAINER_OF(job, struct wakeup_search, job);
	const struct wakeup_question *asked = &search->asked;
	const struct wakeup_probe probe = { { may_have_wakeup, is_wakeup, .task = asked->task },
					    job };
	struct event_reader reader = { .index = search->index };
	const uint64_t to =
		MAX(MIN(find_time(&reader, asked->focus), index_progress(search->index).events),
		    asked->cursor + 1);
	uint64_t found =
		find_event(&reader, &probe.search,
			   MAX(asked->view_first, to - MIN(to, MOST_EVENTS_BACK)), to, true);

	if (found != ORDINAL_NONE)
		found = find_waker(&reader, asked->task, found + 1, job);

	const struct event *event = event_at(&reader, found);

	search->answer = (struct wakeup){ .is_found = event };
	if (event) {
		search->answer.event = *event;
		search->answer.event.payload = NULL;
		search->answer.interrupt = find_interrupt(&reader, found);
	}
	event_reader_free(&reader);
}

const struct wakeup *wakeup_find(struct wakeup_search *search, struct ui_context *ui,
				 const struct wakeup_question *question)
{
	const struct wakeup_question *asked = &search->asked;
	const bool is_same = asked->task == question->task && asked->cursor == question->cursor &&
			     asked->view_first == question->view_first &&
			     asked->focus == question->focus;

	if (jobs_collect(ui->jobs, &search->job))
		search->is_answered = !search->job.cancelled;
	if (job_is_pending(&search->job)) {
		/* It is not waited for: its end wakes the loop, which then asks again. */
		search->job.cancelled |= !is_same;
		return NULL;
	}
	if (!is_same || !search->is_answered) {
		search->job.run = search_back;
		search->index = ui->doc->index;
		search->asked = *question;
		jobs_start(ui->jobs, &search->job);
		job_wait(&search->job, PATIENCE_NANOSECONDS);
		search->is_answered = jobs_collect(ui->jobs, &search->job);
	}
	return search->is_answered && search->answer.is_found ? &search->answer : NULL;
}

/* The line on screen of the lane of this @kind and @id, or -1. */
static int32_t line_of(const struct timeline *timeline, enum lane_kind kind, uint32_t id)
{
	int32_t line = 0;

	for (size_t i = 1; i < timeline->lanes.count;
	     line += (int32_t)timeline->lanes.items[i++].rows) {
		if (timeline->lanes.items[i].kind == kind && timeline->lanes.items[i].id == id)
			return line;
	}
	return -1;
}

static void draw_at(struct rect area, int32_t line, int32_t column, enum glyph shape)
{
	struct pen pen = pen_in(area, line);

	pen.x += column;
	pen_repeat(&pen, STYLE_CURSOR, glyph(shape), 1);
}

void wakeup_draw(const struct wakeup *wakeup, const struct timeline *timeline, struct rect area)
{
	const struct event *event = &wakeup->event;
	const int32_t column = column_in_view(timeline, event->time);
	const int32_t to = line_of(timeline, LANE_STATES, event->other);
	int32_t from = wakeup->interrupt ? line_of(timeline, LANE_INTERRUPTS, event->cpu)
					 : line_of(timeline, LANE_STATES, event->task);

	from = from >= 0 ? from : line_of(timeline, LANE_CPU, event->cpu);
	if (column < 0)
		return;
	for (int32_t line = MIN(from, to) + 1; MIN(from, to) >= 0 && line < MAX(from, to); line++)
		draw_at(area, line, column, GLYPH_GUIDE);
	if (from >= 0)
		draw_at(area, from, column, GLYPH_WAKER);
	if (to >= 0)
		draw_at(area, to, column, to > from ? GLYPH_WAKES_DOWN : GLYPH_WAKES_UP);
}

const char *wakeup_describe(const struct wakeup *wakeup, const struct document *doc)
{
	const struct event *event = &wakeup->event;

	return format_string(_("%s woke %s"),
			     wakeup->interrupt ? wakeup->interrupt
					       : format_task(doc, event->task, event->comm),
			     format_task(doc, event->other, event->other_comm));
}
