/* The call graph: calls merged by their path, as a tree or as a flame graph. */
#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/draw/table_row.h"
#include "ui/model/async_result.h"
#include "ui/model/cut_view.h"
#include "ui/panes/graph/flame.h"
#include "ui/panes/graph/folds.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define COUNT_COLUMNS 9
#define SHARE_COLUMNS 6
#define WEIGHT_COLUMNS 15
/* A graph this small starts unfolded; a larger one only along the heaviest path. */
#define FEW_NODES 200

struct graph_pane {
	struct list list;
	struct async_result result;
	struct graph graph;
	struct graph_root root;
	uint64_t filter_version; /* that `focus` is a path under */
	struct call_path focus;	 /* what the graph is gathered under */
	struct call_path wanted; /* what to select once it is there */
	bool has_wanted, as_flame;
	bool wanted_after_cut; /* `wanted` is for the graph of the next filter */
	ARRAY(bool) open;      /* by node */
	ARRAY(uint32_t) rows;  /* the nodes that show */
	uint32_t flame_root;
	struct graph_folds carried; /* an earlier edition's; `flame_root` is marked */
	struct table table;	    /* a row for each node */
};

enum graph_figure {
	GRAPH_TOTAL,
	GRAPH_SHARE,
	GRAPH_SELF,
	GRAPH_CALLS
};

static void gather(struct job *job)
{
	struct graph_pane *pane = CONTAINER_OF(job, struct graph_pane, result.job);

	graph_free(&pane->graph);
	pane->graph.has_examples = true;
	graph_gather(&pane->graph, pane->result.index, &pane->result.selection, &pane->root,
		     &pane->focus, job);
}

static const struct graph_node *node_of(const struct graph_pane *pane, uint32_t node)
{
	return &pane->graph.nodes.items[node];
}

static uint32_t selected_node(const struct graph_pane *pane)
{
	return pane->list.cursor < pane->list.count ? pane->rows.items[pane->list.cursor]
						    : GRAPH_ROOT;
}

/* Unfolds the way to @wanted, lists the rows again, and selects it. */
static void select_node(struct graph_pane *pane, uint32_t wanted)
{
	for (uint32_t node = wanted; node; node = node_of(pane, node)->parent)
		pane->open.items[node_of(pane, node)->parent] = true;
	pane->rows.count = 0;
	for (uint32_t node = graph_next(&pane->graph, GRAPH_ROOT, true); node;
	     node = graph_next(&pane->graph, node, pane->open.items[node])) {
		if (node == wanted)
			pane->list.cursor = pane->rows.count;
		*ARRAY_ADD(&pane->rows) = node;
	}
	pane->list.count = pane->rows.count;
}

static void set_all_open(struct graph_pane *pane, bool open)
{
	ARRAY_RESERVE(&pane->open, pane->graph.nodes.count);
	memset(pane->open.items, open, pane->graph.nodes.count);
}

static struct datum get_figure(struct table *table, size_t row, uint32_t figure)
{
	const struct graph_pane *pane = CONTAINER_OF(table, struct graph_pane, table);
	const struct graph_node *node = node_of(pane, (uint32_t)row);

	if (figure == GRAPH_SHARE)
		return datum_text(format_string(
			"%.1f%%", 100.0 * (double)node->total /
					  (double)MAX(node_of(pane, GRAPH_ROOT)->total, 1)));
	if (figure == GRAPH_SELF)
		return datum_integer(node->calls, node->self);
	return datum_integer(true, figure == GRAPH_TOTAL ? node->total : (int64_t)node->calls);
}

static void take_new_graph(struct graph_pane *pane)
{
	set_all_open(pane, pane->graph.nodes.count <= FEW_NODES);
	for (uint32_t node = node_of(pane, GRAPH_ROOT)->first_child; node;
	     node = node_of(pane, node)->first_child)
		pane->open.items[node] |= node_of(pane, node)->depth < 8;
	pane->table =
		(struct table){ pane->list.pane.ui->doc->set, pane->graph.nodes.count, get_figure };
	pane->flame_root = graph_folds_apply(&pane->carried, &pane->graph, pane->open.items);
	pane->list.cursor = 0;
	select_node(pane, GRAPH_ROOT);
}

