/* Two runs or two frames side by side, call by call, with the equal stretches folded. */
#include <inttypes.h>
#include <xxhash.h>

#include "index/analysis/call_diff.h"
#include "index/request/call_diff_options.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/model/selection_step.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define CONTEXT_ROWS 2
#define MOST_INDENT 8
#define MOST_WORD_BYTES (8 << 20)

/* These follow the kinds of `enum call_change`. */
enum calls_row_kind {
	ROW_FOLDED = CALL_CHANGES, /* `ordinals[0]` is how many equal calls */
	ROW_TASKS,		   /* `ordinals` are the two tasks */
};

struct calls_row {
	uint64_t ordinals[DIFF_SIDES];
	uint32_t name;	 /* of the call: where it is in the pane's `words`, plus one */
	uint32_t fields; /* likewise, the list of those that differ; or 0 */
	uint8_t kind;
};

struct calls_pane {
	struct list list;
	struct job job;
	struct jobs *jobs; /* of the side that started it */
	struct call_diff diff;
	struct request requests[DIFF_SIDES];
	bool has_frames;
	uint64_t frames[DIFF_SIDES];
	const struct ui_selection *applied; /* whose selection it is, and its version then */
	uint64_t version;
	struct error *error;
	bool ready;
	enum diff_side side; /* whose call Enter opens */

	ARRAY(struct calls_row) rows;
	uint64_t equal_run; /* how many of the latest calls were equal */
	bool is_cut_short;
	struct text words, scratch;
	struct map word_places;
};

/* The browser of that run. */
static struct ui_context *side_of(const struct calls_pane *pane, enum diff_side side)
{
	struct ui_context *ui = pane->list.pane.ui;

	return ui->sides[side] ? ui->sides[side] : ui;
}

static uint32_t keep_words(struct calls_pane *pane, const char *words)
{
	const uint64_t hash = XXH3_64bits(words, strlen(words));

	if (*words && !map_get(&pane->word_places, hash) && pane->words.length < MOST_WORD_BYTES) {
		map_set(&pane->word_places, hash, pane->words.length + 1);
		text_append(&pane->words, words, strlen(words) + 1);
	}
	return (uint32_t)map_get(&pane->word_places, hash);
}

static const char *words_at(const struct calls_pane *pane, uint32_t place)
{
	return place ? pane->words.data + place - 1 : "";
}

static void start_tasks(struct call_diff *diff, const uint32_t tasks[DIFF_SIDES])
{
	struct calls_pane *pane = CONTAINER_OF(diff, struct calls_pane, diff);

	pane->equal_run = 0;
	if (diff->task_count > 1 && !pane->is_cut_short)
		*ARRAY_ADD(&pane->rows) = (struct calls_row){ { tasks[DIFF_OLD], tasks[DIFF_NEW] },
							      .kind = ROW_TASKS };
}

/* A long run of equal calls keeps its ends, with one row for the rest between them. */
static void fold_equal_calls(struct calls_pane *pane)
{
	struct calls_row *last = pane->rows.items + pane->rows.count - CONTEXT_ROWS;

	last[-1] = (struct calls_row){ { pane->equal_run - 2 * (uint64_t)CONTEXT_ROWS },
				       .kind = ROW_FOLDED };
	memmove(last, last + 1, (CONTEXT_ROWS - 1) * sizeof(*last));
	pane->rows.count--;
}

static bool take_pair(struct call_diff *diff, const struct call_pair *pair)
{
	struct calls_pane *pane = CONTAINER_OF(diff, struct calls_pane, diff);

	pane->is_cut_short |= pane->rows.count >= LIMIT_DIFF_ROWS;
	if (pane->is_cut_short)
		return true;
	pane->equal_run = pair->change == CALL_EQUAL ? pane->equal_run + 1 : 0;
	if (pane->equal_run > 2 * CONTEXT_ROWS + 1)
		fold_equal_calls(pane);
	pane->scratch.length = 0;
	for (size_t i = 0; i < pair->field_count; i++)
		text_printf(&pane->scratch, "%s%s", i ? ", " : "", pair->fields[i]);
	*ARRAY_ADD(&pane->rows) =
		(struct calls_row){ { pair->ordinals[DIFF_OLD], pair->ordinals[DIFF_NEW] },
				    keep_words(pane, pair->name),
				    keep_words(pane, text_terminate(&pane->scratch)),
				    pair->change };
	return true;
}

