#include "ui/panes/why.h"

#include <inttypes.h>

#include "index/analysis/why/lines.h"
#include "index/request/why_options.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/model/async_result.h"
#include "ui/panes/timeline/view.h"
#include "ui/widgets/list.h"

#define WRAP_INDENT 6

/* A question, and what is still to be found out before it can be asked. */
struct why_request {
	struct why_question question;
	bool awaits_cursor; /* its event is the one that the cursor is on its way to */
	bool by_tid;	    /* its stretch is the thread's `tid` in the selection's range */
	int64_t tid;
	size_t line; /* the one that was selected, once a further question is asked */
};

/* The part of a line that fits on one row. */
struct why_row {
	size_t line, start, length;
};

struct why_pane {
	struct list list;
	struct async_result result;
	struct why_request request;
	ARRAY(struct why_request) earlier;
	struct why_answer answer;
	struct why_lines lines;
	struct error *error;
	ARRAY(struct why_row) rows;
};

static void clear_answer(struct why_pane *pane)
{
	why_answer_free(&pane->answer);
	why_lines_free(&pane->lines);
	error_free(pane->error);
	pane->error = NULL;
}

static void gather(struct job *job)
{
	struct why_pane *pane = CONTAINER_OF(job, struct why_pane, result.job);
	struct why_question question = pane->request.question;

	clear_answer(pane);
	if (!wait_for_index(pane->result.index, job))
		return;
	if (pane->request.by_tid)
		pane->error = why_about_thread(&question, pane->result.index, pane->request.tid,
					       &pane->result.selection);
	if (!pane->error)
		pane->error = why_ask(&pane->answer, pane->result.index, question, job);
	if (!pane->error && !job_cancelled(job))
		why_lines_fill(&pane->lines, &pane->answer);
}

/* How much of @text, up to a blank, fits in @width columns. One word is never split. */
static size_t fitting_length(const char *text, int32_t width)
{
	size_t length = 0;

	while (text[length]) {
		size_t next = length + strspn(text + length, " ");

		next += strcspn(text + next, " ");
		if (length && string_width(format_string("%.*s", (int)next, text)) > width)
			break;
		length = next;
	}
	return length;
}

static void wrap_lines(struct why_pane *pane)
{
	const int32_t width = pane->list.pane.area.width - 1;

	pane->rows.count = 0;
	for (size_t line = 0; line < pane->lines.rows.count; line++) {
		const char *text = pane->lines.rows.items[line].text;

		for (size_t at = 0; text[at]; at += strspn(text + at, " ")) {
			const size_t length =
				fitting_length(text + at, width - (at ? WRAP_INDENT : 0));

			*ARRAY_ADD(&pane->rows) = (struct why_row){ line, at, length };
			at += length;
		}
	}
	pane->list.count = pane->rows.count;
	pane->list.cursor = MIN(pane->list.cursor, pane->rows.count - (pane->rows.count > 0));
}

/* Notes the words that ask the same again, for `Y` to copy. */
static void note_question(struct why_pane *pane)
{
	const struct why_answer *answer = &pane->answer;
	struct document *doc = pane->list.pane.ui->doc;
	struct text words = { 0 };

	text_string(&words, "why");
	if (answer->kind == WHY_CALL) {
		const struct event *entry = event_at(&doc->reader, answer->call.entry);

		text_printf(&words, " --at n%" PRIu64,
			    entry ? event_number(doc->set, entry, answer->call.entry) : 0);
	} else if (answer->kind == WHY_STRETCH) {
		text_printf(&words, " --tid %" PRId64 " --from ",
			    task_tid(catalog_task(doc->set->catalog, answer->stretch.task)));
		trace_set_time(doc->set, answer->stretch.start, &words);
		text_string(&words, " --to ");
		trace_set_time(doc->set, answer->stretch.end, &words);
	}
	free(pane->list.pane.command);
	pane->list.pane.command = text_take(&words);
}

static struct timeline_pane *timeline_of(const struct ui_context *ui)
{
	return (struct timeline_pane *)ui->workspace->tabs[TAB_TIMELINE];
}

static bool refresh_rows(struct why_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;

	pane->list.count = 0;
	if (pane->request.awaits_cursor) {
		if (cursor_pending(ui->cursor) || !cursor_indexed_event(ui->cursor))
			return false;
		pane->request.awaits_cursor = false;
		pane->request.question.ordinal = cursor_ordinal(ui->cursor);
	}

	const enum readiness ready = async_result_update(&pane->result, ui, gather);

	if (!ready)
		return false;
	wrap_lines(pane);
	if (ready != READY_JUST_NOW || pane->error)
		return true;
	for (size_t row = pane->rows.count; row--;) {
		if (pane->rows.items[row].line == pane->request.line)
			pane->list.cursor = row;
	}
	note_question(pane);
	highlight_set(&timeline_of(ui)->highlight, pane->answer.trail.items,
		      pane->answer.trail.count);
	return true;
}

static const struct why_line *line_at(const struct why_pane *pane, size_t row)
{
	return row < pane->list.count ? &pane->lines.rows.items[pane->rows.items[row].line] : NULL;
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	static const enum style styles[] = { [TONE_HEADLINE] = STYLE_STRONG,
					     [TONE_FINDING] = STYLE_PLAIN,
					     [TONE_DETAIL] = STYLE_PLAIN,
					     [TONE_NOTE] = STYLE_FAINT };
	const struct why_pane *pane = (struct why_pane *)list;
	const struct why_row *part = &pane->rows.items[row];
	const struct why_line *line = &pane->lines.rows.items[part->line];

	pen_repeat(pen, STYLE_PLAIN, " ", 1 + (part->start ? WRAP_INDENT : 0));
	pen_text(pen, styles[line->tone], line->text + part->start, part->length);
}