static bool refresh_rows(struct graph_pane *pane)
{
	const uint64_t filter_version = selection_version(pane->list.pane.ui->selection, false);

	if (pane->filter_version != filter_version) {
		async_result_reset(&pane->result);
		pane->filter_version = filter_version;
		pane->focus.count = 0;
		pane->has_wanted |= pane->wanted_after_cut;
		pane->wanted_after_cut = false;
	}

	const enum readiness ready = async_result_update(&pane->result, pane->list.pane.ui, gather);
	uint32_t node = GRAPH_ROOT;

	if (ready == READY_NOT_YET)
		pane->list.count = 0;
	else if (ready == READY_JUST_NOW)
		take_new_graph(pane);
	if (!ready || !pane->has_wanted)
		return ready;
	for (size_t i = 0;
	     i < pane->wanted.count && graph_child(&pane->graph, node, pane->wanted.items[i]); i++)
		node = graph_child(&pane->graph, node, pane->wanted.items[i]);
	pane->open.items[node] |= pane->focus.count == pane->wanted.count;
	pane->has_wanted = false;
	if (ready != READY_JUST_NOW)
		pane->flame_root = GRAPH_ROOT;
	select_node(pane, node);
	return true;
}

static bool is_timed(const struct graph_pane *pane)
{
	return trace_set_has_durations(pane->list.pane.ui->doc->set);
}

static const struct column *columns_of(const struct graph_pane *pane)
{
	static const struct column timed[] = {
		{ N_("total"), COLUMN_DURATION, GRAPH_TOTAL, .width = DURATION_COLUMNS },
		{ N_("share"), COLUMN_TEXT, GRAPH_SHARE, SHARE_COLUMNS, .flags = COLUMN_FAINT },
		{ N_("self"), COLUMN_DURATION, GRAPH_SELF, DURATION_COLUMNS,
		  .flags = COLUMN_PLAIN },
		{ N_("calls"), COLUMN_COUNT, GRAPH_CALLS, .width = COUNT_COLUMNS },
		{ 0 },
	};
	static const struct column counted[] = {
		{ N_("total"), COLUMN_COUNT, GRAPH_TOTAL, .width = DURATION_COLUMNS },
		{ N_("share"), COLUMN_TEXT, GRAPH_SHARE, SHARE_COLUMNS, .flags = COLUMN_FAINT },
		{ N_("calls"), COLUMN_COUNT, GRAPH_CALLS, .width = COUNT_COLUMNS },
		{ 0 },
	};
	static const struct column sampled[][5] = {
		{ { N_("total"), COLUMN_COUNT, GRAPH_TOTAL, .width = WEIGHT_COLUMNS },
		  { N_("share"), COLUMN_TEXT, GRAPH_SHARE, SHARE_COLUMNS, .flags = COLUMN_FAINT },
		  { N_("self"), COLUMN_COUNT, GRAPH_SELF, .width = WEIGHT_COLUMNS },
		  { N_("samples"), COLUMN_COUNT, GRAPH_CALLS, .width = COUNT_COLUMNS } },
		{ { N_("total"), COLUMN_DURATION, GRAPH_TOTAL, DURATION_COLUMNS,
		    .flags = COLUMN_PLAIN },
		  { N_("share"), COLUMN_TEXT, GRAPH_SHARE, SHARE_COLUMNS, .flags = COLUMN_FAINT },
		  { N_("self"), COLUMN_DURATION, GRAPH_SELF, DURATION_COLUMNS,
		    .flags = COLUMN_PLAIN },
		  { N_("samples"), COLUMN_COUNT, GRAPH_CALLS, .width = COUNT_COLUMNS } },
	};

	if (pane->graph.profile.event)
		return sampled[pane->graph.profile.weighs_time];
	return is_timed(pane) ? timed : counted;
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct graph_pane *pane = (struct graph_pane *)list;
	struct ui_context *ui = list->pane.ui;
	const struct graph_node *node = node_of(pane, pane->rows.items[row]);
	const bool folded = node->truncated || !pane->open.items[pane->rows.items[row]];
	const uint32_t levels = (uint32_t)MAX(list->pane.area.width / 4 - 8, 4),
		       depth = node_of(pane, selected_node(pane))->depth;
	const uint32_t base = depth <= levels ? 1 : (depth - levels / 2) / 4 * 4;

	pen_string(pen, STYLE_PLAIN, " ");
	draw_table_row(ui->doc, pen, &pane->table, pane->rows.items[row], columns_of(pane));
	draw_guides(pen, (int32_t)MIN(node->depth, base + levels) - (int32_t)base);
	pen_printf(pen, STYLE_STRONG, "%s ",
		   glyph(!node->first_child && !node->truncated ? GLYPH_LEAF
			 : folded				? GLYPH_FOLDED
								: GLYPH_UNFOLDED));
	draw_name(ui, pen, node->function);
}