static void compare(struct job *job)
{
	struct calls_pane *pane = CONTAINER_OF(job, struct calls_pane, job);

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		struct event_reader reader = { .index = pane->diff.indexes[side] };
		const bool found =
			wait_for_index(reader.index, job) &&
			request_find_range(&pane->requests[side], &reader, index_set(reader.index));

		event_reader_release(&reader);
		pane->diff.selections[side] = pane->requests[side].selection;
		if (found && pane->has_frames)
			pane->error = selection_narrow_to_frame(&pane->diff.selections[side],
								reader.index, pane->frames[side]);
		if (!found || pane->error)
			return;
	}
	call_diff_run(&pane->diff);
}

static void forget_rows(struct calls_pane *pane)
{
	jobs_drop(pane->jobs, &pane->job);
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
		filter_free(&pane->requests[side].selection.filter);
	error_free(pane->error);
	pane->error = NULL;
	pane->list.count = pane->rows.count = pane->words.length = 0;
	pane->ready = pane->is_cut_short = false;
	map_clear(&pane->word_places);
}

/* The selection on screen applies to both runs, but for its task, which is in one of them only. */
static void start_comparing(struct calls_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;
	struct selection_step step = step_copy(selection_step(ui->selection), 0);

	forget_rows(pane);
	pane->diff = (struct call_diff){ .job = &pane->job,
					 .start_tasks = start_tasks,
					 .take = take_pair };
	step.task = ui->sides[DIFF_OLD] ? TASK_NONE : step.task;
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES && !pane->error; side++) {
		pane->diff.indexes[side] = side_of(pane, side)->doc->index;
		pane->error =
			step_compile(&step, side_of(pane, side)->doc->set, &pane->requests[side]);
	}
	step_free(&step);
	pane->ready = pane->error;
	if (!pane->error)
		jobs_start(pane->jobs = ui->jobs, &pane->job);
}

static bool is_difference(const struct calls_row *row)
{
	return row->kind != CALL_EQUAL && row->kind < CALL_CHANGES;
}

static bool select_difference(struct calls_pane *pane, size_t from, bool backward)
{
	for (size_t row = from; row < pane->list.count; backward ? row-- : row++) {
		if (is_difference(&pane->rows.items[row])) {
			pane->list.cursor = row;
			return true;
		}
	}
	return false;
}

static bool refresh_rows(struct calls_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;
	const uint64_t version = selection_version(ui->selection, true);

	/* The selection goes along unchanged to the other side's browser. */
	if (!pane->applied || (pane->applied == ui->selection && pane->version != version))
		start_comparing(pane);
	pane->applied = ui->selection;
	pane->version = version;
	if (jobs_collect(pane->jobs, &pane->job)) {
		pane->ready = true;
		pane->list.count = pane->rows.count;
		select_difference(pane, 0, false);
		if (!pane->error && call_diff_caveat(&pane->diff))
			workspace_say(ui->workspace, "%s", call_diff_caveat(&pane->diff));
	}
	return pane->ready;
}

/* A changed call starts at the first field that differs, if that would be out of sight. */
static void draw_changed_call(struct calls_pane *pane, struct pen *pen, struct ui_context *ui,
			      const struct calls_row *row, const struct event *event)
{
	const char *fields = words_at(pane, row->fields), *name = words_at(pane, row->name);
	const char *wanted = format_string("%.*s = ", (int)strcspn(fields, ","), fields);
	struct text *text = format_buffer();

	event_text(ui->doc->set, event, text);

	const char *start = strstr(text_terminate(text), format_string(", %s", wanted));

	if (!start || pen->capture || (int64_t)text->length <= pen_room(pen)) {
		draw_event(ui, pen, event);
		return;
	}
	pen_string(pen, style_of_name(STYLE_NAME, name), name);
	pen_printf(pen, STYLE_FAINT, "(%s", glyph(GLYPH_ELLIPSIS));
	draw_marked(pane->list.pane.ui, pen, STYLE_VALUE, start + 2, strlen(start + 2));
}

