/*
 * The search is Ukkonen's: wave N holds, for each diagonal, how far an alignment of cost N can get.
 * Its work is the square of the cost, so it stops at a fixed one and keeps the start of the path
 * that got furthest. If that path is poor, one side probably has a long stretch of its own, and the
 * nearest run of equal calls becomes the next goal.
 */
#include "index/analysis/call_align.h"

#include <string.h>

#define GAP_COST 2
#define MOST_COST 512
/* Two frames get an exact answer. */
#define FEW_CALLS 16384
#define MOST_COST_OF_FEW 4096
#define RUN_CALLS 16
#define UNREACHED (-1)

_Static_assert(ALIGN_WINDOW_CALLS < UINT16_MAX, "a wave holds places plus one");

/* `old` calls of one side are aligned with `old + diagonal` of the other. */
struct align_point {
	int32_t cost, diagonal, old;
};

struct wave_search {
	struct call_aligner *aligner;
	struct align_window old, new;
};

static size_t wave_start(int32_t cost)
{
	return (size_t)cost * (size_t)(cost + 1) / 2;
}

static int32_t reach(const struct wave_search *search, int32_t cost, int32_t diagonal)
{
	if (cost < 0 || abs(diagonal) > cost / GAP_COST)
		return UNREACHED;
	return search->aligner->waves
		       .items[wave_start(cost) + (size_t)(diagonal + cost / GAP_COST)] -
	       1;
}

/* Where the best last step of this cost leads on the diagonal. CALL_EQUAL stands for no step. */
static int32_t best_step(const struct wave_search *search, int32_t cost, int32_t diagonal,
			 enum call_change *step)
{
	const int32_t olds = (int32_t)search->old.count, news = (int32_t)search->new.count;
	const int32_t straight = reach(search, cost - 1, diagonal);
	const int32_t removed = reach(search, cost - GAP_COST, diagonal + 1);
	const int32_t added = reach(search, cost - GAP_COST, diagonal - 1);
	int32_t best = cost ? straight : 0;

	*step = CALL_EQUAL;
	if (straight != UNREACHED && straight < olds && straight + diagonal < news &&
	    search->old.keys[straight].function == search->new.keys[straight + diagonal].function) {
		best = straight + 1;
		*step = CALL_CHANGED;
	}
	if (removed != UNREACHED && removed < olds && removed + 1 > best) {
		best = removed + 1;
		*step = CALL_REMOVED;
	}
	if (added != UNREACHED && added + diagonal <= news &&
	    (added > best || (added == best && *step == CALL_REMOVED))) {
		best = added;
		*step = CALL_ADDED;
	}
	return best;
}

static int32_t past_equal_calls(const struct wave_search *search, int32_t old, int32_t diagonal)
{
	const int32_t end = MIN((int32_t)search->old.count, (int32_t)search->new.count - diagonal);

	while (old < end && search->old.keys[old].whole == search->new.keys[old + diagonal].whole)
		old++;
	return old;
}

/* Whether nothing can be said beyond @point: it is the end, or a window's. */
static bool is_at_edge(const struct wave_search *search, struct align_point point)
{
	const bool old_ends = point.old == (int32_t)search->old.count;
	const bool new_ends = point.old + point.diagonal == (int32_t)search->new.count;

	return (old_ends && new_ends) || (old_ends && !search->old.is_last) ||
	       (new_ends && !search->new.is_last);
}

static struct align_point run_waves(const struct wave_search *search, int32_t most_cost)
{
	struct call_aligner *aligner = search->aligner;
	struct align_point furthest = { 0 };
	enum call_change step;

	for (int32_t cost = 0; cost <= most_cost; cost++) {
		ARRAY_RESERVE(&aligner->waves, wave_start(cost + 1));

		uint16_t *wave = aligner->waves.items + wave_start(cost) + cost / GAP_COST;

		for (int32_t diagonal = -cost / GAP_COST; diagonal <= cost / GAP_COST; diagonal++) {
			struct align_point point = { cost, diagonal,
						     best_step(search, cost, diagonal, &step) };

			if (point.old != UNREACHED)
				point.old = past_equal_calls(search, point.old, diagonal);
			wave[diagonal] = (uint16_t)(point.old + 1);
			if (point.old == UNREACHED)
				continue;
			if (is_at_edge(search, point))
				return point;
			if (2 * point.old + diagonal > 2 * furthest.old + furthest.diagonal)
				furthest = point;
		}
	}
	return furthest;
}

