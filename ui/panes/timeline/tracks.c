#include "ui/panes/timeline/tracks.h"

#include "ui/model/format.h"
#include "ui/panes/timeline/track_sources.h"

static int32_t rows_of(const struct timeline_track *track)
{
	return (int32_t)track->operations->rows(track);
}

static void remove_at(struct tracks *tracks, size_t at)
{
	if (tracks->selected == tracks->list.items[at])
		tracks->selected = NULL;
	track_free(tracks->list.items[at]);
	memmove(tracks->list.items + at, tracks->list.items + at + 1,
		(--tracks->list.count - at) * sizeof(struct timeline_track *));
	tracks->shown -= at < tracks->shown;
}

static size_t count_typed(const struct tracks *tracks)
{
	size_t count = 0;

	while (count < tracks->list.count && tracks->list.items[count]->words)
		count++;
	return count;
}

struct error *tracks_add(struct tracks *tracks, struct timeline_track *track)
{
	for (size_t at = tracks->list.count; at--;) {
		if (!strcmp(tracks->list.items[at]->title, track->title))
			remove_at(tracks, at);
	}

	const size_t place = count_typed(tracks);

	if (place == LIMIT_TRACKS) {
		track_free(track);
		return error_new(_("there are %d plots and lanes already; %s removes one"),
				 LIMIT_TRACKS, action_key(ACTION_DELETE));
	}
	ARRAY_RESERVE(&tracks->list, tracks->list.count + 1);
	memmove(tracks->list.items + place + 1, tracks->list.items + place,
		(tracks->list.count++ - place) * sizeof(struct timeline_track *));
	tracks->list.items[place] = tracks->selected = track;
	tracks->selected_row = 1;
	tracks->shown = place + 1;
	return NULL;
}

void tracks_remove(struct tracks *tracks)
{
	for (size_t at = tracks->list.count; at--;) {
		if (tracks->list.items[at] == tracks->selected)
			remove_at(tracks, at);
	}
}

static void add_defaults(struct tracks *tracks, struct ui_context *ui)
{
	struct timeline_track *track;

	for (size_t next = 0; (track = next_default_track(ui, &next));) {
		bool is_there = false;

		for (size_t i = 0; i < tracks->list.count; i++)
			is_there |= !strcmp(tracks->list.items[i]->title, track->title);
		if (is_there)
			track_free(track);
		else
			*ARRAY_ADD(&tracks->list) = track;
	}
	tracks->has_defaults = true;
}

void tracks_update(struct tracks *tracks, struct ui_context *ui, const struct timeline *axis,
		   bool only_typed)
{
	const uint64_t version = selection_version(ui->selection, false);
	bool is_surveying = false;

	if (ui->doc->progress.complete && !only_typed && !tracks->has_defaults)
		add_defaults(tracks, ui);
	tracks->shown = only_typed ? count_typed(tracks) : tracks->list.count;
	if (only_typed)
		tracks->selected =
			tracks->selected && tracks->selected->words ? tracks->selected : NULL;
	for (size_t at = 0; ui->doc->progress.complete && at < tracks->shown;) {
		struct timeline_track *track = tracks->list.items[at];

		if (track->version != version && !track->ignores_filter) {
			jobs_drop(ui->jobs, &track->job);
			track->is_surveyed = false;
		}
		track->version = version;
		/* One scan of the whole trace at a time keeps every core busy, and bounds memory.
		 */
		if (track->is_surveyed || !is_surveying)
			track->operations->update(track, axis);
		if (track->error) {
			workspace_complain(ui->workspace, error_prefix(track->error, track->title));
			track->error = NULL;
			remove_at(tracks, at);
			continue;
		}
		is_surveying |= !track->is_surveyed;
		at++;
	}
}

static int32_t count_rows(const struct tracks *tracks)
{
	int32_t rows = 0;

	for (size_t at = 0; at < tracks->shown; at++)
		rows += rows_of(tracks->list.items[at]);
	return rows;
}

/* Rows without their heading would say nothing, so only the selected track is cut at the top. */
static void start_at_heading(struct tracks *tracks)
{
	for (int32_t at = 0, first = 0, end; first < tracks->top; at++, first = end) {
		end = first + rows_of(tracks->list.items[at]);
		if (end > tracks->top && tracks->list.items[at] != tracks->selected)
			tracks->top = tracks->selected ? end : first;
	}
	tracks->height = MIN(tracks->height, tracks->rows - tracks->top);
}