static struct rect flame_area(const struct pane *pane)
{
	return (struct rect){ pane->area.y + 1, pane->area.x + 1, pane->area.height - 1,
			      pane->area.width - 2 };
}

/* Why only a part of the graph shows, and the way back; or "". */
static const char *format_narrowing(const struct graph_pane *pane)
{
	if (pane->as_flame && pane->flame_root != GRAPH_ROOT)
		return format_string(_(", zoomed in; %s shows all"), action_key(ACTION_FIT));
	if (!pane->focus.count)
		return "";
	return format_string(
		_(", under %s only; %s shows all"),
		format_name(pane->list.pane.ui->doc, pane->focus.items[pane->focus.count - 1]),
		action_key(ACTION_FOLD_ALL));
}

static const char *format_heading(const struct graph_pane *pane)
{
	const struct function_set *roots = &pane->root.functions;
	struct text *text = format_buffer();

	if (pane->graph.profile.event && !roots->patterns.count)
		return format_string(
			pane->as_flame ? _("Flame graph of %s samples")
				       : _("Samples of %s by path"),
			format_name(pane->list.pane.ui->doc, pane->graph.profile.event));
	if (!roots->patterns.count)
		return pane->as_flame ? _("Flame graph") : _("Calls by path");
	for (size_t i = 0; i < roots->patterns.count; i++)
		text_printf(text, "%s%s", i ? ", " : "", roots->patterns.items[i].text);
	return format_string(pane->root.callers ? _("Callers of %s, by path")
						: _("Calls from %s, by path"),
			     text_terminate(text));
}

static void draw(struct pane *base)
{
	struct graph_pane *pane = (struct graph_pane *)base;
	struct ui_context *ui = base->ui;
	struct pen pen = pen_in(base->area, 1);

	if (!refresh_rows(pane)) {
		draw_waiting(ui, base->area, &pane->result.job);
		return;
	}
	draw_title(base->area, 0,
		   format_string("%s%s%s", format_heading(pane), format_scope(ui),
				 format_narrowing(pane)));
	if (!pane->list.count) {
		draw_notice(base->area, _("There are no calls here."));
	} else if (pane->as_flame) {
		flame_draw(ui, flame_area(base), &pane->graph, pane->flame_root,
			   selected_node(pane));
	} else {
		pen_string(&pen, STYLE_PLAIN, " ");
		draw_table_headings(&pen, columns_of(pane), GRAPH_TOTAL);
		list_draw(&pane->list);
	}
}

/* Gathers again, under @node alone, where there is then room for deeper levels. */
static void focus_on(struct graph_pane *pane, uint32_t node, uint32_t select)
{
	graph_path(&pane->graph, node, &pane->focus);
	graph_path(&pane->graph, select, &pane->wanted);
	pane->has_wanted = true;
	async_result_reset(&pane->result);
}

