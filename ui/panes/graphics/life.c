/* The calls that create, fill, bind, use and delete one object. */
#include <inttypes.h>

#include "index/analysis/object_life.h"
#include "lib/bisect.h"
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/panes/graphics/graphics.h"
#include "ui/widgets/list.h"

#define VERB_COLUMNS 7
/* Smaller handles are numbers, and larger ones addresses. */
#define LEAST_ADDRESS 0x100000

static const char *const verbs[VERB_COUNT] = {
	[VERB_CREATE] = N_("create"), [VERB_DELETE] = N_("delete"), [VERB_FILL] = N_("fill"),
	[VERB_SET] = N_("set"),	      [VERB_BIND] = N_("bind"),	    [VERB_DRAW] = N_("draw"),
	[VERB_USE] = N_("use"),
};

struct life_pane {
	struct list list;
	struct job job;
	struct index *index;
	/* What is asked for: the `object` if it has an id, and else what object_find() finds. */
	struct object_identity object;
	uint64_t ordinal, handle;
	char *argument;

	struct object_life life;
	struct error *error;
	bool ready;
};

static void gather(struct job *job)
{
	struct life_pane *pane = CONTAINER_OF(job, struct life_pane, job);
	struct object_life *life = &pane->life;

	object_life_free(life);
	error_free(pane->error);
	pane->error = NULL;
	if (!wait_for_index(pane->index, job))
		return;

	struct state_fold *fold = state_fold_open(pane->index);

	life->object = pane->object;
	if (!life->object.id)
		pane->error = object_find(fold, pane->ordinal, pane->argument, pane->handle,
					  &life->object, job);
	if (life->object.id)
		pane->error = object_life_gather(life, fold, pane->ordinal, job);
	state_fold_close(fold);
}

static bool refresh_rows(struct life_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;

	if (!pane->ready && !job_is_pending(&pane->job) && !pane->job.cancelled)
		jobs_start(ui->jobs, &pane->job);
	if (jobs_collect(ui->jobs, &pane->job)) {
		const struct life_row *rows = pane->life.rows.items;
		const size_t after =
			BISECT(at, pane->life.rows.count, rows[at].ordinal <= pane->ordinal);

		pane->ready = true;
		pane->list.count = pane->life.rows.count;
		pane->list.cursor = after - (after > 0);
		if (pane->error)
			workspace_complain(ui->workspace, error_new("%s", pane->error->message));
	}
	return pane->ready;
}

static const char *verb_of(struct list *list, size_t row)
{
	return _(verbs[((struct life_pane *)list)->life.rows.items[row].verb]);
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct ui_context *ui = list->pane.ui;
	const struct life_row row = ((struct life_pane *)list)->life.rows.items[number];
	const int32_t digits =
		(int32_t)strlen(format_string("#%" PRIu64, ui->doc->progress.events));

	pen_string(pen, STYLE_PLAIN, " ");
	pen_left(pen, row.verb <= VERB_FILL ? STYLE_STRONG : STYLE_FAINT, verb_of(list, number),
		 VERB_COLUMNS - 1);
	if (!pen->capture && call_is_put_off(ui, row.ordinal))
		return;

	const uint64_t frame = frame_at(&ui->doc->reader, row.ordinal);
	const struct event *event = event_at(&ui->doc->reader, row.ordinal);

	if (!event)
		return;
	pen_right(pen, STYLE_TIME,
		  format_string("#%" PRIu64, event_number(ui->doc->set, event, row.ordinal)),
		  digits);
	pen_left(pen, STYLE_FAINT, format_string("f%" PRIu64, frame),
		 (int32_t)strlen(format_string("f%" PRIu64, ui->doc->progress.frames)));
	list_begin_text(list, pen);
	draw_event(ui, pen, event);
}

static const char *title_of(const struct object_life *life)
{
	struct text *title = format_buffer();
	uint64_t calls = 0;

	text_printf(title, life->object.handle < LEAST_ADDRESS ? "%s %" PRIu64 : "%s %#" PRIx64,
		    life->object.kind, life->object.handle);
	if (life->label)
		text_printf(title, " \"%s\"", life->label);
	for (enum object_verb verb = 0; verb < VERB_COUNT; verb++) {
		if (life->counts[verb] && verb != VERB_CREATE && verb != VERB_DELETE)
			text_printf(title, "%s %s %s",
				    title->data[title->length - 1] == ' ' ? "" : ",",
				    _(verbs[verb]), format_count(life->counts[verb]));
		calls += life->counts[verb];
	}
	if (calls > life->rows.count)
		text_printf(title, _("; %s are listed"), format_calls(life->rows.count));
	return format_string(_("Life of %s"), text_terminate(title));
}

static void draw(struct pane *base)
{
	struct life_pane *pane = (struct life_pane *)base;
	const bool has_rows = refresh_rows(pane) && pane->list.count;

	draw_title(base->area, 0, has_rows ? title_of(&pane->life) : _("An object's life"));
	if (has_rows)
		list_draw(&pane->list);
	else if (!pane->ready)
		draw_waiting(base->ui, base->area, &pane->job);
	else if (pane->error)
		draw_notice(base->area, pane->error->message);
	else
		draw_notice(base->area, pane->argument
						? _("This value names no object that is alive.")
						: _("This call names no object."));
}

static bool act(struct pane *base, enum action action)
{
	struct life_pane *pane = (struct life_pane *)base;

	if (action == ACTION_OPEN && pane->job.cancelled && !pane->ready) {
		pane->job.cancelled = false;
		return true;
	}
	refresh_rows(pane);
	if (action == ACTION_OPEN && pane->list.cursor < pane->list.count)
		cursor_jump_and_show(base->ui->cursor,
				     pane->life.rows.items[pane->list.cursor].ordinal);
	return action == ACTION_OPEN || action == ACTION_LIFE || list_act(base, action);
}

static void detail(struct pane *base, struct pen *pen)
{
	(void)base;
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("go there") },
					       { ACTION_SEARCH, N_("find a fill, bind or draw") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static void free_members(struct pane *base)
{
	struct life_pane *pane = (struct life_pane *)base;

	jobs_drop(base->ui->jobs, &pane->job);
	object_life_free(&pane->life);
	error_free(pane->error);
	free(pane->argument);
}

struct pane *life_pane_new(struct ui_context *ui, const struct object_identity *object)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.guide = &life_guide,
	};
	struct life_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->list.search_text = verb_of;
	pane->job = (struct job){ gather, .label = label_computing };
	pane->index = ui->doc->index;
	pane->object = *object;
	pane->ordinal = cursor_ordinal(ui->cursor);
	return &pane->list.pane;
}

struct error *life_pane_open(struct ui_context *ui, uint64_t ordinal, const char *argument,
			     uint64_t handle)
{
	struct error *error = state_check_traces(ui->doc->set);

	if (error)
		return error;

	struct life_pane *pane =
		(struct life_pane *)life_pane_new(ui, &(struct object_identity){ 0 });

	pane->ordinal = ordinal;
	pane->argument = argument ? xstrdup(argument) : NULL;
	pane->handle = handle;
	workspace_push(ui->workspace, &pane->list.pane);
	return NULL;
}
