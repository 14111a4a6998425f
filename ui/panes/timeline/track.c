#include "ui/panes/timeline/track.h"

#include <inttypes.h>

#include "ui/model/format.h"

#define PATIENCE_NANOSECONDS (2 * 1000 * 1000)

void *track_new(struct ui_context *ui, const struct track_operations *operations, size_t size,
		char *title, void (*run)(struct job *job))
{
	struct timeline_track *track = xcalloc(1, size);

	track->operations = operations;
	track->ui = ui;
	track->title = title;
	track->size = TRACK_FULL;
	track->job.run = run;
	return track;
}

void track_free(struct timeline_track *track)
{
	jobs_drop(track->ui->jobs, &track->job);
	track->operations->free(track);
	error_free(track->error);
	free(track->words);
	free(track->title);
	free(track);
}

void track_start(struct timeline_track *track)
{
	track->job.percent = 0;
	jobs_start(track->ui->jobs, &track->job);
	job_wait(&track->job, PATIENCE_NANOSECONDS);
}

void track_draw_heading(const struct timeline_track *track, struct pen *pen, const char *title,
			const char *note)
{
	pen_string(pen, STYLE_STRONG, title);
	if (track->size == TRACK_HEADING)
		pen_printf(pen, STYLE_FAINT, " %s", glyph(GLYPH_ELLIPSIS));
	pen_printf(pen, STYLE_PLAIN, "  %s", note);
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
	pen_repeat(pen, STYLE_FAINT, glyph(GLYPH_RULE), pen_room(pen));
}

const char *track_progress(const struct timeline_track *track)
{
	const uint32_t percent = track->is_surveyed ? 0 : track->job.percent;

	return percent ? format_string("%s %" PRIu32 "%%", _(label_computing), percent)
		       : _(label_computing);
}
