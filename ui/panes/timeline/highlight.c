#include "ui/panes/timeline/highlight.h"

#include "lib/bisect.h"

void highlight_set(struct highlight *highlight, const struct task_stretch *stretches, size_t count)
{
	highlight->stretches.count = 0;
	for (size_t i = 0; i < count; i++)
		*ARRAY_ADD(&highlight->stretches) = stretches[i];
	highlight->is_new = true;
}

void highlight_draw(const struct highlight *highlight, const struct timeline *timeline,
		    uint32_t task, const struct pen *cells)
{
	const struct task_stretch *stretches = highlight->stretches.items;
	const size_t count = highlight->stretches.count;
	int32_t marked = 0;

	for (size_t at = BISECT(i, count, stretches[i].end < timeline->start);
	     at < count && stretches[at].start - timeline->start < timeline->span; at++) {
		if (stretches[at].task != task)
			continue;

		const double first = timeline_column(timeline, stretches[at].start),
			     last = timeline_column(timeline, stretches[at].end);
		const int32_t from = (int32_t)MAX(first, marked),
			      to = (int32_t)MIN(last + 1, timeline->columns);

		if (to > from)
			pen_restyle(cells, STYLE_RANGE, from, to - from);
		marked = MAX(marked, to);
	}
}
