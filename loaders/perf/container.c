#include "loaders/perf/container.h"

#include <dirent.h>
#include <sys/stat.h>

#include "lib/elf_file.h"
#include "lib/i18n.h"
#include "lib/paths.h"
#include "loaders/perf/attributes.h"
#include "loaders/perf/records.h"

#define MAGIC_BYTES 8
#define PIPE_HEADER_BYTES 16
#define FILE_HEADER_BYTES 104
#define SECTION_BYTES 16
#define LEAST_ATTRIBUTE_BYTES 64
#define BUILD_ID_BYTES 20
#define MISC_BUILD_ID_LENGTH 0x8000
#define UPDATE_OF_NAME 2

static bool has_magic(const uint8_t *head, size_t size)
{
	return size >= MAGIC_BYTES &&
	       (!memcmp(head, "PERFILE2", MAGIC_BYTES) || !memcmp(head, "2ELIFREP", MAGIC_BYTES));
}

static bool is_recording_folder(const char *folder)
{
	char *path = xasprintf("%s/data", folder);
	struct inputs inputs = { 0 };
	struct input *input;
	uint8_t head[MAGIC_BYTES];

	inputs_init(&inputs);

	struct error *error = inputs_add(&inputs, path, &input);
	const bool is_one = !error && has_magic(head, input_read(input, 0, head, sizeof(head)));

	error_free(error);
	inputs_free(&inputs);
	free(path);
	return is_one;
}

static const char *base_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Whether this is the name of a thread's file: "data.N". */
static bool is_part_name(const char *name)
{
	struct span rest = span_from(name);
	uint64_t number;

	return span_take(&rest, "data.") && span_take_number(&rest, 10, &number) && !rest.length;
}

enum probe_answer perf_probe(const struct candidate *candidate)
{
	if (candidate->is_folder)
		return is_recording_folder(candidate->path) ? PROBE_YES : PROBE_NO;
	if (has_magic(candidate->head, candidate->head_size))
		return PROBE_YES;
	if (!is_part_name(base_name(candidate->path)))
		return PROBE_NO;

	char *folder = folder_of(candidate->path);
	const bool is_part = is_recording_folder(folder);

	free(folder);
	return is_part ? PROBE_MAYBE : PROBE_NO;
}

/* Reads a range that lasts as long as @file. The reader has failed unless it is all there. */
static struct reader keep_range(struct perf_file *file, struct input *input, uint64_t offset,
				uint64_t size)
{
	if (offset > input->size || size > input->size - offset ||
	    size + file->metadata.bytes > LIMIT_METADATA_BYTES)
		return (struct reader){ .data = (const uint8_t *)"", .failed = true };

	struct block *block = input_read_block(input, offset, size);
	struct reader reader = reader_of(block->data, block->size, file->big_endian);

	reader.failed = block->size < size;
	block_list_add(&file->metadata, block);
	block_unref(block);
	return reader;
}

/* Steps over an offset and a size, and reads that range. */
static struct reader keep_section(struct perf_file *file, struct input *input, struct reader *table)
{
	const uint64_t offset = reader_u64(table), size = reader_u64(table);

	return keep_range(file, input, table->failed ? UINT64_MAX : offset, size);
}

static struct span rest_of(const struct reader *reader)
{
	return span_of(reader->data + reader->position, reader_left(reader));
}

static struct span keep_copy(struct perf_file *file, struct span bytes)
{
	return span_of(
		memcpy(arena_alloc(&file->arena, bytes.length + 1), bytes.data, bytes.length),
		bytes.length);
}

static struct error *refuse_too_many(const struct perf_file *file)
{
	return error_new(_("%s: more than the limit of %d recorded events, or of %d ids for them"),
			 file->trace.path, LIMIT_PERF_EVENTS, LIMIT_PERF_IDS);
}

static void add_build_id(struct perf_file *file, const struct perf_record *record)
{
	struct reader body = perf_record_body(file, record);
	const uint8_t *id = reader_bytes(&body, 4) ? reader_bytes(&body, 24) : NULL;
	const struct span path = span_string(rest_of(&body));

	if (!id || file->build_ids.count == LIMIT_PERF_BINARIES)
		return;

	size_t length = BUILD_ID_BYTES;

	/* An old recorder pads a short id with zeros. */
	if (record->misc & MISC_BUILD_ID_LENGTH)
		length = MIN(id[BUILD_ID_BYTES], length);
	else
		while (length && !load_u32(id + length - 4, false))
			length -= 4;

	char *digits = elf_build_id_digits(id, length);

	*ARRAY_ADD(&file->build_ids) =
		(struct perf_build_id){ keep_copy(file, path).data,
					keep_copy(file, span_from(digits)).data };
	free(digits);
}

