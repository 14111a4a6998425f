#include "loaders/perf/kallsyms.h"

#include <inttypes.h>
#include <unistd.h>

#include "lib/elf_file.h"
#include "lib/paths.h"

#define READ_BYTES (64 << 10)
#define NOTE_BUILD_ID 3

/* The files of /proc have no size, so it reads until there is no more. */
struct block *perf_read_to_end(int descriptor)
{
	struct text text = { 0 };

	for (ssize_t got;
	     descriptor >= 0 && text.length < LIMIT_METADATA_BYTES &&
	     (got = read(descriptor, text_reserve(&text, READ_BYTES), READ_BYTES)) > 0;)
		text.length += (size_t)got;
	if (descriptor >= 0)
		close(descriptor);

	struct block *block = block_new(text.length);

	memcpy(block->data, text_terminate(&text), text.length);
	text_free(&text);
	return block;
}

char *perf_cached_path(const char *build_id, const char *name)
{
	const char *home = getenv("HOME");

	return home && strlen(build_id) > 2 ? xasprintf("%s/.debug/.build-id/%.2s/%s/%s", home,
							build_id, build_id + 2, name)
					    : NULL;
}

static bool is_running_kernel(struct inputs *inputs, const char *build_id)
{
	struct block *block = perf_read_to_end(inputs_open_other(inputs, "/sys/kernel/notes"));
	struct reader notes = reader_of(block->data, block->size, HOST_IS_BIG_ENDIAN);
	bool is_it = false;

	while (reader_left(&notes) && !is_it) {
		const uint64_t name_bytes = reader_u32(&notes), size = reader_u32(&notes);
		const uint32_t type = reader_u32(&notes);
		const uint8_t *name = reader_bytes(&notes, (name_bytes + 3) / 4 * 4);
		const uint8_t *id = reader_bytes(&notes, (size + 3) / 4 * 4);

		if (name && id && type == NOTE_BUILD_ID && name_bytes == 4 &&
		    !memcmp(name, "GNU", 4)) {
			char *digits = elf_build_id_digits(id, size);

			is_it = !strcmp(digits, build_id);
			free(digits);
		}
	}
	block_unref(block);
	return is_it;
}

/* Takes over @path, which may be NULL. */
static void try_path(struct perf_file *file, char *path)
{
	const int descriptor = path && !file->kallsyms_path ? sysroot_open(&file->host, path) : -1;

	if (descriptor < 0) {
		free(path);
		return;
	}
	close(descriptor);
	file->kallsyms_path = path;
}

void perf_find_kallsyms(struct perf_file *file, const char *build_id)
{
	char *folder = folder_of(file->trace.path), *whole = realpath(folder, NULL);

	try_path(file, perf_cached_path(build_id, "kallsyms"));
	if (*file->target.folder)
		try_path(file, xasprintf("%s/proc/kallsyms", file->target.folder));
	if (!file->kallsyms_path && *build_id && is_running_kernel(file->host.inputs, build_id))
		try_path(file, xstrdup("/proc/kallsyms"));
	if (whole)
		try_path(file, xasprintf("%s/kallsyms", whole));
	free(whole);
	free(folder);
}

/* The address of `_text` in the text of a kallsyms, or 0. */
static uint64_t start_in(const struct block *kallsyms)
{
	uint64_t address;

	for (struct span rest = span_of(kallsyms->data, kallsyms->size); rest.length;) {
		struct span line = span_take_line(&rest);

		if (span_take_number(&line, 16, &address) && span_is(span_after(line, 3), "_text"))
			return address;
	}
	return 0;
}

/* For the symbols of another boot. Modules lay anywhere in that one, so theirs are left out. */
static struct block *shifted(struct block *kallsyms, uint64_t shift)
{
	struct text text = { 0 };
	uint64_t address;

	for (struct span rest = span_of(kallsyms->data, kallsyms->size); rest.length;) {
		struct span line = span_take_line(&rest);

		if (span_take_number(&line, 16, &address) && !memchr(line.data, '\t', line.length))
			text_printf(&text, "%" PRIx64 "%.*s\n", address + shift,
				    (int)MIN(line.length, LIMIT_NAME_BYTES), line.data);
	}
	block_unref(kallsyms);
	kallsyms = block_new(text.length);
	memcpy(kallsyms->data, text_terminate(&text), text.length);
	text_free(&text);
	return kallsyms;
}

struct block *perf_load_kernel_table(struct kernel *kernel, enum kernel_table table)
{
	const struct perf_file *file = CONTAINER_OF(kernel, struct perf_file, kernel);
	struct block *block;

	if (table == KERNEL_STRINGS && file->printk_formats.length) {
		block = block_new(file->printk_formats.length);
		memcpy(block->data, file->printk_formats.data, block->size);
		return block;
	}
	if (table != KERNEL_SYMBOLS || !file->kallsyms_path)
		return NULL;
	block = perf_read_to_end(inputs_open_other(file->host.inputs, file->kallsyms_path));

	const uint64_t start = start_in(block);

	return start && file->kernel_start && start != file->kernel_start
		       ? shifted(block, file->kernel_start - start)
		       : block;
}