static uint32_t sibling_of(const struct graph_pane *pane, uint32_t node, bool backward)
{
	uint32_t sibling = backward ? node_of(pane, node_of(pane, node)->parent)->first_child
				    : node_of(pane, node)->next_sibling;

	while (backward && sibling != node && node_of(pane, sibling)->next_sibling != node)
		sibling = node_of(pane, sibling)->next_sibling;
	return sibling;
}

/* In the flame graph the arrows follow the picture. */
static enum action action_in_flame(enum action action)
{
	return action == ACTION_UP	? ACTION_PARENT
	       : action == ACTION_DOWN	? ACTION_LONGEST_CHILD
	       : action == ACTION_LEFT	? ACTION_PREVIOUS_SIBLING
	       : action == ACTION_RIGHT ? ACTION_NEXT_SIBLING
					: action;
}

/* Zooms out until the selected node is in the picture, and in until it is wide enough to see. */
static void keep_in_flame(struct graph_pane *pane)
{
	const uint32_t selected = selected_node(pane);
	uint32_t node = selected;

	while (node && node != pane->flame_root)
		node = node_of(pane, node)->parent;
	if (node != pane->flame_root)
		pane->flame_root = node_of(pane, selected)->parent;
	for (node = selected; node && node_of(pane, node_of(pane, node)->parent)->total /
						      MAX(pane->list.pane.area.width, 1) <=
					      node_of(pane, selected)->total;)
		node = node_of(pane, node)->parent;
	if (node_of(pane, node)->depth > node_of(pane, pane->flame_root)->depth)
		pane->flame_root = node;
}

static bool find(struct pane *base, const struct text_search *search, size_t *rows_tried)
{
	struct graph_pane *pane = (struct graph_pane *)base;

	if (!refresh_rows(pane) || !pane->list.count)
		return list_find(base, search, rows_tried);
	const uint32_t from = selected_node(pane);
	uint32_t found = GRAPH_ROOT, node = from;

	/* Once round; backward, the last match before coming back is the nearest. */
	do {
		node = graph_next(&pane->graph, node, true);

		const char *name = format_name(base->ui->doc, node_of(pane, node)->function);

		if (node && (node != from || !found) && search->matches(search->context, name))
			found = node;
	} while (node != from && (search->backward || !found));
	if (found)
		select_node(pane, found);
	if (found && found != from && pane->as_flame)
		keep_in_flame(pane);
	return found;
}

static uint32_t fold(struct graph_pane *pane, uint32_t node, bool parent_too)
{
	const bool foldable = pane->open.items[node] && node_of(pane, node)->first_child;
	const uint32_t target =
		foldable || !node_of(pane, node)->parent ? node : node_of(pane, node)->parent;

	if (foldable || parent_too)
		pane->open.items[target] = false;
	return target;
}

/* Returns the node to select, or GRAPH_ROOT if @action is not for the graph. */
static uint32_t act_on_node(struct graph_pane *pane, enum action action, uint32_t node)
{
	const struct graph_node *current = node_of(pane, node);
	uint32_t target = GRAPH_ROOT;

	switch (action) {
	case ACTION_LEFT:
	case ACTION_FOLD:
		return fold(pane, node, action == ACTION_FOLD);
	case ACTION_RIGHT:
	case ACTION_UNFOLD:
		target = action == ACTION_RIGHT && pane->open.items[node] ? current->first_child
									  : node;
		pane->open.items[node] = true;
		break;
	case ACTION_FOLD_ALL:
	case ACTION_UNFOLD_ALL:
		set_all_open(pane, action == ACTION_UNFOLD_ALL);
		for (target = node; action == ACTION_FOLD_ALL && node_of(pane, target)->parent;)
			target = node_of(pane, target)->parent;
		break;
	case ACTION_PARENT:
		target = current->parent;
		break;
	case ACTION_LONGEST_CHILD:
		target = current->first_child;
		break;
	case ACTION_PREVIOUS_SIBLING:
	case ACTION_NEXT_SIBLING:
		target = sibling_of(pane, node, action == ACTION_PREVIOUS_SIBLING);
		break;
	default:
		return GRAPH_ROOT;
	}
	return target ? target : node;
}