static void draw_side(struct calls_pane *pane, struct pen *pen, const struct calls_row *row,
		      enum diff_side side)
{
	struct ui_context *ui = side_of(pane, side);
	const uint64_t ordinal = row->ordinals[side];
	const struct event *event = row->kind == ROW_TASKS || ordinal == ORDINAL_NONE
					    ? NULL
					    : event_at(&ui->doc->reader, ordinal);

	if (row->kind == ROW_TASKS)
		pen_printf(pen, STYLE_HEADING, " %s",
			   ordinal == TASK_NONE ? _("no task")
						: format_task(ui->doc, (uint32_t)ordinal, 0));
	if (!event)
		return;
	pen_printf(pen, row->kind == CALL_EQUAL ? STYLE_FAINT : STYLE_TIME, "%" PRIu64 " ",
		   event_number(ui->doc->set, event, ordinal));
	if (event->flags & EVENT_WHOLE_CALL && row->kind == CALL_CHANGED) {
		draw_changed_call(pane, pen, ui, row, event);
	} else if (event->flags & EVENT_WHOLE_CALL) {
		draw_event(ui, pen, event);
	} else {
		pen_repeat(pen, STYLE_PLAIN, " ", MIN(event->depth, MOST_INDENT));

		const struct call_facts facts = call_facts_at(ui, ordinal);

		draw_call(ui, pen, ordinal, &facts);
	}
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	static const char *const marks[] = {
		[CALL_CHANGED] = "*", [CALL_REMOVED] = "-", [CALL_ADDED] = "+"
	};
	struct calls_pane *pane = (struct calls_pane *)list;
	const struct calls_row *row = &pane->rows.items[number];

	if (row->kind == ROW_FOLDED) {
		pen_printf(pen, STYLE_FAINT,
			   P_(" %s %s equal call", " %s %s equal calls", row->ordinals[0]),
			   glyph(GLYPH_ELLIPSIS), format_count(row->ordinals[0]));
		return;
	}
	if (row->kind == CALL_EQUAL && pen->cover == STYLE_PLAIN)
		pen->cover = STYLE_FAINT;
	pen_string(pen, is_difference(row) ? STYLE_WARNING : STYLE_PLAIN,
		   is_difference(row) ? marks[row->kind] : " ");

	const int32_t right = pen_reserve(pen, list->pane.area.width / 2);

	draw_side(pane, pen, row, DIFF_OLD);
	pen_release(pen, right);
	pen_string(pen, STYLE_FAINT, glyph(GLYPH_DIVIDER));
	draw_side(pane, pen, row, DIFF_NEW);
}

static const char *search_text(struct list *list, size_t number)
{
	const struct calls_pane *pane = (struct calls_pane *)list;
	const struct calls_row *row = &pane->rows.items[number];

	return format_string("%s %s", words_at(pane, row->name), words_at(pane, row->fields));
}

static void draw_headings(const struct calls_pane *pane)
{
	const struct rect area = pane->list.pane.area;
	struct pen pen = pen_in(area, 1);

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		const int32_t right = pen_reserve(&pen, side == DIFF_OLD ? area.width / 2 : 0);

		pen_string(&pen, STYLE_PLAIN, " ");
		pen_string(&pen, pane->side == side ? STYLE_TAB : STYLE_FAINT,
			   side == DIFF_OLD ? _("old") : _("new"));
		if (pane->has_frames)
			pen_printf(&pen, STYLE_FAINT, _(" frame %" PRIu64 " of"),
				   pane->frames[side]);
		pen_printf(&pen, STYLE_FAINT, " %s",
			   trace_short_name(side_of(pane, side)->doc->set->members[0].trace));
		pen_release(&pen, right);
	}
}

static void draw(struct pane *base)
{
	struct calls_pane *pane = (struct calls_pane *)base;
	const uint64_t *counts = pane->diff.counts;

	if (!refresh_rows(pane) || pane->error) {
		draw_title(base->area, 0, _("Calls"));
		if (pane->ready)
			draw_notice(base->area, pane->error->message);
		else
			draw_waiting(base->ui, base->area, &pane->job);
		return;
	}
	draw_title(base->area, 0,
		   format_string(_("Calls: %s changed, %s removed, %s added, %s equal%s"),
				 format_count(counts[CALL_CHANGED]),
				 format_count(counts[CALL_REMOVED]),
				 format_count(counts[CALL_ADDED]), format_count(counts[CALL_EQUAL]),
				 pane->is_cut_short ? _("; only the first are listed") : ""));
	draw_headings(pane);
	list_draw(&pane->list);
}

