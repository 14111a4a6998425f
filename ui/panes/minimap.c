#include "ui/panes/minimap.h"

#include "ui/draw/chart.h"

#define EVENTS_PER_COLUMN 256

struct minimap {
	struct timeline timeline;
	uint64_t stamp;
};

struct minimap *minimap_new(void)
{
	struct minimap *minimap = xcalloc(1, sizeof(*minimap));

	*ARRAY_ADD(&minimap->timeline.lanes) =
		(struct lane){ .kind = LANE_EVENTS, .id = TASK_NONE, .rows = 1 };
	minimap->timeline.events_per_column = EVENTS_PER_COLUMN;
	return minimap;
}

void minimap_free(struct minimap *minimap)
{
	timeline_free(&minimap->timeline);
	free(minimap);
}

void minimap_draw(struct minimap *minimap, struct ui_context *ui, struct rect area)
{
	struct timeline *timeline = &minimap->timeline;
	const uint32_t columns = (uint32_t)MAX(area.width - 2, 1);
	const uint64_t stamp = timeline_stamp(ui);
	struct pen pen = pen_in(area, 0);

	if (minimap->stamp != stamp || timeline->columns != columns) {
		minimap->stamp = stamp;
		timeline->columns = columns;
		timeline->start = ui->doc->progress.start;
		timeline->span = document_span(ui->doc) + 1;
		timeline->matches = selection_marked(ui->selection);
		timeline_fill(timeline, ui->doc->index, &ui->doc->whole.summary);
	}

	const struct event *event = cursor_event(ui->cursor);
	const int64_t time =
		event ? CLAMP(event->time, timeline->start, timeline->start + timeline->span) : 0;

	pen_string(&pen, STYLE_PLAIN, " ");
	draw_density(ui, &pen, timeline, &timeline->lanes.items[0],
		     event ? column_in_view(timeline, time) : -1);
}

void minimap_click(const struct minimap *minimap, struct ui_context *ui, int32_t x)
{
	const struct timeline *timeline = &minimap->timeline;

	if (timeline->columns)
		cursor_jump_to_position(
			ui->cursor,
			(struct position){
				.kind = POSITION_TIME,
				.value = timeline_time(
					timeline,
					CLAMP(x - 1, 0, (int32_t)timeline->columns - 1)) });
}
