#include "loaders/perf/maps.h"

#include <string.h>

#include "lib/bisect.h"
#include "lib/limits.h"

/* A child shares its parent's until either maps something. */
struct address_space {
	ARRAY(struct perf_mapping) mappings; /* by address, with no overlaps */
	uint32_t references;
};

static struct address_space *space_in(uint64_t value)
{
	return (struct address_space *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
}

static struct address_space *space_of(const struct process_maps *maps, int32_t pid)
{
	return space_in(map_get(&maps->spaces, (uint32_t)pid));
}

static void space_unref(struct process_maps *maps, struct address_space *space)
{
	if (!space || --space->references)
		return;
	maps->mapping_count -= space->mappings.count;
	free(space->mappings.items);
	free(space);
}

void process_maps_clear(struct process_maps *maps, int32_t pid)
{
	space_unref(maps, space_of(maps, pid));
	map_remove(&maps->spaces, (uint32_t)pid);
}

static struct address_space *own_space(struct process_maps *maps, int32_t pid)
{
	struct address_space *shared = space_of(maps, pid);

	if (shared && shared->references == 1)
		return shared;

	struct address_space *space = xcalloc(1, sizeof(*space));

	space->references = 1;
	for (size_t i = 0; shared && i < shared->mappings.count; i++)
		*ARRAY_ADD(&space->mappings) = shared->mappings.items[i];
	maps->mapping_count += space->mappings.count;
	space_unref(maps, shared);
	map_set(&maps->spaces, (uint32_t)pid, (uintptr_t)space);
	return space;
}

bool process_maps_add(struct process_maps *maps, int32_t pid, struct perf_mapping mapping)
{
	if (maps->mapping_count >= LIMIT_PERF_MAPPINGS || maps->spaces.count >= LIMIT_TASKS) {
		/* What it would have covered must not name its addresses. */
		process_maps_clear(maps, pid);
		return false;
	}
	if (mapping.start >= mapping.end)
		return true;

	struct address_space *space = own_space(maps, pid);
	const size_t count = space->mappings.count;

	ARRAY_RESERVE(&space->mappings, count + 2);

	struct perf_mapping *items = space->mappings.items, pieces[3];
	const size_t first = BISECT(at, count, items[at].end <= mapping.start);
	const size_t end = BISECT(at, count, items[at].start < mapping.end);
	size_t added = 0;

	if (first < end && items[first].start < mapping.start) {
		pieces[added] = items[first];
		pieces[added++].end = mapping.start;
	}
	pieces[added++] = mapping;
	if (first < end && items[end - 1].end > mapping.end) {
		pieces[added] = items[end - 1];
		pieces[added].offset += mapping.end - pieces[added].start;
		pieces[added++].start = mapping.end;
	}
	memmove(items + first + added, items + end, (count - end) * sizeof(*items));
	memcpy(items + first, pieces, added * sizeof(*items));
	space->mappings.count = count - (end - first) + added;
	maps->mapping_count += space->mappings.count - count;
	return true;
}

void process_maps_fork(struct process_maps *maps, int32_t pid, int32_t parent)
{
	for (size_t i = 0; i < RECENT_EXITS; i++)
		maps->exited[i] = maps->exited[i] == pid ? 0 : maps->exited[i];
	process_maps_clear(maps, pid);

	struct address_space *space = space_of(maps, parent);

	if (space && maps->spaces.count < LIMIT_TASKS) {
		space->references++;
		map_set(&maps->spaces, (uint32_t)pid, (uintptr_t)space);
	}
}

void process_maps_exit(struct process_maps *maps, int32_t pid)
{
	int32_t *oldest = &maps->exited[maps->exit_count++ % RECENT_EXITS];

	if (*oldest > 0)
		process_maps_clear(maps, *oldest);
	*oldest = pid;
}

const struct perf_mapping *process_maps_find(const struct process_maps *maps, int32_t pid,
					     uint64_t address)
{
	const struct address_space *space = space_of(maps, pid);

	if (!space)
		return NULL;

	const struct perf_mapping *items = space->mappings.items;
	const size_t found = BISECT(at, space->mappings.count, items[at].end <= address);

	return found < space->mappings.count && items[found].start <= address ? &items[found]
									      : NULL;
}

void process_maps_free(struct process_maps *maps)
{
	for (size_t i = 0; i < maps->spaces.capacity; i++)
		space_unref(maps, space_in(maps->spaces.slots[i].value));
	map_free(&maps->spaces);
}
