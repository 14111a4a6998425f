#include "ui/panes/minimap.h"

#include <inttypes.h>

#include "ui/draw/chart.h"

#define EVENTS_PER_COLUMN 256
#define COLUMNS_PER_TICK 10
#define NEARLY_FULL 0.6 /* of the greatest amount: such levels are hard to tell from it */

struct minimap {
	struct timeline timeline;
	uint64_t stamp;
	struct text scale; /* for draw_scale(), or empty to show levels */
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
	text_free(&minimap->scale);
	free(minimap);
}

/* Whether nine in ten of its levels would look alike. */
static bool is_flat(const struct timeline *timeline)
{
	const struct cell *cells = timeline->lanes.items[0].cells;
	uint32_t full = 0;
	double most = 0;

	for (uint32_t column = 0; column < timeline->columns; column++)
		most = MAX(most, cells[column].amount);
	for (uint32_t column = 0; column < timeline->columns; column++)
		full += cells[column].amount >= most * NEARLY_FULL;
	return full * 10 >= timeline->columns * 9;
}

/* Ticks at round numbers of frames or, if there are none, of events. With no clock, a time is an
 * ordinal. */
static void write_scale(struct text *scale, struct ui_context *ui, const struct timeline *timeline)
{
	const struct index_progress *progress = &ui->doc->progress;
	const bool by_frame = ui->doc->set->has_frames && progress->frames > 1;
	const uint64_t count = by_frame ? progress->frames : progress->events;
	const uint64_t step =
		(uint64_t)round_step((double)count * COLUMNS_PER_TICK / timeline->columns);

	for (uint64_t number = step; number < count; number += step) {
		const uint64_t ordinal =
			by_frame ? find_frame_end(&ui->doc->reader, number - 1) + 1 : number;
		const int32_t column = column_in_view(timeline, (int64_t)ordinal);
		const char *label = format_string("|%s%" PRIu64, by_frame ? "f" : "#", number);

		if (column <= (int32_t)scale->length ||
		    (size_t)column + strlen(label) > timeline->columns)
			continue;
		text_repeat(scale, ' ', (size_t)column - scale->length);
		text_string(scale, label);
	}
	text_repeat(scale, ' ', timeline->columns - scale->length);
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
		timeline_fill(timeline, ui->doc->index, &ui->doc->whole);
		minimap->scale.length = 0;
		if (ui->doc->set->clock == CLOCK_KIND_NONE && ui->doc->progress.complete &&
		    is_flat(timeline))
			write_scale(&minimap->scale, ui, timeline);
	}

	const struct event *event = cursor_event(ui->cursor);
	const int64_t time =
		event ? CLAMP(event->time, timeline->start, timeline->start + timeline->span) : 0;
	const int32_t cursor = event ? column_in_view(timeline, time) : -1;

	pen_string(&pen, STYLE_PLAIN, " ");
	if (minimap->scale.length)
		draw_scale(ui, &pen, timeline, &timeline->lanes.items[0], cursor,
			   minimap->scale.data);
	else
		draw_density(ui, &pen, timeline, &timeline->lanes.items[0], cursor);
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