void tracks_arrange(struct tracks *tracks, int32_t room)
{
	for (size_t at = 0; at < tracks->shown; at++) {
		if (!tracks->list.items[at]->words && !tracks->list.items[at]->is_sized)
			tracks->list.items[at]->size = TRACK_FULL;
	}
	for (size_t at = tracks->shown; at-- && count_rows(tracks) > room;) {
		if (!tracks->list.items[at]->words && !tracks->list.items[at]->is_sized)
			tracks->list.items[at]->size = TRACK_SUMMED;
	}
	tracks->rows = count_rows(tracks);
	tracks->height = CLAMP(room, 0, tracks->rows);
	if (tracks->selected && tracks->height) {
		const int32_t row = tracks_selected_row(tracks), rows = rows_of(tracks->selected);
		const int32_t first = row - MIN((int32_t)tracks->selected_row, rows - 1);

		/* As much of the track as fits, and then the row itself. */
		tracks->top = MIN(MAX(tracks->top, first + rows - tracks->height), first);
		tracks->top = CLAMP(tracks->top, row - tracks->height + 1, row);
	}
	tracks->top = CLAMP(tracks->top, 0, tracks->rows - tracks->height);
	start_at_heading(tracks);
}

void tracks_draw(const struct tracks *tracks, struct rect area, const struct timeline *axis,
		 int32_t label_width, int32_t focus)
{
	const int32_t selected = tracks->selected ? tracks_selected_row(tracks) - tracks->top : -1;
	const bool has_more = tracks->top + tracks->height < tracks->rows;
	int32_t line = -tracks->top;

	for (size_t at = 0; at < tracks->shown; at++) {
		struct timeline_track *track = tracks->list.items[at];

		for (int32_t row = 0; row < rows_of(track) && line < area.height; row++, line++) {
			if (line < 0)
				continue;

			struct pen pen = pen_in(area, line);

			if (line == selected)
				pen_string(&pen, STYLE_CURSOR, glyph(GLYPH_FOLDED));
			else
				pen_string(&pen, STYLE_FAINT,
					   has_more && line == area.height - 1
						   ? glyph(GLYPH_ELLIPSIS)
						   : " ");
			track->operations->draw_row(
				track, (uint32_t)row,
				&(struct track_canvas){ &pen, axis, label_width - 2,
							line == selected ? focus : -1 });
		}
	}
}

int32_t tracks_selected_row(const struct tracks *tracks)
{
	int32_t row = MIN((int32_t)tracks->selected_row, rows_of(tracks->selected) - 1);

	for (size_t at = 0; tracks->list.items[at] != tracks->selected; at++)
		row += rows_of(tracks->list.items[at]);
	return row;
}

void tracks_select_row(struct tracks *tracks, int64_t row)
{
	tracks->selected = NULL;
	for (size_t at = 0; at < tracks->shown && row >= 0; at++) {
		if (row < rows_of(tracks->list.items[at])) {
			tracks->selected = tracks->list.items[at];
			tracks->selected_row = (uint32_t)row;
		}
		row -= rows_of(tracks->list.items[at]);
	}
}

void tracks_follow(struct tracks *tracks, uint64_t ordinal)
{
	const struct timeline_track *track = tracks->selected;
	const uint32_t row = track && track->operations->row_of && ordinal != ORDINAL_NONE
				     ? track->operations->row_of(track, ordinal)
				     : 0;

	if (row && tracks->selected_row)
		tracks->selected_row = row;
}

void tracks_resize(struct tracks *tracks, bool larger)
{
	struct timeline_track *track = tracks->selected;
	const enum track_size before = track->size;
	const int32_t rows = rows_of(track);

	while (track->size != (larger ? TRACK_TALL : TRACK_HEADING) && rows_of(track) == rows)
		track->size += larger ? 1 : -1;
	if (rows_of(track) == rows)
		track->size = before;
	track->is_sized = true;
}

void tracks_free(struct tracks *tracks)
{
	while (tracks->list.count)
		remove_at(tracks, tracks->list.count - 1);
	free(tracks->list.items);
}