/* Inspects the call in its own run's browser. This pane goes along, so that `q` returns to it. */
static void open_call(struct calls_pane *pane, const struct calls_row *row)
{
	const enum diff_side side =
		row->ordinals[pane->side] == ORDINAL_NONE ? !pane->side : pane->side;
	struct ui_context *ui = pane->list.pane.ui, *target = side_of(pane, side);

	if (target != ui) {
		ui->workspace->hand_over = target;
		ui->workspace->overlays.count--;
		workspace_show(target->workspace, TAB_DIFF);
		workspace_push(target->workspace, &pane->list.pane);
		pane->jobs = target->jobs;
	}
	cursor_jump_to(target->cursor, row->ordinals[side]);
	workspace_push(target->workspace, inspector_pane_new(target, false));
}

static bool act(struct pane *base, enum action action)
{
	struct calls_pane *pane = (struct calls_pane *)base;
	const bool backward = action == ACTION_SEARCH_PREVIOUS;

	if (action == ACTION_OPEN && !pane->ready && pane->job.cancelled) {
		pane->applied = NULL;
		return true;
	}
	if (!refresh_rows(pane) || pane->list.cursor >= pane->list.count)
		return action == ACTION_OPEN || list_act(base, action);

	const struct calls_row *row = &pane->rows.items[pane->list.cursor];

	if (action == ACTION_OPEN) {
		if (row->kind < CALL_CHANGES)
			open_call(pane, row);
	} else if (action == ACTION_LEFT || action == ACTION_RIGHT) {
		pane->side = action == ACTION_LEFT ? DIFF_OLD : DIFF_NEW;
	} else if ((backward || action == ACTION_SEARCH_NEXT) &&
		   !selection_line(base->ui->selection, LINE_SEARCH)) {
		if (!select_difference(pane,
				       backward ? pane->list.cursor - 1 : pane->list.cursor + 1,
				       backward))
			workspace_say(base->ui->workspace, "%s",
				      _("there is no further difference"));
	} else {
		return list_act(base, action);
	}
	return true;
}

static void detail(struct pane *base, struct pen *pen)
{
	const struct calls_pane *pane = (struct calls_pane *)base;
	const bool is_old = pane->side == DIFF_OLD;

	if (pane->list.cursor < pane->list.count && pane->rows.items[pane->list.cursor].fields)
		pen_printf(pen, STYLE_STRONG, _(" differs in %s "),
			   words_at(pane, pane->rows.items[pane->list.cursor].fields));
	draw_hints(pen,
		   (const struct hint[]){ { ACTION_SEARCH_NEXT, N_("next difference") },
					  { ACTION_OPEN, is_old ? N_("old call") : N_("new call") },
					  { is_old ? ACTION_RIGHT : ACTION_LEFT, N_("other side") },
					  { ACTION_CLOSE, N_("back") },
					  { 0 } });
}

static void free_members(struct pane *base)
{
	struct calls_pane *pane = (struct calls_pane *)base;

	forget_rows(pane);
	free(pane->rows.items);
	text_free(&pane->words);
	text_free(&pane->scratch);
	map_free(&pane->word_places);
}

struct error *calls_pane_open(struct ui_context *ui, const struct options *options)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.guide = &call_diff_guide,
	};
	uint64_t frames[DIFF_SIDES] = { 0 };
	struct error *error = call_diff_options(options, ui->sides[DIFF_OLD] ? 2 : 1, frames);

	if (error)
		return error;

	struct calls_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 2);

	pane->list.search_text = search_text;
	pane->job = (struct job){ compare, .label = label_computing };
	pane->jobs = ui->jobs;
	pane->has_frames = options->values[OPTION_FRAMES];
	memcpy(pane->frames, frames, sizeof(frames));
	pane->side = DIFF_NEW;
	pane->list.pane.command = pane->has_frames
					  ? xasprintf("diff --calls --frames %" PRIu64 ",%" PRIu64,
						      frames[DIFF_OLD], frames[DIFF_NEW])
					  : xstrdup("diff --calls");
	workspace_push(ui->workspace, &pane->list.pane);
	return NULL;
}
