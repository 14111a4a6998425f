/*
 * Version 7 is made of sections, each with a header and perhaps compressed. A chain of options
 * sections says where the others are. Its last links are written after the events, so a recording
 * that was cut short lacks them; but sections also follow each other, and can be walked.
 */
#include "lib/i18n.h"
#include "loaders/tracedat/container.h"

#define SECTION_COMPRESSED 1
#define PLAUSIBLE_RATIO 32 /* beyond it, a section may only claim to be that long */

struct file_section {
	uint64_t offset, start, end; /* of its header, and of its contents within the file */
	uint16_t id;
	bool is_compressed, is_cut;
};

struct section_opener {
	struct tracedat *file;
	uint64_t offsets[OPTION_BTF + 1]; /* of the metadata sections */
	struct map seen;		  /* the offsets of the sections dealt with */
};

static bool is_metadata(uint16_t id)
{
	return (id >= OPTION_HEADER_INFO && id <= OPTION_CMDLINES) || id == OPTION_BTF;
}

static bool read_section_header(const struct tracedat *file, uint64_t offset,
				struct file_section *section)
{
	uint8_t bytes[SECTION_HEADER_BYTES];
	const bool big_endian = file->kernel.big_endian;

	if (!offset || input_read(file->input, offset, bytes, sizeof(bytes)) < sizeof(bytes))
		return false;

	const uint64_t start = offset + sizeof(bytes), size = load_u64(bytes + 8, big_endian);

	*section = (struct file_section){
		.offset = offset,
		.start = start,
		.end = start + MIN(size, file->input->size - start),
		.id = load_u16(bytes, big_endian),
		.is_compressed =
			file->is_compressed && load_u16(bytes + 2, big_endian) & SECTION_COMPRESSED,
		.is_cut = size > file->input->size - start,
	};
	return true;
}

/* Returns the contents of the section @id at @offset, or NULL if they cannot be had. */
static struct block *load_section(const struct tracedat *file, uint64_t offset,
				  enum tracedat_option id)
{
	struct file_section section;

	if (!read_section_header(file, offset, &section) || section.id != id ||
	    !container_has_room(file, section.end - section.start))
		return NULL;

	struct block *stored =
		input_read_block(file->input, section.start, section.end - section.start);

	if (!section.is_compressed)
		return stored;

	struct reader reader = reader_of(stored->data, stored->size, file->kernel.big_endian);
	const uint32_t size = reader_u32(&reader), length = reader_u32(&reader);
	const uint8_t *packed = reader_bytes(&reader, size);
	struct block *block = packed && container_has_room(file, length) ? block_new(length) : NULL;

	if (block && length / PLAUSIBLE_RATIO <= size)
		prefault(block->data, length);
	if (block && length && !decompress(file->compression, packed, size, block->data, length)) {
		block_unref(block);
		block = NULL;
	}
	block_unref(stored);
	return block;
}

struct block *version7_load_table(struct tracedat *file, enum kernel_table table)
{
	static const enum tracedat_option sections[] = { [KERNEL_SYMBOLS] = OPTION_KALLSYMS,
							 [KERNEL_STRINGS] = OPTION_PRINTK,
							 [KERNEL_TYPES] = OPTION_BTF };
	const uint64_t offset = file->tables[table].offset;
	struct block *block = load_section(file, offset, sections[table]);

	if (!offset)
		return NULL;
	if (table == KERNEL_TYPES) {
		if (!block)
			kernel_reject_types(&file->kernel);
		return block;
	}
	if (!block || block->size < sizeof(uint32_t)) {
		tracedat_damage(
			file, offset,
			table == KERNEL_SYMBOLS
				? _("the kernel's symbols are damaged, so addresses are shown")
				: _("the kernel's strings are damaged, so addresses are shown"));
		block_unref(block);
		return NULL;
	}

	const size_t length = load_u32(block->data, file->kernel.big_endian);

	/* As empty lines the length does no harm, and megabytes need not move. */
	memset(block->data, '\n', sizeof(uint32_t));
	block->size = sizeof(uint32_t) + MIN(length, block->size - sizeof(uint32_t));
	return block;
}

static struct span read_name(struct reader *reader)
{
	const char *name = reader_string(reader);

