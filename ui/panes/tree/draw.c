#include "ui/panes/tree/draw.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/model/cut_view.h"
#include "ui/panes/tree/section.h"

static void draw_fold_mark(const struct tree_drawing *drawing, struct pen *pen,
			   const struct row *row)
{
	pen_string(pen, STYLE_STRONG,
		   glyph(tree_is_open(drawing->model, row) ? GLYPH_UNFOLDED : GLYPH_FOLDED));
	pen_string(pen, STYLE_STRONG, " ");
}

/* Keeps room for @note at the right end, if the row can spare it. */
static int32_t reserve_note(struct pen *pen, const char **note)
{
	if (string_width(*note) + 24 > pen_room(pen))
		*note = "";
	return pen_reserve(pen, **note ? string_width(*note) + 2 : 0);
}

static void draw_note(struct pen *pen, int32_t right, const char *note)
{
	pen_release(pen, right);
	if (*note)
		pen_printf(pen, STYLE_FAINT, " %s", note);
}

static const char *format_work(const struct task_summary *summary)
{
	const char *draws = format_string(P_("%s draw", "%s draws", summary->draws),
					  format_count(summary->draws));

	return format_string("%s, %s%s%s", format_calls(summary->events), draws,
			     summary->bytes ? ", " : "",
			     summary->bytes ? format_size(summary->bytes) : "");
}

static void draw_frame_row(const struct tree_drawing *drawing, struct pen *pen,
			   const struct row *row)
{
	const struct frame_facts *frame = tree_frame_at(drawing->model, row->ordinal);

	pen_string(pen, STYLE_PLAIN, " ");
	draw_fold_mark(drawing, pen, row);
	pen_printf(pen, STYLE_HEADING, _("frame %" PRIu64), frame->number);
	pen_printf(pen, STYLE_FAINT, "   %s%s",
		   format_work(&(struct task_summary){ .events = frame->summary.events,
						       .draws = frame->summary.draws,
						       .bytes = frame->summary.bytes }),
		   frame->growing ? glyph(GLYPH_ELLIPSIS) : "");
}

static const char *describe_task(const struct tree_drawing *drawing, const struct row *row)
{
	struct ui_context *ui = drawing->ui;
	const struct task_totals life = task_table_find(&ui->doc->whole, row->task);

	if (ui->doc->set->has_frames) {
		const struct task_summary *summary = summary_task(
			&tree_frame_at(drawing->model, row->ordinal)->summary, row->task);

		return summary ? format_work(summary) : "";
	}
	if (selection_counted(ui->selection)) {
		struct matches *counted = selection_counted(ui->selection);
		/* Asked first, since the count may end in between. */
		const bool final = matches_status(counted).complete;
		const uint64_t count = matches_of_task(counted, row->task);

		if (!final)
			return format_string(_("%s so far"), format_count(count));
		return format_string(P_("%s event matches", "%s events match", count),
				     format_count(count));
	}
	if (life.task == TASK_NONE)
		return "";

	const char *size = life.calls ? format_calls(life.calls)
				      : format_string(P_("%s event", "%s events", life.events),
						      format_count(life.events));

	if (ui->doc->set->clock == CLOCK_KIND_NONE)
		return size;
	return format_string("%s, %s%s", size,
			     format_duration(ui->doc, life.last_time - life.first_time),
			     ui->doc->progress.complete ? "" : glyph(GLYPH_ELLIPSIS));
}

static void draw_task_row(const struct tree_drawing *drawing, struct pen *pen,
			  const struct row *row)
{
	pen_string(pen, STYLE_PLAIN, drawing->ui->doc->set->has_frames ? "   " : " ");
	draw_fold_mark(drawing, pen, row);
	pen_string(pen, STYLE_HEADING, format_task_heading(drawing->ui->doc, row->task, 0));
	pen_printf(pen, STYLE_FAINT, "   %s", describe_task(drawing, row));
}

static void draw_indent(const struct tree_drawing *drawing, struct pen *pen, uint32_t depth)
{
	const int32_t levels = (int32_t)(depth - MIN(depth, drawing->base_depth));
	const int32_t most = pen->capture ? 0 : MAX(pen_room(pen) / 4, 2);

	pen->skip = pen->capture ? 0 : drawing->sideways;
	draw_guides(pen, MIN(levels, most));
	/* Where the indentation cannot tell the depth, a number does. */
	if (!pen->capture && (levels > most || (drawing->base_depth && !levels)))
		pen_printf(pen, STYLE_FAINT, "%" PRIu32 " ", depth);
}

void tree_draw_loop(struct ui_context *ui, struct pen *pen, const struct loop *loop)
{
	draw_name(ui, pen, loop->function);
	pen_printf(pen, STYLE_STRONG, " %s%" PRIu64 "  ", glyph(GLYPH_TIMES), loop->calls);
	if (!trace_set_has_durations(ui->doc->set))
		return;
	pen_printf(pen, STYLE_FAINT, _("min %s  mean %s  max %s"),
		   format_short_duration(ui->doc, loop->min),
		   format_short_duration(ui->doc, loop->total / (int64_t)loop->calls),
		   format_short_duration(ui->doc, loop->max));
}

