#include "tests/unit/support/specimen.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>

static const struct recipe recipes[] = {
	{ "kernel", 2000, 3, 7, 6, .depth = 6 },
	{ "lossy kernel", 2000, 4, 7, 5, 8, .loss = 10 },
	{ "unordered kernel", 2000, 2, 4, 5, 6, .loss = 3, .backwards = 5 },
	{ "threads", 2000, 2, 5, 6, 10, .by_thread = true },
	{ "lossy threads", 2000, 2, 3, 4, 12, .loss = 20, .by_thread = true },
	{ "many threads", 2000, 2, 300, 4, 4, .backwards = 5, .by_thread = true },
	{ "many names", 6000, 2, 2, 30000, 4, .calls_only = true },
	{ "api", 2000, 0, 3, 4, 4, .loss = 2, .api = true },
	{ "tiny", 1, 1, 1, 1, .depth = 2 },
};

static const char *const samples[][2] = {
	{ "uftrace-stall" },
	{ "sched-wakeup.dat" },
	{ "lttng-threads" },
	{ "gl-wrong-texture.trace" },
	{ "uftrace-stall", "sched-wakeup.dat" },
};

/* With one or two events a slice, the tree has three levels above them. */
static const uint32_t slice_sizes[] = { 1, 7, 100, 4096 };

static char *cache;

struct origin {
	const struct recipe *recipe;
	size_t sample; /* if there is no recipe */
	uint32_t slice_events;
	bool reloaded;
};

static uint64_t seed_of(const struct origin *origin)
{
	const char *setting = getenv("TRACENAV_TEST_SEED");

	return (setting ? strtoull(setting, NULL, 10) : 0) * 10000 + origin->slice_events;
}

static struct trace_set *open_set(const struct origin *origin)
{
	if (origin->recipe)
		return synthetic_open(origin->recipe, seed_of(origin));

	const char *source = getenv("TRACENAV_SOURCE");
	struct trace_request requests[2] = { 0 };
	char *paths[2];
	struct trace_set *set;
	size_t count = 0;

	for (; count < 2 && samples[origin->sample][count]; count++)
		requests[count].path = paths[count] = xasprintf(
			"%s/examples/%s", source ? source : ".", samples[origin->sample][count]);
	/* Makes the two recordings overlap. */
	requests[1].shift = INT64_C(2052700000000);
	assert_null(trace_set_open(requests, count, &(struct open_options){ 0 }, &set));
	while (count)
		free(paths[--count]);
	return set;
}

static void examine(const struct origin *origin, specimen_check *check)
{
	struct specimen specimen = { .random = { seed_of(origin) }, .synthetic = origin->recipe };
	char setting[16];

	snprintf(setting, sizeof(setting), "%" PRIu32, origin->slice_events);
	setenv("TRACENAV_SLICE_EVENTS", setting, 1);
	specimen.set = open_set(origin);
	print_message("%s, slices of %s\n",
		      specimen.set->members[specimen.set->count - 1].trace->path, setting);
	specimen.index = index_open(
		specimen.set, &(struct index_options){ .rebuild = true, .shows_start = true });
	wait_for_index(specimen.index, NULL);

	/* A sample that was checked out a moment ago may be too new to keep an index of. */
	char *kept = index_path(specimen.index);

	require(kept || !specimen.synthetic);
	if (origin->reloaded && kept) {
		index_close(specimen.index);
		trace_set_close(specimen.set);
		specimen.set = open_set(origin);
		specimen.index =
			index_open(specimen.set, &(struct index_options){ .only_cached = true });
		require(specimen.index);
	}
	free(kept);
	specimen.reader.index = specimen.index;
	model_build(&specimen.model, specimen.index);
	specimen.count = specimen.model.events.count;
	require(specimen.count);
	check(&specimen);
	assert_int_equal(specimen.set->catalog->damaged, false);
	event_reader_release(&specimen.reader);
	model_free(&specimen.model);
	index_close(specimen.index);
	trace_set_close(specimen.set);
}

void for_each_specimen(void **state)
{
	specimen_check *check = (specimen_check *)*state;

	for (size_t size = 0; size < COUNT_OF(slice_sizes); size++) {
		for (size_t i = 0; i < COUNT_OF(recipes); i++)
			examine(&(struct origin){ &recipes[i], 0, slice_sizes[size],
						  (size + i) % 2 },
				check);
	}
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		examine(&(struct origin){ NULL, i, 13, true }, check);
		examine(&(struct origin){ NULL, i, 500, false }, check);
	}
}

void with_specimen(const struct recipe *recipe, uint32_t slice_events, specimen_check *check)
{
	examine(&(struct origin){ recipe, 0, slice_events, false }, check);
}

void pick_range(struct specimen *specimen, uint64_t *from, uint64_t *to)
{
	const uint64_t longest = random_chance(&specimen->random, 50) ? 40 : specimen->count;

	*from = random_chance(&specimen->random, 15) ? 0 : pick_ordinal(specimen);
	*to = *from + 1 + random_below(&specimen->random, longest);
	if (*to > specimen->count || random_chance(&specimen->random, 15))
		*to = specimen->count;
}

int specimens_set_up(void **state)
{
	const char *parent = getenv("TMPDIR");

	(void)state;
	cache = xasprintf("%s/tracenav-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
	return mkdtemp(cache) ? setenv("XDG_CACHE_HOME", cache, 1) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

int specimens_tear_down(void **state)
{
	const int result = nftw(cache, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

	(void)state;
	free(cache);
	return result;
}
