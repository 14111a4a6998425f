#include "index/analysis/outline_parts.h"

#define MOST_PARTS 512 /* under one caller; then the short ones are joined */
#define LONGEST_KEPT 16
#define LEAST_SHARE 100 /* a part of less than 1/this of its caller's is short */

/* Keeps the names that took longest, in that order. */
static void add_name(struct call_run *run, struct run_name added)
{
	size_t at = 0;

	while (at + 1 < RUN_NAMES && run->names[at].name && run->names[at].name != added.name)
		at++;
	if (run->names[at].name == added.name) {
		added.time += run->names[at].time;
	} else if (run->names[at].name) {
		run->has_more_names = true;
		if (run->names[at].time >= added.time)
			return;
	}
	for (; at && run->names[at - 1].time < added.time; at--)
		run->names[at] = run->names[at - 1];
	run->names[at] = added;
}

static void join_parts(struct outline_part *part, const struct outline_part *next)
{
	part->joined += next->joined;
	part->run.end = next->run.end;
	part->run.depth = MIN(part->run.depth, next->run.depth);
	part->run.calls += next->run.calls;
	part->run.events += next->run.events;
	part->run.total += next->run.total;
	part->run.has_more_names |= next->run.has_more_names;
	for (size_t i = 0; i < RUN_NAMES && next->run.names[i].name; i++)
		add_name(&part->run, next->run.names[i]);
}

static bool is_short(const struct outline_part *part, int64_t longest)
{
	return !part->stays && (part->joined > 1 || part->run.total <= longest);
}

void outline_parts_join(struct outline_parts *parts, int64_t longest)
{
	size_t kept = 0;

	for (size_t i = 0; i < parts->count; i++) {
		if (kept && is_short(&parts->items[kept - 1], longest) &&
		    is_short(&parts->items[i], longest))
			join_parts(&parts->items[kept - 1], &parts->items[i]);
		else
			parts->items[kept++] = parts->items[i];
	}
	parts->count = kept;
}

int64_t outline_parts_total(const struct outline_parts *parts)
{
	int64_t total = 0;

	for (size_t i = 0; i < parts->count; i++)
		total += parts->items[i].run.total;
	return total;
}

int32_t outline_parts_lines(const struct outline_parts *parts)
{
	size_t lines = parts->count;

	for (size_t i = 0; i < parts->count; i++)
		lines += parts->items[i].joined == 1 ? parts->items[i].loop.outlier_count : 0;
	return (int32_t)lines;
}

/* The time of the part that is next after one of @bound, among those that are no runs; or -1. */
static int64_t longest_below(const struct outline_parts *parts, int64_t bound)
{
	int64_t longest = -1;

	for (size_t i = 0; i < parts->count; i++) {
		if (parts->items[i].joined == 1 && parts->items[i].run.total < bound)
			longest = MAX(longest, parts->items[i].run.total);
	}
	return longest;
}

void outline_parts_keep_longest(struct outline_parts *parts)
{
	const int64_t longest = longest_below(parts, INT64_MAX);

	for (size_t i = 0; longest > outline_parts_total(parts) / LEAST_SHARE && i < parts->count;
	     i++) {
		if (parts->items[i].joined == 1 && parts->items[i].run.total == longest) {
			parts->items[i].stays = true;
			return;
		}
	}
}

/* Makes room in a full list. If nearly all are short, the LONGEST_KEPT of those stay apart too. */
static void thin_out(struct outline_parts *parts)
{
	const int64_t share = outline_parts_total(parts) / LEAST_SHARE;
	int64_t longest = INT64_MAX;
	size_t longer = 0;

	while (longer <= LONGEST_KEPT && (longest = longest_below(parts, longest)) >= 0) {
		for (size_t i = 0; i < parts->count; i++)
			longer +=
				parts->items[i].joined == 1 && parts->items[i].run.total == longest;
	}
	outline_parts_join(parts, MIN(share, longest));
}

void outline_parts_fit(struct outline_parts *parts, int32_t lines)
{
	const int64_t share = outline_parts_total(parts) / LEAST_SHARE;

	for (int64_t longest = longest_below(parts, INT64_MAX) > share ? share : 0;
	     outline_parts_lines(parts) > lines;) {
		int64_t next = INT64_MAX;

		outline_parts_join(parts, longest);
		for (size_t i = 0; i < parts->count; i++) {
			if (!parts->items[i].stays && !is_short(&parts->items[i], longest))
				next = MIN(next, parts->items[i].run.total);
		}
		if (next == INT64_MAX)
			return;
		longest = next;
	}
}

void outline_parts_add(struct outline_parts *parts, const struct outline_part *part)
{
	*ARRAY_ADD(parts) = *part;
	if (parts->count >= MOST_PARTS)
		thin_out(parts);
}