static bool act_on_graph(struct graph_pane *pane, enum action action, uint32_t node)
{
	const bool goes_in =
		action == ACTION_RIGHT || action == ACTION_UNFOLD || action == ACTION_LONGEST_CHILD;
	uint32_t target;

	if (goes_in && node_of(pane, node)->truncated)
		focus_on(pane, node, node);
	else if (action == ACTION_FOLD_ALL && pane->focus.count)
		focus_on(pane, GRAPH_ROOT, GRAPH_ROOT);
	else if (action == ACTION_OPEN && node_of(pane, node)->calls)
		cursor_jump_and_show(pane->list.pane.ui->cursor, node_of(pane, node)->example);
	else if (action == ACTION_FLAME)
		pane->as_flame = !pane->as_flame;
	else if (pane->as_flame &&
		 (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT || action == ACTION_FIT))
		pane->flame_root = action == ACTION_ZOOM_IN ? node
				   : action == ACTION_FIT   ? GRAPH_ROOT
							  : node_of(pane, pane->flame_root)->parent;
	else if ((target = act_on_node(pane, action, node)))
		select_node(pane, target);
	else
		return action == ACTION_OPEN || list_act(&pane->list.pane, action);
	return true;
}

static bool act(struct pane *base, enum action action)
{
	struct graph_pane *pane = (struct graph_pane *)base;

	if (!refresh_rows(pane) || !pane->list.count) {
		pane->as_flame ^= action == ACTION_FLAME;
		return async_result_act(&pane->result, action) || action == ACTION_FLAME ||
		       list_act(base, action);
	}

	const uint32_t before = selected_node(pane);

	/* The cut makes a new graph, in which the selection stays as near as it can. */
	if (action == ACTION_DROP || action == ACTION_HIDE) {
		graph_path(&pane->graph, before, &pane->wanted);
		pane->wanted_after_cut = true;
	}

	const bool taken =
		act_on_graph(pane, pane->as_flame ? action_in_flame(action) : action, before);

	if (pane->as_flame && (selected_node(pane) != before || action == ACTION_FLAME))
		keep_in_flame(pane);
	return taken;
}

static bool mouse(struct pane *base, enum input_kind kind, int32_t y, int32_t x)
{
	struct graph_pane *pane = (struct graph_pane *)base;

	if (!pane->as_flame || !refresh_rows(pane) || !pane->list.count)
		return list_mouse(base, kind, y, x);

	const uint32_t node = flame_node_at(flame_area(base), &pane->graph, pane->flame_root,
					    selected_node(pane), y - 1, x - 1);

	if (node && kind != INPUT_WHEEL_DOWN)
		select_node(pane, node);
	return kind == INPUT_CLICK ||
	       act(base, kind == INPUT_WHEEL_UP ? ACTION_ZOOM_IN : ACTION_ZOOM_OUT);
}

static uint32_t selected_name(struct pane *base)
{
	struct graph_pane *pane = (struct graph_pane *)base;

	return refresh_rows(pane) ? node_of(pane, selected_node(pane))->function : 0;
}

static void detail(struct pane *base, struct pen *pen)
{
	struct graph_pane *pane = (struct graph_pane *)base;

	if (pane->as_flame && selected_name(base)) {
		const struct graph_node *node = node_of(pane, selected_node(pane));

		pen_printf(pen, STYLE_STRONG, " %s", format_name(base->ui->doc, node->function));
		if (pane->graph.profile.event)
			pen_printf(pen, STYLE_PLAIN,
				   P_("  %s  %s sample  ", "  %s  %s samples  ", node->calls),
				   get_figure(&pane->table, selected_node(pane), GRAPH_SHARE).text,
				   format_count(node->calls));
		else
			pen_printf(pen, STYLE_PLAIN, "  %s  %s  ",
				   is_timed(pane) ? format_duration(base->ui->doc, node->total)
						  : "",
				   format_calls(node->calls));
	}
	draw_hints(pen,
		   (const struct hint[]){
			   { ACTION_FLAME, pane->as_flame ? N_("as a tree") : N_("flame graph") },
			   { pane->as_flame ? ACTION_ZOOM_IN : ACTION_CALLERS,
			     pane->as_flame ? N_("zoom in") : N_("callers") },
			   { ACTION_OPEN, refresh_rows(pane) && pane->graph.profile.event
						  ? N_("to a sample")
					  : is_timed(pane) ? N_("to its longest call")
							   : N_("go there") },
			   { ACTION_SEARCH, N_("search") },
			   { 0 } });
}

