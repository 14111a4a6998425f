/* What `info` and the other small files say about a recording as a whole. */
#pragma once

#include "loaders/uftrace/folder.h"

enum uftrace_feature {
	FEATURE_RELATIVE_SYMBOLS = 1 << 5,
	FEATURE_MAX_STACK = 1 << 6,
	FEATURE_ESTIMATED_EXITS = 1 << 11,
};

struct info_line {
	const char *key, *value;
};

struct uftrace_info {
	bool big_endian;
	uint8_t word_size;
	bool complete; /* every line that the header promises is there */
	/* QEMU's plugin wrote it: times are Unix times, and the depths of records cannot be
	 * trusted. */
	bool is_emulated;
	const char *clock; /* as --clock names it */
	uint64_t features;
	uint32_t max_stack;
	ARRAY(struct info_line) lines;
	struct arena arena;
};

/* Reads `info`. If it is missing or spoiled, reports that and goes by the records themselves. */
struct error *uftrace_info_read(struct uftrace_info *info, const struct folder *folder,
				struct catalog *catalog);
void uftrace_info_free(struct uftrace_info *info);

/* What follows @prefix in the first line of @key whose value starts so; "" if there is none. */
const char *uftrace_info_value(const struct uftrace_info *info, const char *key,
			       const char *prefix);

/* What follows the recorder's long option @name, such as "clock", on its command line; else "". */
const char *uftrace_info_option(const struct uftrace_info *info, const char *name);

/*
 * Sets the trace's clocks, and its shortest wait from default.opts. @start is the time at which the
 * first program began.
 */
void uftrace_info_set_times(struct uftrace_info *info, const struct folder *folder, int64_t start,
			    struct trace *trace);

/* Whether the recorder's options can have left a thread without any record. */
bool uftrace_info_has_filters(const struct uftrace_info *info);

void uftrace_info_describe(const struct uftrace_info *info, const struct trace *trace,
			   struct fact_sink *sink);