static void draw_loop_row(const struct tree_drawing *drawing, struct pen *pen,
			  const struct row *row)
{
	struct ui_context *ui = drawing->ui;
	const struct loop *loop = tree_loop_at(drawing->model, row->ordinal);
	const struct event *first = event_at(&ui->doc->reader, row->ordinal);

	if (!loop || !first)
		return;
	draw_columns(ui, pen, drawing->columns, first, row->ordinal,
		     &(struct call_facts){ .duration = loop->total, .is_many = true });
	draw_indent(drawing, pen, loop->depth);
	draw_fold_mark(drawing, pen, row);
	tree_draw_loop(ui, pen, loop);
}

void tree_draw_run(struct ui_context *ui, struct pen *pen, const struct call_run *run)
{
	if (run->is_start_up)
		pen_string(pen, STYLE_TIME, _("start-up"));
	else if (run->calls > run->events)
		pen_string(pen, STYLE_TIME, format_calls(run->calls));
	else
		pen_printf(pen, STYLE_TIME, "%s%s%s", run->calls ? format_calls(run->calls) : "",
			   run->calls ? ", " : "",
			   format_string(P_("%s event", "%s events", run->events),
					 format_count(run->events)));
	for (size_t i = 0; i < RUN_NAMES && run->names[i].name; i++)
		pen_printf(pen, STYLE_FAINT, "%s %s", i ? "," : ":",
			   format_name(ui->doc, run->names[i].name));
	if (run->has_more_names)
		pen_printf(pen, STYLE_FAINT, ", %s", glyph(GLYPH_ELLIPSIS));
}

static void draw_run_row(const struct tree_drawing *drawing, struct pen *pen, const struct row *row)
{
	struct ui_context *ui = drawing->ui;
	const struct call_run *run = tree_run_around(drawing->model, row);
	const struct event *first = event_at(&ui->doc->reader, row->ordinal);

	if (!run || !first)
		return;

	draw_columns(ui, pen, drawing->columns, first, row->ordinal,
		     &(struct call_facts){ .duration = run->calls ? run->total : DURATION_UNKNOWN,
					   .is_many = true });
	draw_indent(drawing, pen, run->depth);
	draw_fold_mark(drawing, pen, row);
	tree_draw_run(ui, pen, run);
}

static const char *note_for_call(const struct tree_drawing *drawing, const struct row *row,
				 const struct call_facts *facts)
{
	struct tree_model *model = drawing->model;
	const struct loop *loop = tree_loop_at(model, row->ordinal);
	struct summary summary = { 0 };
	const char *note = "";

	if (loop && loop_has_outlier(loop, row->ordinal))
		return _("outlier");
	/* The counts are those of the whole trace. */
	if (cuts_are_in_force(drawing->ui))
		return "";
	if (drawing->ui->doc->set->has_frames && facts->has_children &&
	    facts->end != ORDINAL_NONE) {
		range_summarize(&summary, drawing->ui->doc->index, row->ordinal + 1, facts->end,
				RANGE_COUNTS);
		note = summary_task(&summary, row->task)
			       ? format_work(summary_task(&summary, row->task))
			       : "";
		summary_free(&summary);
	} else if (facts->descendants && !tree_is_open(model, row)) {
		note = format_calls(facts->descendants);
	}
	return note;
}

static void draw_event_row(const struct tree_drawing *drawing, struct pen *pen,
			   const struct row *row)
{
	struct ui_context *ui = drawing->ui;
	const struct call_facts facts = call_facts_at(ui, row->ordinal);
	char *owned = xstrdup(note_for_call(drawing, row, &facts));
	const char *note = owned;
	const bool folds = section_has_rows_inside(drawing->model, row, &facts);
	const uint32_t depth = cut_view_depth(ui, row->ordinal);
	const struct event *event = event_at(&ui->doc->reader, row->ordinal);

	if (event) {
		draw_columns(ui, pen, drawing->columns, event, row->ordinal, &facts);
		draw_indent(
			drawing, pen,
			depth + (event->kind == EVENT_EXIT && !(event->flags & EVENT_UNPAIRED)));
		if (folds)
			draw_fold_mark(drawing, pen, row);
		else
			pen_printf(pen, STYLE_FAINT, "%s ",
				   glyph(event_bounds_call(event) || event->flags & EVENT_WHOLE_CALL
						 ? GLYPH_LEAF
						 : GLYPH_EVENT));

		const int32_t right = drawing->wraps ? pen->right : reserve_note(pen, &note);

		draw_call(ui, pen, row->ordinal, &facts);
		if (!drawing->wraps)
			draw_note(pen, right, note);
		else if (*note)
			pen_printf(pen, STYLE_FAINT, "  %s", note);
	}
	free(owned);
}

void tree_draw_row(const struct tree_drawing *drawing, struct pen *pen, const struct row *row)
{
	static void (*const drawers[])(const struct tree_drawing *, struct pen *,
				       const struct row *) = {
		[ROW_FRAME] = draw_frame_row, [ROW_TASK] = draw_task_row,
		[ROW_LOOP] = draw_loop_row,   [ROW_RUN] = draw_run_row,
		[ROW_EVENT] = draw_event_row,
	};

	drawers[row->kind](drawing, pen, row);
	pen_finish(pen);
}