static void read_build_ids(struct perf_file *file)
{
	struct reader list = perf_feature(file, FEATURE_BUILD_IDS);

	while (reader_left(&list) >= RECORD_HEADER_BYTES) {
		const struct perf_record record =
			perf_record_at(list.data + list.position, file->big_endian);

		if (record.size < RECORD_HEADER_BYTES || !reader_bytes(&list, record.size))
			return;
		add_build_id(file, &record);
	}
}

static struct span read_blob(struct reader *reader)
{
	const uint64_t size = reader_u64(reader);
	const uint8_t *bytes = reader_bytes(reader, size);

	return span_of(bytes, bytes ? size : 0);
}

static void read_formats(struct kernel *kernel, struct reader *reader, const char *system)
{
	for (uint32_t count = reader_u32(reader); count && !reader->failed; count--) {
		const struct span text = read_blob(reader);

		kernel_add_format(kernel, system, text.data, text.length);
	}
}

/* It starts as a trace.dat does. A format that is spoilt is reported with its event. */
static void read_tracing_data(struct perf_file *file)
{
	struct reader data = perf_feature(file, FEATURE_TRACING_DATA);
	struct kernel *kernel = &file->kernel;

	kernel->big_endian = file->big_endian;
	reader_string(&data); /* the magic number and the version */
	reader_u8(&data);
	kernel->long_size = reader_u8(&data) == 4 ? 4 : 8;
	reader_u32(&data);
	reader_string(&data);

	const struct span page = read_blob(&data);

	kernel_read_page_header(kernel, page.data, page.length);
	reader_string(&data);
	read_blob(&data);
	read_formats(kernel, &data, "ftrace");
	for (uint32_t count = reader_u32(&data); count && !data.failed; count--)
		read_formats(kernel, &data, reader_string(&data));
	reader_bytes(&data, reader_u32(&data)); /* kallsyms, which is empty */

	const uint32_t size = reader_u32(&data);
	const uint8_t *strings = reader_bytes(&data, size);

	file->printk_formats = span_of(strings, strings ? size : 0);
}

/* Takes what a pipe's @record says about the recording. Returns false past a limit. */
static bool read_pipe_record(struct perf_file *file, const struct perf_record *record)
{
	struct reader body = perf_record_body(file, record);

	if (record->type == RECORD_ATTRIBUTE && body.size >= LEAST_ATTRIBUTE_BYTES) {
		const size_t size = MIN(load_u32(body.data + 4, file->big_endian), body.size);

		return perf_add_attribute(
			file, reader_of(body.data, size, file->big_endian),
			reader_of(body.data + size, body.size - size, file->big_endian));
	}
	if (record->type == RECORD_TRACING_DATA) {
		const struct reader data =
			keep_range(file, file->parts.items->input, record->offset + record->size,
				   reader_u32(&body));

		file->features[FEATURE_TRACING_DATA] = rest_of(&data);
	} else if (record->type == RECORD_FEATURE) {
		const uint64_t feature = reader_u64(&body);

		if (feature < FEATURE_COUNT && !file->features[feature].length)
			file->features[feature] = keep_copy(file, rest_of(&body));
	} else if (record->type == RECORD_BUILD_ID) {
		add_build_id(file, record);
	} else if (record->type == RECORD_EVENT_UPDATE && reader_u64(&body) == UPDATE_OF_NAME) {
		struct perf_attribute *attribute = perf_attribute_of(file, reader_u64(&body));

		if (attribute && !attribute->full_name.length)
			attribute->full_name = keep_copy(file, span_string(rest_of(&body)));
	}
	return true;
}

/* All that describes a pipe comes before its first sample. */
static struct error *open_pipe(struct perf_file *file, struct input *input)
{
	*ARRAY_ADD(&file->parts) = (struct perf_part){ input, PIPE_HEADER_BYTES, input->size };
	file->is_pipe = true;

	struct record_reader reader = { file, file->parts.items[0], .is_quiet = true };
	struct perf_record record;
	bool fits = true;

	while (fits && perf_record_next(&reader, &record) && record.type != RECORD_SAMPLE &&
	       record.type != RECORD_START_UP_END)
		fits = read_pipe_record(file, &record);
	perf_record_reader_free(&reader);
	return fits ? NULL : refuse_too_many(file);
}

