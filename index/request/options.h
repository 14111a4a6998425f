/* The options, and the parser that the command line and the browser's prompt share. */
#pragma once

#include "index/request/commands.h"
#include "index/request/words.h"
#include "loaders/trace_set.h"

enum option_id {
	OPTION_AT,
	OPTION_FROM,
	OPTION_TO,
	OPTION_GREP,
	OPTION_IGNORE_CASE,
	OPTION_INVERT,
	OPTION_WHERE,
	OPTION_NO_QUERIES,
	OPTION_FILTER,
	OPTION_NOTRACE,
	OPTION_HIDE,
	OPTION_CALLER_FILTER,
	OPTION_DEPTH,
	OPTION_TIME_FILTER,
	OPTION_TID,
	OPTION_ROOT,
	OPTION_CALLERS,
	OPTION_SPANS,
	OPTION_BY,
	OPTION_OF,
	OPTION_HISTOGRAM,
	OPTION_SORT,
	OPTION_CALLS,
	OPTION_FRAMES,
	OPTION_FIELD,
	OPTION_LIMIT,
	OPTION_COUNT,
	OPTION_FOLLOW,
	OPTION_FORMAT,
	OPTION_OUTPUT,
	OPTION_REBUILD,
	OPTION_CLEAN,
	OPTION_DATA,
	OPTION_SHIFT,
	OPTION_SYSROOT,
	OPTION_FRAME_END,
	OPTION_ASCII,
	OPTION_OPEN,
	OPTION_SHADE_RANGE,
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_ID_COUNT,
};

_Static_assert(OPTION_ID_COUNT <= 64, "a set of options is a uint64_t");

#define TAKES(name) (UINT64_C(1) << OPTION_##name)
#define TAKES_CUTS                                                                                 \
	(TAKES(FILTER) | TAKES(NOTRACE) | TAKES(HIDE) | TAKES(CALLER_FILTER) | TAKES(DEPTH) |      \
	 TAKES(TIME_FILTER) | TAKES(TID))
/* The options that request_compile() turns into a selection. */
#define TAKES_SELECTION                                                                            \
	(TAKES(FROM) | TAKES(TO) | TAKES(GREP) | TAKES(IGNORE_CASE) | TAKES(INVERT) |              \
	 TAKES(WHERE) | TAKES(NO_QUERIES) | TAKES_CUTS)

#define EVERY_COMMAND_TAKES                                                                        \
	(TAKES(DATA) | TAKES(SHIFT) | TAKES(SYSROOT) | TAKES(FRAME_END) | TAKES(HELP) |            \
	 TAKES(VERSION))

/* What it means to give an option more than once. */
enum option_repeat {
	REPEAT_REPLACES, /* the last one counts */
	REPEAT_ADDS,	 /* all count: read them with FOR_EACH_VALUE() */
	REPEAT_REFUSED,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row reads best */
struct option_row {
	const char *name;
	char letter;		     /* or 0 */
	const char *argument, *help; /* a switch has no argument */
	enum option_repeat repeat;
};

extern const struct option_row option_rows[OPTION_ID_COUNT];

/* One use of an option. */
struct option_value {
	enum option_id id;
	const char *text; /* "" for a switch */
	const char *word; /* the one in which the option is named; or NULL */
};

/* The texts point into the words that were parsed. */
struct options {
	const struct command *command;
	/* The last value of each: NULL if it was not given, and "" for a switch that was. */
	const char *values[OPTION_ID_COUNT];
	ARRAY(struct option_value) given; /* every use of every option, in order */
	const char *format;
	uint64_t limit;
	ARRAY(struct trace_request) traces;
	const struct typed_words *typed; /* if they come from a prompt; else NULL */
	bool bare_errors;		 /* option_error() leaves an error as it is */
};

/* Runs the statement after it with @value pointing at each use of the option @wanted. */
#define FOR_EACH_VALUE(value, options, wanted)                                                     \
	for (const struct option_value *(value) = option_next(options, wanted, NULL); value;       \
	     (value) = option_next(options, wanted, value))

/* The first use of option @id that follows @after, which may be NULL; or NULL. */
const struct option_value *option_next(const struct options *options, enum option_id id,
				       const struct option_value *after);

/*
 * Parses the words from @argv[1] on, which must outlast @options. Returns an error for wrong usage.
 * Free @options either way. Only for the main thread.
 */
struct error *options_parse(struct options *options, int argc, char **argv);

/*
 * The same for a line typed at a prompt, whose @words must outlast @options. The column of each
 * error, also from option_error(), is then within that line. A first word "tracenav" is skipped.
 */
struct error *options_parse_typed(struct options *options, const struct typed_words *words);
void options_free(struct options *options);

/*
 * Turns an error in an option's last value into one that names the option and points at the column.
 * Returns @error, which may be NULL.
 */
struct error *option_error(const struct options *options, enum option_id id, struct error *error);

/* The same for one @given value of an option that may be repeated. */
struct error *option_value_error(const struct options *options, const struct option_value *given,
				 struct error *error);

/* Returns @error. For typed options, sets its column to @at, a pointer into one of their words. */
struct error *options_error_at(const struct options *options, const char *at, struct error *error);