/* At the very start of the trace the cursor means nothing yet, and the top of the graph does. */
static void show(struct pane *base)
{
	struct graph_pane *pane = (struct graph_pane *)base;
	struct ui_context *ui = base->ui;
	const struct event *event =
		cursor_is_at_start(ui->cursor) ? NULL : cursor_indexed_event(ui->cursor);
	struct stack stack = { 0 };

	if (!event)
		return;

	const uint32_t task = event->task, depth = event->depth;

	find_stack(&ui->doc->reader, task, cursor_ordinal(ui->cursor), &stack);
	stack.count = MIN(stack.count, depth);
	cut_view_trim(ui, task, cursor_ordinal(ui->cursor), &stack);
	pane->wanted.count = 0;
	for (size_t i = 0; i < stack.count; i++) {
		if (!(stack.items[i].flags & STACK_FRAME_UNSEEN))
			*ARRAY_ADD(&pane->wanted) = stack.items[i].function;
	}
	*ARRAY_ADD(&pane->wanted) = cursor_name(ui->cursor);
	pane->has_wanted = true;
	free(stack.items);
}

static void free_members(struct pane *base)
{
	struct graph_pane *pane = (struct graph_pane *)base;

	async_result_reset(&pane->result);
	graph_free(&pane->graph);
	function_set_free(&pane->root.functions);
	free(pane->focus.items);
	free(pane->wanted.items);
	free(pane->open.items);
	free(pane->rows.items);
	free(pane->carried.items);
}

static void carry_path_over(const struct pane *pane, const struct pane *old, struct call_path *path)
{
	for (size_t i = 0; i < path->count; i++)
		path->items[i] = document_same_name(pane->ui->doc, old->ui->doc, path->items[i]);
}

static void carry_over(struct pane *base, const struct pane *old)
{
	struct graph_pane *pane = (struct graph_pane *)base;
	const struct graph_pane *before = (const struct graph_pane *)old;

	list_carry_over(base, old);
	pane->as_flame = before->as_flame;
	if (!before->result.ready ||
	    before->filter_version != selection_version(old->ui->selection, false))
		return;
	pane->filter_version = selection_version(base->ui->selection, false);
	for (size_t i = 0; i < before->focus.count; i++)
		*ARRAY_ADD(&pane->focus) = before->focus.items[i];
	carry_path_over(base, old, &pane->focus);
	graph_path(&before->graph, selected_node(before), &pane->wanted);
	carry_path_over(base, old, &pane->wanted);
	pane->has_wanted = true;
	for (size_t row = 0; row < before->rows.count; row++) {
		const uint32_t node = before->rows.items[row];

		*ARRAY_ADD(&pane->carried) = (struct graph_fold){
			document_same_name(base->ui->doc, old->ui->doc,
					   node_of(before, node)->function),
			node_of(before, node)->depth,
			before->open.items[node] || !node_of(before, node)->first_child,
			node == before->flame_root,
		};
	}
}

struct pane *graph_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.show = show,
		.carry_over = carry_over,
		.mouse = mouse,
		.copy = list_copy,
		.find = find,
		.detail = detail,
		.name = selected_name,
		.guide = &graph_guide,
	};

	return list_new(ui, &operations, sizeof(struct graph_pane), draw_row, 2);
}

struct pane *rooted_graph_pane_new(struct ui_context *ui, struct graph_root root)
{
	struct pane *pane = graph_pane_new(ui);

	((struct graph_pane *)pane)->root = root;
	return pane;
}