static void read_features(struct perf_file *file, struct input *input, uint64_t offset,
			  uint64_t bits)
{
	bits &= (UINT64_C(1) << FEATURE_COUNT) - 1;

	struct reader table = keep_range(file, input, offset,
					 SECTION_BYTES * (uint64_t)__builtin_popcountll(bits));
	bool is_whole = true;

	for (; bits; bits &= bits - 1) {
		const struct reader section = keep_section(file, input, &table);

		file->features[__builtin_ctzll(bits)] = rest_of(&section);
		is_whole &= !section.failed;
	}
	if (!is_whole)
		catalog_damage(file->trace.catalog, input->path, offset,
			       _("the end of the file, which has the names and formats of the "
				 "events, is cut or damaged"));
}

static struct error *open_file(struct perf_file *file, struct input *input, struct reader *header,
			       bool *has_parts)
{
	const uint64_t entry_bytes = reader_u64(header);
	struct reader entries = keep_section(file, input, header);
	const uint64_t start = reader_u64(header), size = reader_u64(header);

	reader_bytes(header, SECTION_BYTES);

	const uint64_t features = reader_u64(header);

	if (header->failed || entry_bytes < LEAST_ATTRIBUTE_BYTES + SECTION_BYTES ||
	    start > input->size)
		return NULL;
	while (reader_left(&entries) >= entry_bytes) {
		const uint64_t attribute_bytes = entry_bytes - SECTION_BYTES;
		const struct reader attribute = reader_of(reader_bytes(&entries, attribute_bytes),
							  attribute_bytes, file->big_endian);

		if (!perf_add_attribute(file, attribute, keep_section(file, input, &entries)))
			return refuse_too_many(file);
	}
	*has_parts = features >> FEATURE_FOLDER & 1;
	*ARRAY_ADD(&file->parts) = (struct perf_part){ input, start, input->size };
	if (!size) {
		catalog_damage(file->trace.catalog, input->path, OFFSET_NONE,
			       _("the recorder was killed or still runs, so the file lacks the "
				 "build ids and the formats of tracepoints"));
	} else if (size > input->size - start) {
		catalog_damage(file->trace.catalog, input->path, input->size,
			       _("the file ends before its events do"));
	} else {
		file->parts.items[0].end = start + size;
		read_features(file, input, start + size, features);
	}
	return NULL;
}

static int is_part_entry(const struct dirent *entry)
{
	return is_part_name(entry->d_name);
}

/* Adds the files of the recorder's threads, which are numbered from 0. */
static struct error *add_parts(struct perf_file *file)
{
	struct catalog *catalog = file->trace.catalog;
	struct dirent **entries;
	const int count = scandir(file->trace.path, &entries, is_part_entry, versionsort);

	if (count < 0)
		return error_from_errno(file->trace.path);
	if (!count || strtol(entries[count - 1]->d_name + strlen("data."), NULL, 10) >= count)
		catalog_damage(catalog, file->trace.path, OFFSET_NONE,
			       _("some of the files data.N, which hold the events, are missing"));
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", file->trace.path, entries[i]->d_name);
		struct input *input;
		struct error *error = inputs_add(&catalog->inputs, path, &input);

		if (error)
			catalog_damage_error(catalog, error);
		else
			*ARRAY_ADD(&file->parts) = (struct perf_part){ input, 0, input->size };
		free(path);
		free(entries[i]);
	}
	free(entries);
	return NULL;
}

/* The file that has the header. The caller frees it. */
static char *header_path(const char *path)
{
	struct stat status;

	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return xasprintf("%s/data", path);

	char *folder = folder_of(path);
	char *header = is_part_name(base_name(path)) && is_recording_folder(folder)
			       ? xasprintf("%s/data", folder)
			       : xstrdup(path);

	free(folder);
	return header;
}

struct error *perf_container_open(struct perf_file *file)
{
	struct trace *trace = &file->trace;
	char *path = header_path(trace->path);
	struct input *input;
	struct error *error = inputs_add(&trace->catalog->inputs, path, &input);
	uint8_t bytes[FILE_HEADER_BYTES] = { 0 };
	bool has_parts = false;

	free(path);
	if (error)
		return error;

	const size_t size = input_read(input, 0, bytes, sizeof(bytes));
	struct reader header = reader_of(bytes, size, file->big_endian = bytes[0] == '2');

	reader_bytes(&header, MAGIC_BYTES);
	error = reader_u64(&header) == PIPE_HEADER_BYTES
			? open_pipe(file, input)
			: open_file(file, input, &header, &has_parts);
	if (!error && !file->attributes.count)
		error = error_new(_("%s: the list of recorded events is cut or damaged; copy or "
				    "record it again"),
				  input->path);
	if (!error && has_parts) {
		free(trace->path);
		trace->path = folder_of(input->path);
		error = add_parts(file);
	}
	if (error)
		return error;
	read_build_ids(file);
	read_tracing_data(file);
	perf_name_attributes(file);
	return NULL;
}