static void draw(struct pane *base)
{
	struct why_pane *pane = (struct why_pane *)base;
	const bool is_ready = refresh_rows(pane);

	draw_title(base->area, 0,
		   pane->request.question.kind == WHY_TRACE ? _("Why: places worth a look")
							    : _("Why"));
	if (!is_ready)
		draw_waiting(base->ui, base->area, &pane->result.job);
	else if (pane->error)
		draw_notice(base->area, pane->error->message);
	else
		list_draw(&pane->list);
}

static void ask(struct why_pane *pane, struct why_request request)
{
	async_result_reset(&pane->result);
	pane->request = request;
	pane->list.count = pane->list.cursor = pane->list.top = 0;
}

static bool act(struct pane *base, enum action action)
{
	struct why_pane *pane = (struct why_pane *)base;

	if (action == ACTION_CLOSE && pane->earlier.count) {
		ask(pane, pane->earlier.items[--pane->earlier.count]);
		return true;
	}
	if (!refresh_rows(pane))
		return async_result_act(&pane->result, action) || action == ACTION_WHY ||
		       list_act(base, action);
	if (action != ACTION_OPEN && action != ACTION_WHY)
		return list_act(base, action);

	const struct why_line *line = line_at(pane, pane->list.cursor);

	if (line && action == ACTION_OPEN && line->ordinal != ORDINAL_NONE) {
		cursor_jump_and_show(base->ui->cursor, line->ordinal);
	} else if (line && action == ACTION_WHY && line->next.kind != WHY_TRACE) {
		pane->request.line = pane->rows.items[pane->list.cursor].line;
		*ARRAY_ADD(&pane->earlier) = pane->request;
		ask(pane, (struct why_request){ .question = line->next });
	} else {
		workspace_say(base->ui->workspace, "%s", _("this line leads no further"));
	}
	return true;
}

/* The whole line, also if it takes several rows. */
static void copy(struct pane *base, struct text *out)
{
	const struct why_pane *pane = (struct why_pane *)base;
	const struct why_line *line = line_at(pane, pane->list.cursor);

	if (line)
		text_string(out, line->text + strspn(line->text, " "));
}

static void detail(struct pane *base, struct pen *pen)
{
	const struct document *doc = base->ui->doc;
	const bool is_of_one = ((struct why_pane *)base)->request.question.kind != WHY_TRACE;

	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("go there") }, { 0 } });
	if (doc->set->clock != CLOCK_KIND_NONE)
		draw_hints(pen, (const struct hint[]){ { ACTION_WHY, N_("why that") }, { 0 } });
	if (is_of_one && doc->whole.has_schedule)
		draw_hints(pen,
			   (const struct hint[]){ { ACTION_TIMELINE, N_("see the path") }, { 0 } });
	draw_hints(pen, (const struct hint[]){ { ACTION_CLOSE, N_("back") }, { 0 } });
}

static void free_members(struct pane *base)
{
	struct why_pane *pane = (struct why_pane *)base;

	async_result_reset(&pane->result);
	clear_answer(pane);
	free(pane->earlier.items);
	free(pane->rows.items);
}

static void open_pane(struct ui_context *ui, struct why_request request)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = copy,
		.find = list_find,
		.detail = detail,
		.guide = &why_guide,
	};
	struct why_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->request = request;
	workspace_push(ui->workspace, &pane->list.pane);
}

/* Finds the time and the task of the span that is selected on the timeline, at @first. */
static bool find_picked_span(const struct ui_context *ui, const struct event *first,
			     struct task_stretch *stretch)
{
	const struct timeline_pane *view = timeline_of(ui);
	const struct timeline_track *track = view->tracks.selected;

	if (view_is_strip(view) || !track || view->picked.duration < 0 ||
	    view->picked.ordinal != cursor_ordinal(ui->cursor))
		return false;
	*stretch = (struct task_stretch){ track_item_task(view->picked, first), first->time,
					  first->time + view->picked.duration };
	return true;
}

static bool find_listed_span(const struct ui_context *ui, struct task_stretch *stretch)
{
	struct pane *pane = workspace_pane(ui->workspace);

	return pane->operations->span &&
	       pane->operations->span(pane, &stretch->task, &stretch->start, &stretch->end);
}

void why_pane_open_here(struct ui_context *ui)
{
	const struct event *event = cursor_indexed_event(ui->cursor);
	struct why_request request = { .question.kind = WHY_CALL, .awaits_cursor = true };
	struct task_stretch stretch = { .task = event ? event->task : TASK_NONE };
	const bool has_clock = ui->doc->set->clock != CLOCK_KIND_NONE;

	if (has_clock && event &&
	    (find_listed_span(ui, &stretch) || find_picked_span(ui, event, &stretch) ||
	     selection_range_times(ui->selection, &stretch.start, &stretch.end)) &&
	    stretch.start <= stretch.end)
		request = (struct why_request){ .question = { WHY_STRETCH, .stretch = stretch } };
	else if (!has_clock || (event && cursor_is_at_start(ui->cursor) && !event->depth &&
				!event_bounds_call(event)))
		request = (struct why_request){ .question.kind = WHY_TRACE };
	open_pane(ui, request);
}

struct error *why_pane_open(struct ui_context *ui, const struct options *options)
{
	struct why_request request = { .awaits_cursor = options->values[OPTION_AT],
				       .by_tid = options->values[OPTION_TID] };
	struct error *error = why_options_check(options, &request.tid);

	request.question.kind = request.awaits_cursor ? WHY_CALL
				: request.by_tid      ? WHY_STRETCH
						      : WHY_TRACE;
	if (!error)
		open_pane(ui, request);
	return error;
}