	return span_of(name, strnlen(name, LIMIT_NAME_BYTES));
}

static bool read_buffer(struct section_opener *opener, enum tracedat_option id,
			struct reader *option)
{
	struct tracedat *file = opener->file;
	struct buffer buffer = { .offset = reader_u64(option),
				 .is_text = id == OPTION_BUFFER_TEXT };
	struct file_section section;

	buffer.name = read_name(option);
	buffer.clock = read_name(option);
	buffer.page_size = buffer.is_text ? 1 : reader_u32(option);

	const bool has_section =
		read_section_header(file, buffer.offset, &section) && section.id == id;

	if (option->failed || (buffer.is_text && !has_section) ||
	    file->buffers.count == LIMIT_TRACEDAT_STREAMS)
		return false;
	buffer.is_compressed = has_section ? section.is_compressed : file->is_compressed;
	*ARRAY_ADD(&file->buffers) = buffer;
	map_set(&opener->seen, buffer.offset, true);
	if (buffer.is_text) {
		container_add_stream(file, 0, section.start,
				     section.end - section.start + section.is_cut);
		return true;
	}
	for (uint32_t count = reader_u32(option); count && !option->failed; count--) {
		const uint32_t cpu = reader_u32(option);
		const uint64_t start = reader_u64(option);

		container_add_stream(file, cpu, start, reader_u64(option));
	}
	return !option->failed;
}

/* Returns false unless the section is whole. @next is the following one in the chain, or 0. */
static bool read_options(struct section_opener *opener, uint64_t offset, uint64_t *next)
{
	struct tracedat *file = opener->file;
	struct block *block = load_section(file, offset, OPTION_DONE);
	bool is_whole = true;

	*next = 0;
	if (!block)
		return false;
	map_set(&opener->seen, offset, true);
	for (struct reader options = container_keep(file, block);
	     file->options.count < LIMIT_TRACEDAT_OPTIONS;) {
		const uint16_t id = reader_u16(&options);
		const uint32_t size = reader_u32(&options);
		const uint8_t *bytes = reader_bytes(&options, size);

		if (!bytes)
			return false;

		struct reader option = reader_of(bytes, size, options.big_endian);

		if (id == OPTION_DONE) {
			*next = reader_u64(&option);
			return is_whole && !option.failed;
		}
		if (id == OPTION_BUFFER || id == OPTION_BUFFER_TEXT)
			is_whole &= read_buffer(opener, id, &option);
		else if (is_metadata(id))
			opener->offsets[id] = reader_u64(&option);
		else
			metadata_read_option(file, (struct option){ id, span_of(bytes, size) },
					     offset);
	}
	return false;
}

/* Returns false if the chain breaks. @last is the link at which it ends, or breaks. */
static bool follow_chain(struct section_opener *opener, uint64_t first, uint64_t *last)
{
	for (uint64_t next = first; next;) {
		*last = next;
		if (map_get(&opener->seen, next) || opener->seen.count >= LIMIT_TRACEDAT_OPTIONS ||
		    !read_options(opener, *last, &next))
			return false;
	}
	return first;
}

static bool is_data(const struct file_section *section)
{
	return section->id == OPTION_BUFFER || section->id == OPTION_BUFFER_TEXT;
}

/* A section's size is filled in once its contents are written. */
static bool walk_to(const struct tracedat *file, uint64_t offset, struct file_section *section)
{
	struct file_section next;

	if (!read_section_header(file, offset, section) || section->id > OPTION_MODULES)
		return false;
	if (section->start == section->end && is_data(section) &&
	    !(read_section_header(file, section->end, &next) && next.id == OPTION_DONE &&
	      next.end > next.start))
		section->end = file->input->size;
	return section->end > section->start || is_data(section);
}

static void walk_metadata(struct section_opener *opener, uint64_t offset)
{
	struct file_section section;
	uint64_t next;

	for (size_t count = 0;
	     count < LIMIT_TRACEDAT_OPTIONS && walk_to(opener->file, offset, &section);
	     count++, offset = section.end) {
		if (section.id == OPTION_DONE && !map_get(&opener->seen, offset))
			read_options(opener, offset, &next);
		else if (is_metadata(section.id))
			opener->offsets[section.id] = offset;
	}
}

