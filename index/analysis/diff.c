#include "index/analysis/diff.h"

#include <math.h>
#include <xxhash.h>

#include "index/analysis/graph.h"
#include "index/analysis/report.h"
#include "index/decode/name_totals.h"
#include "index/query/event_reader.h"
#include "index/query/range.h"
#include "index/query/whole.h"
#include "lib/number.h"

#define PATH_SEPARATOR " > "

struct diff_builder {
	struct diff *diff;
	struct map name_rows; /* 1 + the row, by the hash of its text */
	struct map path_rows; /* 1 + the row, by its parent and the row of its name */
};

/* Returns the place of @name in `names`, and adds it if it is new. */
static uint32_t name_row(struct diff_builder *comparison, const struct name *name)
{
	struct diff_table *names = &comparison->diff->names;
	uint64_t key = XXH3_64bits(name->text, name->length);

	for (uint64_t found; (found = map_get(&comparison->name_rows, key)); key++) {
		if (!strcmp(names->items[found - 1].text, name->text))
			return (uint32_t)found - 1;
	}
	*ARRAY_ADD(names) = (struct diff_row){ .text = name->text, .parent = DIFF_NO_PARENT };
	map_set(&comparison->name_rows, key, names->count);
	return (uint32_t)names->count - 1;
}

static uint32_t path_row(struct diff_builder *comparison, uint32_t parent, const struct name *name)
{
	struct diff_table *paths = &comparison->diff->paths;
	const uint64_t key = (uint64_t)parent << 32 | name_row(comparison, name);

	if (!map_get(&comparison->path_rows, key)) {
		*ARRAY_ADD(paths) = (struct diff_row){ .text = name->text, .parent = parent };
		map_set(&comparison->path_rows, key, paths->count);
	}
	return (uint32_t)map_get(&comparison->path_rows, key) - 1;
}

static void add_figures(struct diff_row *row, enum diff_side side, struct diff_figures figures,
			bool timed)
{
	row->sides[side].name = figures.name;
	row->sides[side].count += figures.count;
	if (timed) {
		row->timed = true;
		row->sides[side].total += figures.total;
		row->sides[side].self += figures.self;
	}
}

static bool add_names(struct diff_builder *comparison, enum diff_side side, struct index *index,
		      const struct selection *selection, struct job *job)
{
	struct diff *diff = comparison->diff;
	struct report_table view = { 0 };
	const bool finished = report_gather(&view, index, selection, job);

	for (size_t i = 0; i < view.report.rows.count; i++) {
		const struct name_totals *totals = &view.report.rows.items[i];

		if (totals->samples)
			continue;

		const uint32_t row =
			name_row(comparison, catalog_name(index_set(index)->catalog, totals->name));

		add_figures(&diff->names.items[row], side,
			    (struct diff_figures){ totals_count(totals), totals->total,
						   totals->self, totals->name },
			    totals->calls && diff->clock != CLOCK_KIND_NONE);
	}
	report_free(&view.report);
	return finished;
}

static void add_graph(struct diff_builder *comparison, enum diff_side side,
		      const struct graph *graph, const struct catalog *catalog)
{
	struct diff *diff = comparison->diff;
	uint32_t *rows = xcalloc(graph->nodes.count, sizeof(*rows));

	rows[GRAPH_ROOT] = DIFF_NO_PARENT;
	for (size_t i = GRAPH_ROOT + 1; i < graph->nodes.count; i++) {
		const struct graph_node *node = &graph->nodes.items[i];

		rows[i] = path_row(comparison, rows[node->parent],
				   catalog_name(catalog, node->function));
		if (node->calls)
			add_figures(&diff->paths.items[rows[i]], side,
				    (struct diff_figures){ node->calls, node->total, node->self,
							   node->function },
				    diff->clock != CLOCK_KIND_NONE);
		if (node->truncated && (!diff->depth_limit || node->depth < diff->depth_limit))
			diff->depth_limit = node->depth;
	}
	free(rows);
}

static bool add_paths(struct diff_builder *comparison, enum diff_side side, struct index *index,
		      const struct selection *selection, struct job *job)
{
	struct graph graph = { 0 };
	const struct whole_traits traits = whole_traits_of(index);

	/* A trace of plain events has no paths, and need not be read again to find that out. */
	if (!traits.has_calls && !traits.has_stacks)
		return true;

	const bool finished =
		graph_gather(&graph, index, selection, NULL, &(struct call_path){ 0 }, job);

	if (finished)
		add_graph(comparison, side, &graph, index_set(index)->catalog);
	graph_free(&graph);
	return finished;
}

/*
 * Drops the rows that neither side counts, unless they lead to one that stays, and those below the
 * depth limit: one side's figures are unknown there, not zero. A parent must precede its children.
 */
