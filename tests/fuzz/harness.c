#include "tests/fuzz/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Small enough for a few dozen events to make a tree of two levels. */
#define SLICE_EVENTS "4"

static const struct harness harnesses[] = {
	{ "uftrace", fuzz_uftrace },
	{ "tracedat", fuzz_tracedat },
	{ "ftrace", fuzz_ftrace },
	{ "ctf", fuzz_ctf },
	{ "apitrace", fuzz_apitrace },
	{ "perf", fuzz_perf },
	{ "chrome", fuzz_chrome },
	{ "archive", fuzz_archive },
	{ "ctf_metadata", fuzz_ctf_metadata },
	{ "print_format", fuzz_print_format },
	{ "argument_specs", fuzz_argument_specs },
	{ "index", fuzz_index },
	{ "position", fuzz_position },
	{ "where", fuzz_where },
};

const struct harness *harness_start(const char *name)
{
	const char *folder = getenv("TRACENAV_FUZZ_FOLDER");
	char *cache = folder && !chdir(folder) ? realpath("cache", NULL) : NULL;

	if (!cache)
		fatal("TRACENAV_FUZZ_FOLDER must name a folder that seeds.py made; see "
		      "scripts/fuzz");
	setenv("XDG_CACHE_HOME", cache, 1);
	free(cache);
	for (size_t i = 0; name && i < COUNT_OF(harnesses); i++) {
		if (!strcmp(harnesses[i].name, name))
			return &harnesses[i];
	}
	fatal("there is no such harness");
}

void write_file(const char *path, const uint8_t *data, size_t size)
{
	const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	/* An input may use one name for a file and for a folder. */
	if (descriptor < 0)
		return;
	REQUIRE(write(descriptor, data, size) == (ssize_t)size);
	close(descriptor);
}

struct block *block_of(const void *bytes, size_t size)
{
	struct block *block = block_new(size);

	memcpy(block->data, bytes, size);
	return block;
}

struct reader take_part(struct reader *input)
{
	const uint8_t *start = input->data + input->position;
	const uint8_t *mark = memmem(start, reader_left(input), PART_MARK, strlen(PART_MARK));
	const size_t size = mark ? (size_t)(mark - start) : reader_left(input);

	reader_bytes(input, size + (mark ? strlen(PART_MARK) : 0));
	return reader_of(start, size, false);
}

struct trace_set *sample_open(size_t number)
{
	char *path = xasprintf("samples/%zu", number);
	struct trace_set *set;
	struct error *error = trace_set_open(&(struct trace_request){ .path = path }, 1,
					     &(struct open_options){ .sysroot = "samples" }, &set);

	if (error)
		fatal(error->message);
	free(path);
	return set;
}

struct index *sample_index(size_t number)
{
	static struct index *indexes[SAMPLE_COUNT];

	if (indexes[number])
		return indexes[number];
	setenv("TRACENAV_SLICE_EVENTS", SLICE_EVENTS, 1);
	indexes[number] =
		index_open(sample_open(number), &(struct index_options){ .rebuild = true });
	while (!index_wait(indexes[number], UINT64_MAX, 1000).complete)
		continue;
	return indexes[number];
}
