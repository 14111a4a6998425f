/* What the parts of the trace.dat loader share. docs/formats/tracedat.md describes the format. */
#pragma once

#include "lib/decompress.h"
#include "loaders/ftrace/kernel.h"
#include "loaders/loader.h"
#include "loaders/tracedat/clock.h"

/* An option and the section that it points to have the same number. */
enum tracedat_option {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_CPUSTAT = 2,
	OPTION_BUFFER = 3,
	OPTION_TRACECLOCK = 4,
	OPTION_UNAME = 5,
	OPTION_HOOK = 6,
	OPTION_OFFSET = 7,
	OPTION_CPUCOUNT = 8,
	OPTION_VERSION = 9,
	OPTION_PROCMAPS = 10,
	OPTION_TRACEID = 11,
	OPTION_TIME_SHIFT = 12,
	OPTION_GUEST = 13,
	OPTION_TSC2NSEC = 14,
	OPTION_STRINGS = 15,
	OPTION_HEADER_INFO = 16,
	OPTION_FTRACE_EVENTS = 17,
	OPTION_EVENT_FORMATS = 18,
	OPTION_KALLSYMS = 19,
	OPTION_PRINTK = 20,
	OPTION_CMDLINES = 21,
	OPTION_BUFFER_TEXT = 22,
	OPTION_BTF = 23,
	OPTION_LAST_BOOT_INFO = 24,
	OPTION_MODULES = 25,
};

/* An event's `type` is its format's ID plus TYPE_FIRST_ID, or one of these. Its `extra` is its
 * stream. */
enum event_type {
	TYPE_GAP,
	TYPE_LINE, /* of a latency tracer's text */
	TYPE_FIRST_ID,
};

struct option {
	uint16_t id;
	struct span data;
};

/* Where a version 6 file has a table; or where a version 7 file has its section, with no size. */
struct file_range {
	uint64_t offset, size;
};

/* One trace instance. */
struct buffer {
	struct span name; /* empty for the top one */
	struct span clock;
	uint64_t offset;    /* of its section */
	uint32_t page_size; /* 1 for text */
	bool is_text, is_compressed;
	struct span prefix; /* what starts its rows in a dump */
};

/* One CPU's part of a buffer. */
struct stream {
	uint64_t start, end; /* of its pages or chunks, within the file */
	uint32_t buffer;
	uint16_t cpu;
	bool is_cut; /* the file ends before the stream does */
};

/* A line of saved_cmdlines. */
struct saved_command {
	struct span name;
	struct span column; /* "NAME-PID" as a dump has it */
};

struct tracedat {
	struct trace trace;
	struct input *input;
	struct kernel kernel;
	struct clock clock;
	struct block_list metadata; /* what the spans point into */
	struct arena arena;

	uint8_t version;
	bool is_compressed;
	enum compression compression;
	uint32_t page_size, cpu_count;
	size_t largest_chunk;
	struct span clock_name;
	bool prints_count;			 /* a dump shows times as bare counts */
	struct file_range tables[KERNEL_TABLES]; /* by enum kernel_table */
	ARRAY(struct option) options;
	ARRAY(struct buffer) buffers;
	ARRAY(struct stream) streams;
	ARRAY(struct saved_command) commands;
	struct map command_numbers; /* a pid's 32 bits to index + 1 */
	struct meanings *meanings;
};

static inline struct tracedat *tracedat_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct tracedat, trace);
}

static inline const struct buffer *stream_buffer(const struct tracedat *file,
						 const struct stream *stream)
{
	return &file->buffers.items[stream->buffer];
}

static inline const struct saved_command *command_of(const struct tracedat *file, int32_t pid)
{
	const uint64_t number = map_get(&file->command_numbers, (uint32_t)pid);

	return number ? &file->commands.items[number - 1] : NULL;
}

/* The text of the first option @id; empty if there is none. */
struct span option_text(const struct tracedat *file, enum tracedat_option id);

/* Reports damage at byte @offset of the file. */
#define tracedat_damage(file, offset, ...)                                                         \
	catalog_damage((file)->trace.catalog, (file)->trace.path, offset, __VA_ARGS__)

extern const struct loader tracedat_loader;