/* Appends the steps that lead to @point, and returns how many of them are equal calls. */
static size_t trace_back(const struct wave_search *search, struct align_point point)
{
	struct call_aligner *aligner = search->aligner;
	const size_t start = aligner->steps.count;
	size_t equal = 0;

	for (enum call_change step; point.cost >= 0;) {
		const int32_t after_step = best_step(search, point.cost, point.diagonal, &step);

		for (; point.old > after_step; point.old--, equal++)
			*ARRAY_ADD(&aligner->steps) = CALL_EQUAL;
		if (step != CALL_EQUAL)
			*ARRAY_ADD(&aligner->steps) = step;
		point.cost -= step == CALL_REMOVED || step == CALL_ADDED ? GAP_COST : 1;
		point.old -= step == CALL_REMOVED || step == CALL_CHANGED;
		point.diagonal += (step == CALL_REMOVED) - (step == CALL_ADDED);
	}
	for (size_t low = start, high = aligner->steps.count; low + 1 < high; low++, high--) {
		const uint8_t swapped = aligner->steps.items[low];

		aligner->steps.items[low] = aligner->steps.items[high - 1];
		aligner->steps.items[high - 1] = swapped;
	}
	return equal;
}

/* Where the last run of equal calls ends among the steps from @start on; 0 if there is none. */
static size_t end_of_last_run(const struct call_aligner *aligner, size_t start)
{
	size_t end = 0;

	for (size_t i = start, run = 0; i < aligner->steps.count; i++) {
		run = aligner->steps.items[i] == CALL_EQUAL ? run + 1 : 0;
		end = run >= RUN_CALLS ? i + 1 : end;
	}
	return end;
}

static void take_calls(struct align_window *window, uint32_t count)
{
	window->keys += count;
	window->count -= count;
}

/*
 * Appends some steps, and takes their calls from the windows. Returns false if the search gave up
 * with few equal calls to show.
 */
static bool align_some(struct wave_search *search)
{
	struct call_aligner *aligner = search->aligner;
	const size_t start = aligner->steps.count;
	const bool are_last = search->old.is_last && search->new.is_last;
	bool is_good = true;

	if (!search->old.count || !search->new.count) {
		for (uint32_t i = 0; i < search->old.count + search->new.count; i++)
			*ARRAY_ADD(&aligner->steps) = search->old.count ? CALL_REMOVED : CALL_ADDED;
	} else {
		const bool are_few = are_last && search->old.count + search->new.count <= FEW_CALLS;
		const struct align_point end =
			run_waves(search, are_few ? MOST_COST_OF_FEW : MOST_COST);
		const size_t equal = trace_back(search, end), steps = aligner->steps.count - start;
		const size_t settled = end_of_last_run(aligner, start);

		is_good = is_at_edge(search, end) || settled || equal > steps / 2;
		/* What follows may still change the last part. */
		if (!are_last || !is_at_edge(search, end))
			aligner->steps.count = settled ? settled : aligner->steps.count - steps / 4;
	}
	for (size_t i = start; i < aligner->steps.count; i++) {
		take_calls(&search->old, aligner->steps.items[i] != CALL_ADDED);
		take_calls(&search->new, aligner->steps.items[i] != CALL_REMOVED);
	}
	return is_good;
}

static uint64_t hash_of_run(const struct call_key *keys)
{
	uint64_t hash = 0;

	for (uint32_t i = 0; i < RUN_CALLS; i++)
		hash = (hash << 5 | hash >> 59) + keys[i].whole;
	return hash;
}

/* Cuts the windows before the nearest run that both have, if the waves could not reach that. */
static bool cut_at_anchor(struct wave_search *search)
{
	struct map *runs = &search->aligner->runs;
	uint32_t best_old = UINT32_MAX / 2, best_new = UINT32_MAX / 2;

	map_clear(runs);
	for (uint32_t end = search->new.count; end >= RUN_CALLS; end--)
		map_set(runs, hash_of_run(search->new.keys + end - RUN_CALLS), end - RUN_CALLS + 1);
	for (uint32_t old = 0; old + RUN_CALLS <= search->old.count && old < best_old + best_new;
	     old++) {
		const uint32_t found = (uint32_t)map_get(runs, hash_of_run(search->old.keys + old));

		if (found && old + found - 1 < best_old + best_new) {
			best_old = old;
			best_new = found - 1;
		}
	}
	if (best_old > search->old.count ||
	    MAX(best_old, best_new) - MIN(best_old, best_new) < MOST_COST / GAP_COST / 4)
		return false;
	search->old = (struct align_window){ search->old.keys, best_old, true };
	search->new = (struct align_window){ search->new.keys, best_new, true };
	return true;
}

void call_align(struct call_aligner *aligner, struct align_window old, struct align_window new)
{
	struct wave_search search = { aligner, old, new };

	aligner->steps.count = 0;

	const bool wants_anchor = !align_some(&search) && !aligner->steps_to_next_anchor;

	aligner->steps_to_next_anchor -= MIN(aligner->steps_to_next_anchor, aligner->steps.count);
	if (!wants_anchor)
		return;
	search = (struct wave_search){ aligner, old, new };
	if (!cut_at_anchor(&search)) {
		aligner->steps_to_next_anchor = ALIGN_WINDOW_CALLS / 8;
		return;
	}
	aligner->steps.count = 0;
	while (search.old.count || search.new.count)
		align_some(&search);
}

void call_aligner_free(struct call_aligner *aligner)
{
	free(aligner->steps.items);
	free(aligner->waves.items);
	map_free(&aligner->runs);
}