static void salvage_buffer(struct tracedat *file, const struct file_section *section)
{
	struct buffer buffer = { .offset = section->offset,
				 .is_text = section->id == OPTION_BUFFER_TEXT,
				 .is_compressed = section->is_compressed,
				 .page_size = file->kernel.page_size ? file->kernel.page_size
								     : file->page_size };

	/* The top buffer is written first, and the names of the others are lost. */
	if (file->buffers.count) {
		char *name = xasprintf("instance%zu", file->buffers.count);

		buffer.name =
			span_of(arena_strndup(&file->arena, name, strlen(name)), strlen(name));
		free(name);
	}
	if (buffer.is_text)
		buffer.page_size = 1;
	*ARRAY_ADD(&file->buffers) = buffer;
	if (buffer.is_text)
		container_add_stream(file, 0, section->start, section->end - section->start);
	else
		salvage_streams(file, section->start, section->end);
}

/* Returns whether there were buffers that no option lists. */
static bool walk_data(struct section_opener *opener, uint64_t offset)
{
	struct tracedat *file = opener->file;
	const size_t listed = file->buffers.count;
	struct file_section section;

	for (size_t count = 0; count < LIMIT_TRACEDAT_STREAMS && walk_to(file, offset, &section);
	     count++, offset = section.end) {
		if (is_data(&section) && !map_get(&opener->seen, offset))
			salvage_buffer(file, &section);
	}
	return file->buffers.count > listed;
}

static void read_commands(struct tracedat *file, struct reader *reader)
{
	const uint64_t size = reader_u64(reader);
	const uint8_t *text = reader_bytes(reader, size);

	if (text)
		metadata_read_commands(file, span_of(text, size));
}

static void read_metadata(const struct section_opener *opener)
{
	static const struct {
		enum tracedat_option id;
		void (*read)(struct tracedat *file, struct reader *reader);
		const char *damage;
	} parts[] = {
		{ OPTION_HEADER_INFO, metadata_read_headers,
		  N_("the description of a page is damaged") },
		{ OPTION_FTRACE_EVENTS, metadata_read_ftrace_formats,
		  N_("the tracers' event formats are damaged") },
		{ OPTION_EVENT_FORMATS, metadata_read_event_formats,
		  N_("the event formats are damaged") },
		{ OPTION_CMDLINES, read_commands, N_("the names of the tasks are damaged") },
	};
	struct tracedat *file = opener->file;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const uint64_t offset = opener->offsets[parts[i].id];
		struct block *block = load_section(file, offset, parts[i].id);
		struct reader reader = { .failed = true };

		if (block) {
			reader = container_keep(file, block);
			parts[i].read(file, &reader);
		}
		if (offset && reader.failed)
			tracedat_damage(file, offset, "%s", _(parts[i].damage));
	}
	file->tables[KERNEL_SYMBOLS].offset = opener->offsets[OPTION_KALLSYMS];
	file->tables[KERNEL_STRINGS].offset = opener->offsets[OPTION_PRINTK];
	file->tables[KERNEL_TYPES].offset = opener->offsets[OPTION_BTF];
}

struct error *version7_open(struct tracedat *file, uint64_t offset)
{
	struct section_opener opener = { .file = file };
	uint64_t last = offset;
	const uint64_t first = container_number(file, &offset, 8);
	const bool is_whole = follow_chain(&opener, first, &last) && file->buffers.count;

	if (!is_whole)
		walk_metadata(&opener, offset);
	read_metadata(&opener);
	last = MIN(last, file->input->size);
	/* A chain may also end early, before the events of one more instance. */
	if (walk_data(&opener, is_whole ? last : offset))
		tracedat_damage(file, last,
				_("the table of CPUs is missing, so their numbers are a guess"));
	else if (!is_whole && file->buffers.count)
		tracedat_damage(file, last,
				_("options are cut or damaged, so instances may be missing"));
	map_free(&opener.seen);
	if (file->buffers.count)
		return NULL;
	return error_new(_("%s: cut or damaged before its first event; copy or record it again"),
			 file->trace.path);
}