static void drop_unknown_rows(struct diff_table *table, uint32_t depth_limit)
{
	struct mark {
		uint32_t depth, place;
		bool stays;
	} *marks = xcalloc(table->count + 1, sizeof(*marks));
	struct diff_row *rows = table->items;
	uint32_t kept = 0;

	for (size_t i = 0; i < table->count; i++)
		marks[i].depth =
			1 + (rows[i].parent == DIFF_NO_PARENT ? 0 : marks[rows[i].parent].depth);
	for (size_t i = table->count; i--;) {
		marks[i].stays |=
			(rows[i].sides[DIFF_OLD].count || rows[i].sides[DIFF_NEW].count) &&
			(!depth_limit || marks[i].depth <= depth_limit);
		if (marks[i].stays && rows[i].parent != DIFF_NO_PARENT)
			marks[rows[i].parent].stays = true;
	}
	for (size_t i = 0; i < table->count; i++) {
		if (!marks[i].stays)
			continue;
		if (rows[i].parent != DIFF_NO_PARENT)
			rows[i].parent = marks[rows[i].parent].place;
		marks[i].place = kept;
		rows[kept++] = rows[i];
	}
	table->count = kept;
	free(marks);
}

static void describe_runs(struct diff *diff, struct index *const indexes[DIFF_SIDES],
			  const struct selection selections[DIFF_SIDES])
{
	const struct diff_run *runs = diff->runs;

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		const uint64_t from = selections[side].from,
			       to = MIN(selections[side].to, index_progress(indexes[side]).events);
		struct range_reader range;

		range_open(&range, indexes[side], from, to, RANGE_COUNTS);
		diff->runs[side] = (struct diff_run){
			.events = range.totals.events,
			.frames = range.totals.frames,
			.span = time_between(indexes[side], from, to),
		};
		range_close(&range);
	}
	if (index_set(indexes[DIFF_OLD])->clock == index_set(indexes[DIFF_NEW])->clock)
		diff->clock = index_set(indexes[DIFF_OLD])->clock;
	if (runs[DIFF_OLD].frames && runs[DIFF_NEW].frames)
		diff->rate = RATE_PER_FRAME;
	else if (diff->clock == CLOCK_KIND_NANOSECONDS && runs[DIFF_OLD].span > 0 &&
		 runs[DIFF_NEW].span > 0)
		diff->rate = RATE_PER_SECOND;
}

static double diff_rate_of(const struct diff *diff, const struct diff_row *row, enum diff_side side)
{
	const double count = (double)row->sides[side].count;

	if (diff->rate == RATE_PER_FRAME)
		return count / (double)diff->runs[side].frames;
	if (diff->rate == RATE_PER_SECOND)
		return count * NANOSECONDS_PER_SECOND / (double)diff->runs[side].span;
	return 0;
}

static struct datum figure_of_side(const struct diff *diff, const struct diff_row *row,
				   enum diff_side side, enum diff_figure figure)
{
	const struct diff_figures *own = &row->sides[side];

	if (figure == DIFF_RATE)
		return (struct datum){ diff->rate != RATE_NONE,
				       .real = diff_rate_of(diff, row, side) };
	if (figure == DIFF_COUNT || figure == DIFF_EVENTS)
		return datum_integer(figure == DIFF_COUNT || !row->timed, (int64_t)own->count);
	return datum_integer(row->timed, figure == DIFF_SELF ? own->self : own->total);
}

static struct datum path_of(struct diff_table *rows, size_t number)
{
	size_t length = 0;

	for (size_t at = number; at != DIFF_NO_PARENT; at = rows->items[at].parent)
		length++;
	ARRAY_RESERVE(&rows->path, length);
	for (size_t i = length; i--; number = rows->items[number].parent)
		rows->path.items[i] = rows->items[number].text;
	return (struct datum){ true, (int64_t)length, .path = rows->path.items };
}

static struct datum get_figure(struct table *table, size_t number, uint32_t id)
{
	struct diff_table *rows = CONTAINER_OF(table, struct diff_table, table);
	const struct diff_row *row = &rows->items[number];
	const bool has_old = row->sides[DIFF_OLD].count, has_new = row->sides[DIFF_NEW].count;

	if (id == DIFF_NAME)
		return datum_text(row->text);
	if (id == DIFF_PATH)
		return path_of(rows, number);
	if (id == DIFF_ONLY)
		return datum_text(has_old == has_new ? NULL : has_old ? "old" : "new");
	if (id / DIFF_FIGURES != DIFF_CHANGE)
		return figure_of_side(rows->diff, row, id / DIFF_FIGURES, id % DIFF_FIGURES);

