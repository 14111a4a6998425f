/* What the parts of the perf.data loader share. docs/formats/perf.md describes the format. */
#pragma once

#include "lib/sysroot.h"
#include "loaders/ftrace/classes.h"
#include "loaders/prepared.h"

/* The bits of an attribute's `sample_type`: what its samples hold. */
enum perf_sample_bit {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDRESS = 1 << 3,
	SAMPLE_COUNTERS = 1 << 4,
	SAMPLE_CHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_USER_STACK = 1 << 13,
	SAMPLE_IDENTIFIER = 1 << 16,
};

enum perf_feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_IDS = 2,
	FEATURE_HOST = 3,
	FEATURE_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCHITECTURE = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_MODEL = 8,
	FEATURE_COMMAND = 11,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_FOLDER = 24,
	FEATURE_COMPRESSION = 27,
	FEATURE_WALL_CLOCK = 29,
	FEATURE_COUNT,
};

/* One of the events that were recorded: a perf_event_attr, and what follows from it. */
struct perf_attribute {
	uint32_t type;
	uint64_t config, sample_type, read_format;
	uint64_t period;  /* of a sample that has none; 0 if that is not known */
	bool has_trailer; /* records other than samples end in their task, time and CPU */
	int32_t clock;	  /* a clockid_t, or -1 for the scheduler's */
	/* Where a sample's body has its time, and how far from their end other records have it. */
	uint32_t time_at, time_from_end, trailer_bytes;
	struct span full_name;	   /* as the user typed it, raw; empty if the file does not say */
	uint32_t name;		   /* without system, terms and modifiers */
	struct span column;	   /* "FULL_NAME: ", aligned as a dump has it */
	struct event_class *class; /* NULL unless it is a tracepoint */
	bool counts_time;	   /* its period is in nanoseconds */
	uint32_t rank;		   /* see struct stack_sample */
};

/* A range of a file that holds records. */
struct perf_part {
	struct input *input;
	uint64_t start, end;
};

struct perf_build_id {
	const char *path, *digits;
};

struct perf_file {
	struct trace trace;
	bool big_endian, is_pipe;
	ARRAY(struct perf_part) parts;
	ARRAY(struct perf_attribute) attributes;
	struct map attribute_numbers;	     /* an id to its attribute's index + 1 */
	struct span features[FEATURE_COUNT]; /* empty for those that are missing */
	ARRAY(struct perf_build_id) build_ids;
	struct block_list metadata; /* what the spans point into */
	struct arena arena;
	struct kernel kernel;
	struct span printk_formats;
	uint32_t switch_names[2];		 /* of a switch out, and in */
	bool has_raw_syscalls, has_sched_switch; /* those tracepoints were recorded */

	/* What prepare() leaves, and the index keeps. */
	struct prepared rows;
	struct sysroot target, host; /* the traced machine's files, and this one's */
	char *kallsyms_path;	     /* NULL if none is known to fit */
	uint64_t kernel_start;	     /* the address of `_text` in the recorded boot, or 0 */
};

static inline struct perf_file *perf_file_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct perf_file, trace);
}

extern const struct loader perf_loader;