	const struct datum old = figure_of_side(rows->diff, row, DIFF_OLD, id % DIFF_FIGURES);
	const struct datum new = figure_of_side(rows->diff, row, DIFF_NEW, id % DIFF_FIGURES);

	return (struct datum){ new.present, new.integer - old.integer,
			       .real = new.real - old.real };
}

bool diff_gather(struct diff *diff, struct index *const indexes[DIFF_SIDES],
		 const struct selection selections[DIFF_SIDES], struct job *job)
{
	struct diff_builder comparison = { .diff = diff };
	bool finished = true;

	if (!wait_for_index(indexes[DIFF_OLD], job) || !wait_for_index(indexes[DIFF_NEW], job))
		return false;
	describe_runs(diff, indexes, selections);
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES && finished; side++) {
		finished = add_names(&comparison, side, indexes[side], &selections[side], job) &&
			   add_paths(&comparison, side, indexes[side], &selections[side], job);
	}
	map_free(&comparison.name_rows);
	map_free(&comparison.path_rows);
	if (!finished)
		return false;
	drop_unknown_rows(&diff->names, 0);
	drop_unknown_rows(&diff->paths, diff->depth_limit);
	diff_sort(diff, DIFF_BY_TOTAL);
	diff->names.diff = diff->paths.diff = diff;
	diff->names.table =
		(struct table){ index_set(indexes[DIFF_OLD]), diff->names.count, get_figure };
	diff->paths.table =
		(struct table){ index_set(indexes[DIFF_OLD]), diff->paths.count, get_figure };
	return true;
}

struct diff_sorting {
	const struct diff *diff;
	const struct diff_row *rows;
	enum diff_order order;
};

static double size_of_change(const struct diff *diff, const struct diff_row *row,
			     enum diff_order order)
{
	const struct diff_figures *old = &row->sides[DIFF_OLD], *new = &row->sides[DIFF_NEW];

	if (order != DIFF_BY_COUNT && !row->timed)
		return -1;
	if (order == DIFF_BY_TOTAL)
		return fabs((double)(new->total - old->total));
	if (order == DIFF_BY_SELF)
		return fabs((double)(new->self - old->self));
	if (diff->rate == RATE_PER_FRAME)
		return fabs(diff_rate_of(diff, row, DIFF_NEW) - diff_rate_of(diff, row, DIFF_OLD));
	return fabs((double)new->count - (double)old->count);
}

static int compare_places(const void *a, const void *b, void *context)
{
	const struct diff_sorting *sorting = context;
	const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	const enum diff_order orders[] = { sorting->order, DIFF_BY_TOTAL, DIFF_BY_SELF,
					   DIFF_BY_COUNT };

	for (size_t i = 0; i < COUNT_OF(orders); i++) {
		const double left_size =
			size_of_change(sorting->diff, &sorting->rows[left], orders[i]);
		const double right_size =
			size_of_change(sorting->diff, &sorting->rows[right], orders[i]);

		if (left_size != right_size)
			return left_size > right_size ? -1 : 1;
	}

	const int by_text = strcmp(sorting->rows[left].text, sorting->rows[right].text);

	return by_text ? by_text : COMPARE(left, right);
}

/* The rows move in place, since a second copy could take tens of megabytes. */
static void sort_table(const struct diff *diff, struct diff_table *table, enum diff_order order)
{
	uint32_t *ranking = xcalloc(table->count + 1, sizeof(*ranking));
	uint32_t *places = xcalloc(table->count + 1, sizeof(*places));
	struct diff_row *rows = table->items;

	for (uint32_t i = 0; i < table->count; i++)
		ranking[i] = i;
	qsort_r(ranking, table->count, sizeof(*ranking), compare_places,
		&(struct diff_sorting){ diff, rows, order });
	for (uint32_t i = 0; i < table->count; i++)
		places[ranking[i]] = i;
	for (uint32_t i = 0; i < table->count; i++) {
		if (rows[i].parent != DIFF_NO_PARENT)
			rows[i].parent = places[rows[i].parent];
	}
	for (uint32_t i = 0; i < table->count; i++) {
		for (uint32_t place; (place = places[i]) != i;) {
			const struct diff_row displaced = rows[place];

			rows[place] = rows[i];
			rows[i] = displaced;
			places[i] = places[place];
			places[place] = place;
		}
	}
	free(ranking);
	free(places);
}

void diff_sort(struct diff *diff, enum diff_order order)
{
	sort_table(diff, &diff->names, order);
	sort_table(diff, &diff->paths, order);
}

void diff_free(struct diff *diff)
{
	free(diff->names.items);
	free(diff->paths.items);
	free(diff->names.path.items);
	free(diff->paths.path.items);
	*diff = (struct diff){ 0 };
}
